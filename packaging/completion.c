/* Prints the completion script for bash, which zsh reads too after bashcompinit. */
#include "commands/command_list.h"

#include <stdio.h>
#include <string.h>

/* The words of a text that begins "one|another", or else none, which leaves the shell to offer files. */
static void print_choices(const char *text)
{
    const size_t length = strcspn(text, " ");
    const size_t in_small_letters = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-|");
    if (!memchr(text, '|', in_small_letters)) return;
    for (size_t i = 0; i < length && i < in_small_letters; i++) putchar(text[i] == '|' ? ' ' : text[i]);
}

static void print_command(const shoal_command *command)
{
    const shoal_option *option;
    for (size_t i = 0; (option = shoal_command_option(command, i)); i++) {
        if (!option->value_name) continue;
        printf("    *:%s:--%s:*) words='", command->name, option->name);
        print_choices(option->value_name);
        puts("' ;;");
    }
    printf("    *:%s:*:-*) words='", command->name);
    for (size_t i = 0; (option = shoal_command_option(command, i)); i++) printf("--%s ", option->name);
    printf("' ;;\n    2:%s:*) words='", command->name);
    print_choices(command->usage);
    puts("' ;;");
}

int main(void)
{
    fputs("# shellcheck shell=bash\n"
          "_shoal() {\n"
          "    local words='' typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    # bash splits --name=value in three.\n"
          "    if [ \"$before\" = = ]; then before=${COMP_WORDS[COMP_CWORD - 2]}; fi\n"
          "    if [ \"$typed\" = = ]; then typed=''; fi\n"
          "    case $COMP_CWORD:${COMP_WORDS[1]}:$before:$typed in\n"
          "    1:*) words='--help --version",
          stdout);
    for (size_t i = 0; shoal_commands[i]; i++) printf(" %s", shoal_commands[i]->name);
    puts("' ;;");
    for (size_t i = 0; shoal_commands[i]; i++) print_command(shoal_commands[i]);
    puts("    esac\n"
         "    # shellcheck disable=SC2207\n"
         "    COMPREPLY=($(compgen -W \"$words\" -- \"$typed\"))\n"
         "}\n"
         "complete -o default -F _shoal shoal");
    return fflush(stdout) != 0;
}
