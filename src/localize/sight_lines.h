/* Whether a scan is possible from a pose. Local. */
#ifndef SHOAL_SIGHT_LINES_H
#define SHOAL_SIGHT_LINES_H

#include "localize/world.h"

/* The share of a step's beams that would have passed through a wall. The pose counts from the world's origin.
 */
double shoal_share_through_walls(const shoal_world *world, const shoal_replay_step *step, shoal_pose pose);

#endif
