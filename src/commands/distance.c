#include "commands/command.h"

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    (void)call;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "distance is not built yet");
}

static const shoal_option options[] = {{0}};

const shoal_command shoal_distance_command = {.name = "distance",
                                              .usage = "",
                                              .summary = "Not built yet.",
                                              .example = "shoal distance",
                                              .options = options,
                                              .run = run};
