/* Cameras that circle a scene. */
#ifndef SHOAL_ORBIT_H
#define SHOAL_ORBIT_H

#include "geometry/box.h"

/* Local. Fills orbit with count pinhole cameras that look at the box from the typical height and distance of
 * the cameras that saw it, of which there is at least one. They go all the way round if those did, and
 * otherwise along the arc that those cover. */
shoal_status shoal_orbit_make(const shoal_box *box, const shoal_camera *cameras, size_t camera_count,
                              shoal_camera *orbit, size_t count, shoal_error *err);

#endif
