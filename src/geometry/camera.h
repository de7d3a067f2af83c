/* A lens with a pose in the user's coordinates, which may be far too large for floats. All Local. */
#ifndef SHOAL_CAMERA_H
#define SHOAL_CAMERA_H

#include "geometry/vec3.h"
#include "kernels/geometry/lens.h"

/* Plain data without padding. */
typedef struct {
    shoal_lens lens;
    shoal_vec3 axes[3]; /* right, down and forward: the rows of the rotation from world to camera */
    shoal_vec3 centre;
} shoal_camera;

/* Call it once the size and the coefficients are set. */
void shoal_lens_prepare(shoal_lens *lens);
/* For a picture in which each square of shrink by shrink pixels became one. Squares that the right and bottom
 * edges cut short are dropped, and shrink is at most the shorter side. */
shoal_lens shoal_lens_shrink(shoal_lens lens, int shrink);

/* For kernels whose coordinates are (world - origin) / unit. */
shoal_eye shoal_camera_eye(const shoal_camera *camera, shoal_vec3 origin, double unit);
/* Whether a point lands inside the picture. */
bool shoal_camera_sees(const shoal_camera *camera, shoal_vec3 point);
/* The unit direction through (x, y), if there is one. */
bool shoal_camera_ray(const shoal_camera *camera, double x, double y, shoal_vec3 *direction);
shoal_camera shoal_camera_look_at(shoal_lens lens, shoal_vec3 centre, shoal_vec3 target, shoal_vec3 up);

#endif
