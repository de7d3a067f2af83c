/* A scene's surface as a PLY file, in the user's coordinates. */
#ifndef SHOAL_SURFACE_FILE_H
#define SHOAL_SURFACE_FILE_H

#include "io/ply.h"
#include "scene/surface.h"

typedef struct {
    bool faces, fragments;
} shoal_surface_wish;

/* Collective. The points pass through rank 0 a batch at a time, and its *ply is left with the counts. */
shoal_status shoal_surface_write(const shoal_surface *surface, const char *path, shoal_surface_wish wish,
                                 shoal_ply *ply, shoal_error *err);

#endif
