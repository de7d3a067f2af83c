/* A job's files: finding the state to go on from, and saving later ones. All Collective. */
#ifndef SHOAL_CHECKPOINTS_H
#define SHOAL_CHECKPOINTS_H

#include "io/partial.h"
#include "run/progress.h"

typedef struct {
    const shoal_job *job;
    const shoal_team *team;
    shoal_path output, folder;
    int lock; /* rank 0's */
    shoal_record record;
    uint64_t last_saved; /* the step of the state that was last restored or saved */
    bool output_is_current;
} shoal_checkpoints;

/* Locks the job's folder, and no more. Close the checkpoints whatever this returns. */
shoal_status shoal_checkpoints_claim(const shoal_job *job, const shoal_run_options *options,
                                     shoal_checkpoints *checkpoints, shoal_error *err);
/* Claims them, and restores the job from the furthest sound state that is its own; last_saved is 0 if there
 * is none. Refuses another job's files unless forced. Close the checkpoints whatever this returns. */
shoal_status shoal_checkpoints_open(const shoal_job *job, const shoal_run_options *options,
                                    shoal_progress *progress, shoal_checkpoints *checkpoints,
                                    shoal_error *err);
/* Keeps this state and the one before. */
shoal_status shoal_checkpoints_save(shoal_checkpoints *checkpoints, uint64_t step, shoal_error *err);
/* Saves the last step as the output, and drops every state. */
shoal_status shoal_checkpoints_finish(shoal_checkpoints *checkpoints, shoal_error *err);
void shoal_checkpoints_close(shoal_checkpoints *checkpoints);

#endif
