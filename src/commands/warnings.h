#ifndef SHOAL_WARNINGS_H
#define SHOAL_WARNINGS_H

#include "run/progress.h"

#include <string.h>

/* Local. Says what a reader skipped or assumed, with a warning for each line of the text. */
static inline void shoal_warn_lines(shoal_device *device, const char *text)
{
    const shoal_job job = {.device = device};
    shoal_progress progress = shoal_progress_start(&job, true);
    for (const char *line = text; *line; line += strspn(line, "\n")) {
        const int length = (int)strcspn(line, "\n");
        SHOAL_WARN(&progress, "%.*s", length, line);
        line += length;
    }
}

#endif
