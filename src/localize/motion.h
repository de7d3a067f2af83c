/* The motion models. The host gathers the odometry between two steps of the filter into one move, so that the
 * particles are not touched for every row of it. All Local. */
#ifndef SHOAL_MOTION_H
#define SHOAL_MOTION_H

#include "geometry/pose.h"
#include "kernels/localize/arguments.h"
#include "localize/model.h"

/* A pose, or a step from one, with the covariance of x, y and theta. */
typedef struct {
    shoal_pose mean;
    double covariance[3][3];
} shoal_belief;

/* To first order in the errors, which are independent. */
shoal_belief shoal_belief_compose(const shoal_belief *from, const shoal_belief *step);

/* The velocity model: goes on from a step for so long. */
void shoal_motion_drive(shoal_belief *step, double speed, double turn_rate, double seconds,
                        const shoal_localize_model *model);
shoal_motion shoal_motion_of_belief(const shoal_belief *step);

/* The odometry model: a turn, a run and a turn. */
shoal_motion shoal_motion_of_step(shoal_pose step, const shoal_localize_model *model);
shoal_belief shoal_motion_belief(const shoal_motion *motion);

#endif
