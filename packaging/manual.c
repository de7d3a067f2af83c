/* Prints the man page. */
#include "commands/command_list.h"

#include <stdio.h>
#include <string.h>

static void print_line(const char *text, size_t length)
{
    fputs("\\&", stdout); /* a full stop that began the line would make it a request */
    for (const char *next = text; next < text + length; next++) {
        const char *escape = *next == '\\' ? "\\e" : *next == '-' ? "\\-" : *next == '\'' ? "\\(aq" : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*next);
    }
    putchar('\n');
}

/* Indented lines are rows of a table, each a term and its meaning with two spaces or more between them. */
static void print_text(const char *text)
{
    bool is_in_table = false;
    while (*text) {
        const char *end = strchrnul(text, '\n'), *term = text + strspn(text, " ");
        const char *gap = term > text ? memmem(term, (size_t)(end - term), "  ", 2) : NULL;
        if (gap) {
            puts(".TP");
            print_line(term, (size_t)(gap - term));
            term = gap + strspn(gap, " ");
        } else if (is_in_table) {
            puts(".PP");
        }
        if (term < end) print_line(term, (size_t)(end - term));
        is_in_table = gap;
        text = end + (*end != '\0');
    }
}

static void print_command(const shoal_command *command)
{
    printf(".SS \"shoal %s\"\n.B shoal %s\n", command->name, command->name);
    print_text(command->usage);
    puts(".PP");
    print_text(command->summary);
    const shoal_option *option;
    for (size_t i = 0; (option = shoal_command_option(command, i)); i++) {
        puts(".TP\n.B");
        print_text(shoal_option_usage(option).text);
        print_text(option->help);
    }
    puts(".TP\nExample:");
    print_text(command->example);
}

int main(void)
{
    puts(".TH SHOAL 1 \"\" \"shoal " SHOAL_VERSION "\"\n.nh\n.ad l\n"
         ".SH NAME\nshoal \\- " SHOAL_SUMMARY "\n"
         ".SH SYNOPSIS\n[\\fBmpirun \\-n\\fR RANKS | \\fBsrun \\-\\-mpi=pmix\\fR] \\fBshoal\\fR COMMAND ...\n"
         ".SH DESCRIPTION");
    print_text(
        "Each MPI rank takes one OpenCL device and a share of the work. One rank needs no launcher.\n"
        "Counts accept 1e6, durations 0.5s, 10m or 1h30m, and sizes 512M or 8G.\n"
        "On SIGUSR1, SIGUSR2, SIGTERM or SIGINT a long command stops at a checkpoint, in OUT.partial/.");
    puts(".SH COMMANDS");
    for (size_t i = 0; shoal_commands[i]; i++) print_command(shoal_commands[i]);
    puts(".SH \"EXIT STATUS\"");
    print_text(shoal_exit_codes);
    puts(".SH \"SEE ALSO\"\n.BR mpirun (1),\n.BR sbatch (1).\n.PP\n"
         "\\fBshoal\\-demo\\fR [FOLDER] runs the demo jobs.\n"
         "Under the installation's prefix, the manual is in\n.I share/doc/shoal\n"
         "and the batch scripts are in\n.IR share/shoal/jobs .");
    return fflush(stdout) != 0;
}
