#include "commands/command_list.h"
#include "core/clock.h"
#include "run/signals.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>

static const shoal_command *find_command(const char *name)
{
    for (size_t i = 0; shoal_commands[i]; i++)
        if (strcmp(name, shoal_commands[i]->name) == 0) return shoal_commands[i];
    return NULL;
}

static void print_overview(void)
{
    puts("Usage: [mpirun -n RANKS | srun] shoal COMMAND ...\n\nCommands:");
    for (size_t i = 0; shoal_commands[i]; i++) {
        const char *summary = shoal_commands[i]->summary;
        printf("  %-12s %.*s\n", shoal_commands[i]->name, (int)strcspn(summary, "\n"), summary);
    }
    printf("\n'shoal COMMAND --help' lists a command's options.\n\nExit codes:\n%s\n\nExample:\n  %s\n",
           shoal_exit_codes, shoal_track_command.example);
}

static shoal_status answer_without_command(const shoal_team *team, const char *word, shoal_error *err)
{
    if (strcmp(word, "--version") == 0) {
        if (team->rank == 0) puts("shoal " SHOAL_VERSION);
        return SHOAL_OK;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        if (team->rank == 0) print_overview();
        return SHOAL_OK;
    }
    shoal_error_set(err, *word ? "'%s' is not a command" : "no command was given%s", word);
    shoal_error_append(err, "; 'shoal --help' describes these:");
    for (size_t i = 0; shoal_commands[i]; i++) shoal_error_append(err, " %s", shoal_commands[i]->name);
    return SHOAL_EINPUT;
}

static void block_signals_for_long_runs(int argc, char **argv, char **environment)
{
    const shoal_command *command = find_command(argc > 1 ? argv[1] : "");
    (void)environment;
    if (command && command->traits & SHOAL_RUNS_LONG) shoal_signals_block();
}

/* Some libraries, such as OpenBLAS, start threads before main, and a stop signal must not reach one of those.
 */
__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(int, char **,
                                                            char **) = block_signals_for_long_runs;

/* Each picture of a folder would otherwise get its memory from the kernel anew, a page at a time. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

int main(int argc, char **argv)
{
    const double started_at = shoal_clock_seconds();
    const char *word = argc > 1 ? argv[1] : "";
    const shoal_command *command = find_command(word);

    shoal_team team;
    shoal_error err;
    keep_freed_memory();
    shoal_team_start(&team);
    shoal_status status = command
                              ? shoal_command_execute(command, &team, argc - 1, argv + 1, started_at, &err)
                              : answer_without_command(&team, word, &err);
    if (fflush(stdout) != 0 && !status)
        status = SHOAL_FAIL(&err, SHOAL_ESYSTEM, "cannot write to standard output");
    if (status && team.rank == 0) fprintf(stderr, "shoal: %s\n", err.message);
    shoal_team_finish(&team);
    return (int)status;
}
