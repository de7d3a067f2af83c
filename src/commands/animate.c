#include "commands/command.h"

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    (void)call;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "animate is not built yet");
}

static const shoal_option options[] = {{0}};

const shoal_command shoal_animate_command = {.name = "animate",
                                             .usage = "",
                                             .summary = "Not built yet.",
                                             .example = "shoal animate",
                                             .options = options,
                                             .run = run};
