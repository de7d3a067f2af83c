/* Writes points, and then triangles between them, as binary PLY. All Local. */
#ifndef SHOAL_PLY_H
#define SHOAL_PLY_H

#include "geometry/vec3.h"
#include "io/files.h"

typedef struct {
    shoal_vec3 position;
    float normal[3], probability;
    uint8_t colour[3], views;
} shoal_ply_point;

typedef struct {
    bool has_doubles, has_faces;
    bool is_bare;               /* a point is its position alone */
    uint64_t points, triangles; /* written so far */
    shoal_output output;
} shoal_ply;

/* The caller sets the flags, and zeros the rest. Close it whatever this returns. */
shoal_status shoal_ply_open(const char *path, shoal_ply *ply, shoal_error *err);
/* A failure to write shows when the file is closed. */
void shoal_ply_add_point(shoal_ply *ply, const shoal_ply_point *point);
void shoal_ply_add_triangle(shoal_ply *ply, const uint32_t points[3]);
/* Publishes the file if status is SHOAL_OK, and otherwise removes it. Returns the first failure. */
shoal_status shoal_ply_close(shoal_ply *ply, shoal_status status, shoal_error *err);

#endif
