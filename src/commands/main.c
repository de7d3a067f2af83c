#include "commands/command.h"
#include "core/clock.h"
#include "run/signals.h"

#include <stdio.h>
#include <string.h>

static const shoal_command *const commands[] = {
    &shoal_track_command,    &shoal_twiss_command, &shoal_reconstruct_command, &shoal_render_command,
    &shoal_localize_command, &shoal_image_command, &shoal_array_command,       &shoal_animate_command,
    &shoal_distance_command, &shoal_info_command,  &shoal_export_command,      &shoal_plot_command,
    &shoal_devices_command};

static const shoal_command *find_command(const char *name)
{
    for (size_t i = 0; i < SHOAL_LEN(commands); i++)
        if (strcmp(name, commands[i]->name) == 0) return commands[i];
    return NULL;
}

static void print_overview(void)
{
    puts("Usage: [mpirun -n RANKS | srun] shoal COMMAND ...\n\nCommands:");
    for (size_t i = 0; i < SHOAL_LEN(commands); i++) {
        const char *summary = commands[i]->summary;
        printf("  %-12s %.*s\n", commands[i]->name, (int)strcspn(summary, "\n"), summary);
    }
    printf("\n'shoal COMMAND --help' lists a command's options. Exit codes: 0 done; 1 a device or a write\n"
           "failed; 2 bad usage or input; 75 stopped at a checkpoint, so run it again.\n\nExample:\n  %s\n",
           commands[0]->example);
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
    for (size_t i = 0; i < SHOAL_LEN(commands); i++) shoal_error_append(err, " %s", commands[i]->name);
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

int main(int argc, char **argv)
{
    const double started_at = shoal_clock_seconds();
    const char *word = argc > 1 ? argv[1] : "";
    const shoal_command *command = find_command(word);

    shoal_team team;
    shoal_error err;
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
