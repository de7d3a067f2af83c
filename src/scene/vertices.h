/* The vertices that fitted leaves share, within a rank and across its border. */
#ifndef SHOAL_VERTICES_H
#define SHOAL_VERTICES_H

#include "scene/scene.h"

/* Collective. Given the trees, makes the corners, the clearances, the border, the totals, and zeros for the
 * values and their sums. */
shoal_status shoal_vertices_build(shoal_scene *scene, shoal_error *err);

/* Collective. Matches the vertices on this rank's faces with its neighbours'. keys has a positive number for
 * each of those, which is its place as a shoal_place. */
shoal_status shoal_border_match(shoal_scene *scene, const shoal_buffer *keys, shoal_error *err);
/* Collective. Leaves every sharer of a vertex with the total of all their sums for it. */
shoal_status shoal_border_sum(shoal_scene *scene, shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_border_free(shoal_border *border);

#endif
