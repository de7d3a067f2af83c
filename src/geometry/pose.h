/* Places and headings in a plane. Angles are in radians, anticlockwise. */
#ifndef SHOAL_POSE_H
#define SHOAL_POSE_H

#include <math.h>

typedef struct {
    double x, y, theta;
} shoal_pose;

static inline double shoal_wrap_angle(double angle)
{
    if (fabs(angle) <= M_PI) return angle;
    return fabs(angle) < 3 * M_PI ? angle - copysign(2 * M_PI, angle) : remainder(angle, 2 * M_PI);
}

/* Where a step, given in the frame of the pose, leads from it. */
static inline shoal_pose shoal_pose_compose(shoal_pose from, shoal_pose step)
{
    const double cosine = cos(from.theta), sine = sin(from.theta);
    return (shoal_pose){from.x + cosine * step.x - sine * step.y, from.y + sine * step.x + cosine * step.y,
                        shoal_wrap_angle(from.theta + step.theta)};
}

/* The step that leads from one pose to the other. */
static inline shoal_pose shoal_pose_between(shoal_pose from, shoal_pose to)
{
    return shoal_pose_compose((shoal_pose){.theta = -from.theta},
                              (shoal_pose){to.x - from.x, to.y - from.y, to.theta});
}

/* A share of the way along the straight line, turning the short way round. */
static inline shoal_pose shoal_pose_blend(shoal_pose from, shoal_pose to, double share)
{
    return (shoal_pose){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y),
                        shoal_wrap_angle(from.theta + share * shoal_wrap_angle(to.theta - from.theta))};
}

#endif
