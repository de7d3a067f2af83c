#ifndef SHOAL_DATASET_WARNINGS_H
#define SHOAL_DATASET_WARNINGS_H

#include "io/dataset.h"
#include "run/progress.h"

#include <string.h>

/* Local. Says what the reader skipped or assumed. */
static inline void shoal_dataset_warn(const shoal_dataset *dataset, shoal_progress *progress)
{
    for (const char *line = dataset->warning; *line; line += strspn(line, "\n")) {
        const int length = (int)strcspn(line, "\n");
        SHOAL_WARN(progress, "%.*s", length, line);
        line += length;
    }
}

#endif
