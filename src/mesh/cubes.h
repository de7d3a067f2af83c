/* Cube-map arrays of colour and depth, laid out as OpenGL takes them. */
#ifndef SHOAL_CUBES_H
#define SHOAL_CUBES_H

#include "mesh/painter.h"

typedef struct {
    const shoal_vec3 *centres;
    size_t count;
    int size, depth_bits; /* the second is 16 or 24, or 0 for floats along each face's axis */
    double near, far;     /* for whole-number depths */
} shoal_cubes;

enum { SHOAL_CUBE_FILES = 2 };

/* Local. */
shoal_path shoal_cubes_path(const char *folder, int file);
/* Collective. Draws one frame into both files. */
shoal_status shoal_cubes_draw(const shoal_cubes *cubes, shoal_painter *painter, uint64_t frame,
                              const char *folder, shoal_error *err);

#endif
