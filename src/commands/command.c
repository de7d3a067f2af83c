#include "commands/command.h"

#include "core/quantity.h"
#include "io/files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AT(member) offsetof(shoal_common, member)

static const shoal_option writing_options[] = {
    {"output", "PATH", SHOAL_OPTION_TEXT, AT(run.output), "where the result goes"},
    {"force", NULL, SHOAL_OPTION_FLAG, AT(run.force), "replace what is there"},
    {0}};
static const shoal_option device_options[] = {
    {"device", "gpu|cpu|INDEX", SHOAL_OPTION_TEXT, AT(device), "default: a GPU if there is one"},
    {"memory", "SIZE", SHOAL_OPTION_SIZE, AT(memory), "a rank's device budget (default: its share of 90%)"},
    {0}};
static const shoal_option long_run_options[] = {
    {"seed", "N", SHOAL_OPTION_COUNT, AT(seed), "for random numbers (default 0)"},
    {"checkpoint-every", "TIME", SHOAL_OPTION_DURATION, AT(run.checkpoint_every), "default 10m"},
    {"max-time", "TIME", SHOAL_OPTION_DURATION, AT(run.max_time),
     "stop at a checkpoint by then, with exit code 75"},
    {0}};
static const shoal_option reporting_options[] = {
    {"json", NULL, SHOAL_OPTION_FLAG, AT(json), "print the summary as one JSON object"},
    {"quiet", NULL, SHOAL_OPTION_FLAG, AT(run.quiet), "no progress, and no summary but that of --json"},
    {"help", NULL, SHOAL_OPTION_FLAG, AT(help), "print this"},
    {"version", NULL, SHOAL_OPTION_FLAG, AT(version), "print the version"},
    {0}};

const shoal_option *shoal_command_option(const shoal_command *command, size_t index)
{
    const shoal_option *const tables[] = {
        command->options, command->traits & (SHOAL_WRITES | SHOAL_MAY_WRITE) ? writing_options : NULL,
        command->traits & SHOAL_USES_DEVICE ? device_options : NULL,
        command->traits & SHOAL_RUNS_LONG ? long_run_options : NULL, reporting_options};
    for (size_t i = 0; i < SHOAL_LEN(tables); i++)
        for (const shoal_option *option = tables[i]; option && option->name; option++)
            if (index-- == 0) return option;
    return NULL;
}

static void print_help(const shoal_command *command)
{
    const shoal_option *option;
    printf("Usage: shoal %s %s\n\n%s\n\nOptions:\n", command->name, command->usage, command->summary);
    for (size_t i = 0; (option = shoal_command_option(command, i)); i++)
        printf("  %-28s %s\n", shoal_option_usage(option).text, option->help);
    printf("\nExample:\n  %s\n", command->example);
}

/* Quoted so that a shell would read the same words back. The caller frees it; NULL if memory ran out. */
static char *join_words(int argc, char **argv)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    char *line = NULL;
    size_t size;
    FILE *stream = open_memstream(&line, &size);
    if (!stream) return NULL;
    fputs("shoal", stream);
    for (char **word = argv; word < argv + argc; word++) {
        const char *quote = **word && !(*word)[strspn(*word, plain)] ? "" : "'";
        fprintf(stream, " %s", quote);
        for (const char *next = *word; *next; next++) fprintf(stream, *next == '\'' ? "'\\'%c" : "%c", *next);
        fputs(quote, stream);
    }
    fclose(stream);
    return line;
}

/* Such a name is a mistake, and with --force might be that of a photograph or a camera file. */
static shoal_status refuse_other_formats(const char *output, shoal_error *err)
{
    static const char *const extensions[] = {".csv", ".txt", ".tum", ".json", ".bin", ".npy",
                                             ".ply", ".png", ".jpg", ".jpeg", ".tif", ".tiff"};
    for (size_t i = 0; i < SHOAL_LEN(extensions); i++)
        if (shoal_file_has_extension(output, extensions[i]))
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "%s: the result is HDF5; give -o NAME.h5, from which shoal export and shoal "
                              "plot make other formats",
                              output);
    return SHOAL_OK;
}

static shoal_status check_usage(const shoal_command *command, const shoal_common *common, int operand_count,
                                shoal_error *err)
{
    const bool writes = command->traits & SHOAL_WRITES,
               may_write = writes || command->traits & SHOAL_MAY_WRITE;
    const bool has_too_many =
        operand_count > command->operand_count && !(command->traits & SHOAL_TAKES_MORE_FILES);
    const char *problem = operand_count < command->operand_count ? "a file name is missing"
                          : has_too_many                         ? "there are too many file names"
                          : writes && !common->run.output        ? "-o is missing"
                          : !may_write && common->run.output ? "this command writes no file, so takes no -o"
                                                             : NULL;
    if (!problem)
        return command->traits & SHOAL_WRITES_HDF5 ? refuse_other_formats(common->run.output, err) : SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s; usage: shoal %s %s", problem, command->name, command->usage);
}

shoal_status shoal_command_execute(const shoal_command *command, const shoal_team *team, int argc,
                                   char **argv, double started_at, shoal_error *err)
{
    int first_operand;
    char *typed = join_words(argc, argv);
    void *settings = calloc(1, command->settings_size + 1);
    shoal_call call = {team, .settings = settings};
    shoal_common *common = &call.common;
    common->run = (shoal_run_options){
        .command = typed, .checkpoint_every = 600, .max_time = INFINITY, .started_at = started_at};
    const shoal_option_group groups[] = {{command->options, settings},
                                         {writing_options, common},
                                         {device_options, common},
                                         {long_run_options, common},
                                         {reporting_options, common}};

    shoal_status status = typed && settings ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the options");
    if (!status && command->defaults) memcpy(settings, command->defaults, command->settings_size);
    if (!status) status = shoal_options_parse(argc, argv, groups, SHOAL_LEN(groups), &first_operand, err);
    if ((status = shoal_team_agree(team, status, err))) goto done;
    if (common->help || common->version) {
        if (team->rank == 0 && common->help) print_help(command);
        if (team->rank == 0 && common->version) puts("shoal " SHOAL_VERSION);
        goto done;
    }
    call.operands = argv + first_operand;
    call.operand_count = (size_t)(argc - first_operand);
    if (!(status = check_usage(command, common, argc - first_operand, err)))
        status = command->run(&call, err);
done:
    free(settings);
    free(typed);
    return status;
}

shoal_status shoal_command_check_output(const shoal_call *call, shoal_error *err)
{
    const char *output = call->common.run.output;
    const shoal_status status =
        shoal_file_check_output(output, (const char *const *)call->operands, call->operand_count, err);
    if (status || call->common.run.force || !shoal_file_exists(output)) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s exists; give --force to replace it, or -o another name", output);
}

shoal_status shoal_command_wish(const shoal_call *call, bool doubles, shoal_device_wish *wish,
                                shoal_error *err)
{
    const char *device = call->common.device;
    uint64_t index = 0;
    *wish = (shoal_device_wish){.kind = SHOAL_WANT_BEST, .doubles = doubles, .memory = call->common.memory};
    if (!device) return SHOAL_OK;
    if (strcasecmp(device, "gpu") == 0)
        wish->kind = SHOAL_WANT_GPU;
    else if (strcasecmp(device, "cpu") == 0)
        wish->kind = SHOAL_WANT_CPU;
    else if (shoal_parse_count(device, &index))
        wish->kind = SHOAL_WANT_INDEX;
    else
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--device takes gpu, cpu or an index from 'shoal devices', not '%s'", device);
    wish->index = index;
    return SHOAL_OK;
}
