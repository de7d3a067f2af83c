/* What a run says on standard error while it works. Local; only rank 0 prints. */
#ifndef SHOAL_PROGRESS_H
#define SHOAL_PROGRESS_H

#include "run/job.h"

typedef struct {
    const shoal_job *job;
    bool is_printer, is_quiet, on_terminal, line_is_open;
    double next_report_at;
} shoal_progress;

shoal_progress shoal_progress_start(const shoal_job *job, bool quiet);
/* Redraws a bar on a terminal, and adds a line now and then to a log. */
void shoal_progress_report(shoal_progress *progress, uint64_t step, double steps_a_second);
/* A line of its own. --quiet drops a note, and keeps a warning. */
__attribute__((format(printf, 3, 4))) void shoal_progress_say(shoal_progress *progress, bool is_warning,
                                                              const char *format, ...);
void shoal_progress_clear(shoal_progress *progress);

#define SHOAL_NOTE(progress, ...) shoal_progress_say(progress, false, __VA_ARGS__)
#define SHOAL_WARN(progress, ...) shoal_progress_say(progress, true, __VA_ARGS__)

#endif
