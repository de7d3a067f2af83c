/* What a command is, and what all of them share. */
#ifndef SHOAL_COMMAND_H
#define SHOAL_COMMAND_H

#include "commands/options.h"
#include "run/run.h"

/* Every command accepts all of these, so that a script can pass the same ones to each. */
typedef struct {
    bool help, version, json;
    const char *device;
    uint64_t memory, seed;
    shoal_run_options run;
} shoal_common;

/* Which of the common options have an effect on a command, and so appear in its help. */
enum { SHOAL_WRITES = 1, SHOAL_USES_DEVICE = 2, SHOAL_RUNS_LONG = 4 };
/* Further traits: -o may be left out; the last operand may be repeated; the result is always HDF5. */
enum { SHOAL_MAY_WRITE = 8, SHOAL_TAKES_MORE_FILES = 16, SHOAL_WRITES_HDF5 = 32 };

typedef struct {
    const shoal_team *team;
    shoal_common common;
    char **operands;
    size_t operand_count;
    const void *settings; /* the command's own */
} shoal_call;

typedef struct {
    const char *name, *usage, *summary, *example;
    int operand_count;
    unsigned traits;
    const shoal_option *options;
    const void *defaults;
    size_t settings_size;
    /* Collective, and returns the same status on every rank. */
    shoal_status (*run)(const shoal_call *call, shoal_error *err);
} shoal_command;

extern const shoal_command shoal_devices_command, shoal_track_command, shoal_twiss_command,
    shoal_reconstruct_command, shoal_render_command, shoal_localize_command, shoal_image_command,
    shoal_array_command, shoal_animate_command, shoal_distance_command, shoal_info_command,
    shoal_export_command, shoal_plot_command;

/* The options that have an effect on a command, and then NULL. */
const shoal_option *shoal_command_option(const shoal_command *command, size_t index);
/* Collective. Parses argv, whose first word is the command's name, and runs the command or prints its help.
 */
shoal_status shoal_command_execute(const shoal_command *command, const shoal_team *team, int argc,
                                   char **argv, double started_at, shoal_error *err);
/* Local. For a command that does not resume: its output replaces a file only if forced, and never an operand.
 */
shoal_status shoal_command_check_output(const shoal_call *call, shoal_error *err);
/* Local. What --device and --memory ask for. */
shoal_status shoal_command_wish(const shoal_call *call, bool doubles, shoal_device_wish *wish,
                                shoal_error *err);

#endif
