#include "commands/command.h"

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    (void)call;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "array is not built yet");
}

static const shoal_option options[] = {{0}};

const shoal_command shoal_array_command = {.name = "array",
                                           .usage = "",
                                           .summary = "Not built yet.",
                                           .example = "shoal array",
                                           .options = options,
                                           .run = run};
