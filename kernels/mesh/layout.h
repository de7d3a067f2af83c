/* What the host and the mesh kernels both know. Doubles are in the user's coordinates. Floats are in the
 * body's: (user's - origin) / unit, so that they keep their digits far from the user's origin. */
#ifndef SHOAL_MESH_LAYOUT_H
#define SHOAL_MESH_LAYOUT_H

#ifdef __OPENCL_VERSION__
#include "geometry/lens.h"
#else
#include <kernels/geometry/lens.h> /* in brackets, so that it is not embedded a second time */
#endif

/* A link to a node of the tree is its index. One to a leaf is ~(first facet * SHOAL_LEAF_BASE + facets). */
enum { SHOAL_LEAF_BASE = 8, SHOAL_TREE_DEPTH = 64 };
/* A picture is drawn in whole tiles, so that no pixel's bits depend on how its rows are dealt out. */
enum { SHOAL_TILE_WIDTH = 8, SHOAL_TILE_HEIGHT = 16 };

typedef struct {
    double origin[3], unit;
} shoal_body_frame;

typedef struct {
    double rows[9], shift[3], weight;
    unsigned long from, to, first, count;
} shoal_part_pose;

typedef struct {
    double centre[3], rotation[9], inverse_focal[2];
    double ground_offset; /* from the centre, along up */
    shoal_eye eye;
    float light[3], up[3], ground, ambient;
    unsigned background;
    int first_row, rows, samples, has_ground, has_shadows;
} shoal_shot;

typedef struct {
    double point[3], distance;
    double move[3]; /* that frees a sphere */
    unsigned long face;
} shoal_contact;

#endif
