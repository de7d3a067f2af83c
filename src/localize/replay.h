/* A log as the filter takes it: steps that each move the particles and weigh them, and the rows of output
 * that follow from each by dead reckoning. All Local. */
#ifndef SHOAL_REPLAY_H
#define SHOAL_REPLAY_H

#include "core/numbers.h"
#include "io/robot_log.h"
#include "localize/motion.h"

typedef struct {
    double time;
    shoal_belief since_step;
} shoal_replay_row;

typedef struct {
    shoal_motion motion;
    shoal_range readings, rows;
    shoal_pose laser;  /* where its beams start */
    bool repeats_view; /* a scan like those before it, from the same place */
} shoal_replay_step;

/* Starts as all zeros. */
typedef struct {
    bool has_laser;
    shoal_pose mount;
    shoal_vector steps, rows;
    shoal_vector readings; /* pairs of floats, or shoal_beacon_reading */
    uint64_t unused_sightings;
} shoal_replay;

/* Places are counted from origin. The caller frees the replay whatever this returns. */
shoal_status shoal_replay_plan(const shoal_robot_log *log, const shoal_localize_model *model,
                               shoal_pose origin, shoal_replay *replay, shoal_error *err);
void shoal_replay_free(shoal_replay *replay);

#endif
