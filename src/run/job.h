/* What a workload gives the run loop. */
#ifndef SHOAL_JOB_H
#define SHOAL_JOB_H

#include "device/device.h"
#include "run/history.h"

typedef struct {
    const char *kind; /* the command: "track" */
    /* Lines of NAME=VALUE: every input's fingerprint, and all else that shapes the result. */
    const char *settings;
    const char *step_name; /* "turn" */
    uint64_t steps;        /* no part of the job's identity: a finished run can be given more */
    shoal_device *device;

    /* All Collective, and all return the same status on every rank. The state after a number of steps
     * must not depend on how they were batched. */
    void *work;
    shoal_status (*advance)(void *work, uint64_t steps, shoal_error *err);
    shoal_status (*save)(void *work, shoal_store *store, shoal_error *err);
    shoal_status (*restore)(void *work, shoal_store *store, shoal_error *err);
    /* Local. A few words for the progress line. */
    void (*describe)(const void *work, char *text, size_t size);
    /* Local, and NULL unless advance can return SHOAL_STOPPED, with a message, for a step that it has no room
     * for, or the job may overshoot. The state is then that after this many steps. */
    uint64_t (*steps_done)(const void *work);
    bool may_overshoot; /* advance takes at least the steps asked for, and goes on to a place that suits it */
    /* Collective, and NULL if the output is the last state. Otherwise it puts the output in place, and the
     * command sees to it that nothing is replaced without --force. */
    shoal_status (*publish)(void *work, shoal_error *err);
    bool publishes_by_renaming; /* which spoils earlier states, and can be finished from the last one */
    shoal_history *history;     /* NULL if it keeps none */
} shoal_job;

typedef struct {
    const char *output;
    const char *command; /* as it was typed, for the record */
    bool force, quiet;
    double checkpoint_every, max_time; /* in seconds */
    double started_at;                 /* the process, by shoal_clock_seconds */
} shoal_run_options;

/* Collective. The record that the job's files carry, at step 0. */
void shoal_job_describe(const shoal_job *job, const shoal_run_options *options, shoal_record *record);

#endif
