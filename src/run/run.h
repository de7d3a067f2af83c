/* The one loop that every long command runs in: resume, step, report, checkpoint, stop. */
#ifndef SHOAL_RUN_H
#define SHOAL_RUN_H

#include "run/job.h"

/* Times are the longest over the ranks. */
typedef struct {
    uint64_t resumed_from, step;
    double compute_seconds;    /* in the job's steps, less any building of kernels */
    double device_seconds;     /* in the kernels of those steps */
    double first_step_seconds; /* from the start of the process to the end of its first step */
} shoal_run_outcome;

/* Collective. SHOAL_STOPPED, with a message, means that it stopped at a checkpoint; outcome is set then too.
 */
shoal_status shoal_run(const shoal_job *job, const shoal_run_options *options, shoal_run_outcome *outcome,
                       shoal_error *err);

/* Collective. For a job with no steps, and so nothing to resume: saves it over whatever the output is. */
shoal_status shoal_run_save_once(const shoal_job *job, const shoal_run_options *options, shoal_error *err);

#endif
