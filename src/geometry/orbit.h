/* Cameras that circle a scene. */
#ifndef SHOAL_ORBIT_H
#define SHOAL_ORBIT_H

#include "geometry/box.h"

/* Local. Fills orbit with count pinhole cameras that look at the box from the typical height and distance of
 * the cameras that saw it, of which there is at least one. They go all the way round if those did, and
 * otherwise along the arc that those cover. */
shoal_status shoal_orbit_make(const shoal_box *box, const shoal_camera *cameras, size_t camera_count,
                              shoal_camera *orbit, size_t count, shoal_error *err);

typedef struct {
    int width, height;
    double field_of_view;     /* across the picture, in radians */
    shoal_vec3 up;            /* an axis */
    double distance;          /* from the middle; or 0 for the least at which the sphere stays in view */
    const double *elevations; /* in radians, taken in turn */
    size_t elevation_count;
} shoal_circle;

/* Local. The same round a sphere that no camera has seen. The first looks along -z if up is y, and along y if
 * it is z. */
void shoal_orbit_circle(shoal_vec3 middle, double radius, const shoal_circle *circle, shoal_camera *orbit,
                        size_t count);
/* Local. The direction from the middle of the orbit. Bearings run anticlockwise from its first camera. */
shoal_vec3 shoal_orbit_direction(shoal_vec3 up, double bearing, double elevation);

#endif
