/* Boxes along the user's axes, and finding the one that a set of views is about. All Local. */
#ifndef SHOAL_BOX_H
#define SHOAL_BOX_H

#include "core/error.h"
#include "geometry/camera.h"

#include <stddef.h>

typedef struct {
    shoal_vec3 low, high;
} shoal_box;

#define SHOAL_EMPTY_BOX ((shoal_box){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}})

static inline void shoal_box_include(shoal_box *box, shoal_vec3 point)
{
    for (int i = 0; i < 3; i++) {
        box->low.at[i] = point.at[i] < box->low.at[i] ? point.at[i] : box->low.at[i];
        box->high.at[i] = point.at[i] > box->high.at[i] ? point.at[i] : box->high.at[i];
    }
}

static inline shoal_vec3 shoal_box_middle(const shoal_box *box)
{
    return shoal_vec3_step(box->low, 0.5, shoal_vec3_minus(box->high, box->low));
}

/* Of the sphere through its corners, or 1 for a box that is a point. */
static inline double shoal_box_radius(const shoal_box *box)
{
    const double diagonal = shoal_vec3_length(shoal_vec3_minus(box->high, box->low));
    return diagonal > 0 ? diagonal / 2 : 1;
}

/* Takes X0,Y0,Z0,X1,Y1,Z1: two opposite corners, in either order. */
shoal_status shoal_box_parse(const char *text, shoal_box *box, shoal_error *err);
/* Whether the inside of the box shows in the camera's picture. */
bool shoal_box_is_seen(const shoal_box *box, const shoal_camera *camera);
/* Fails if no camera sees the box. */
shoal_status shoal_box_check_seen(const shoal_box *box, const shoal_camera *cameras, size_t camera_count,
                                  shoal_error *err);

/* Round the sparse points, without their strays; with too few points, round what the cameras see in common.
 * *source is "sparse points" or "cameras". A failure asks for --box. */
shoal_status shoal_box_find(const shoal_camera *cameras, size_t camera_count, const shoal_vec3 *points,
                            size_t point_count, shoal_box *box, const char **source, shoal_error *err);

#endif
