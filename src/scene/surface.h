/* The surface of a scene: a point in each fitted leaf where its views' rendered depths agree on one. */
#ifndef SHOAL_SURFACE_H
#define SHOAL_SURFACE_H

#include "kernels/scene/surface_point.h"
#include "scene/scene.h"
#include "scene/view_list.h"

enum { SHOAL_SURFACE_BATCH = 1 << 18 };

typedef struct {
    shoal_scene *scene;
    shoal_program *program;
    shoal_buffer *spots, *tallies; /* for each vertex */
    shoal_buffer *starts;          /* for each cell, the number of points before its own */
    shoal_buffer *batch;
    uint64_t count; /* of this rank's points */
} shoal_surface;

/* Collective. Borrows the scene. Free the surface whatever this returns. */
shoal_status shoal_surface_find(shoal_scene *scene, const shoal_view_list *views, shoal_surface *surface,
                                shoal_error *err);
/* Local. At most a batch of this rank's points. */
shoal_status shoal_surface_read(const shoal_surface *surface, shoal_range range, shoal_surface_point *points,
                                shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_surface_free(shoal_surface *surface);

#endif
