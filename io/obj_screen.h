/* Makes an OBJ file and its materials fit for assimp, which keeps only floats, loses the order of vertices,
 * names no line in its errors, and skips what it does not understand. */
#ifndef SHOAL_OBJ_SCREEN_H
#define SHOAL_OBJ_SCREEN_H

#include "io/mesh_formats.h"

/* A vertex's x is its index divided by this, and its y the remainder. Its z is its colour, or -1. */
enum { SHOAL_OBJ_INDEX_BASE = 1 << 15 };
#define SHOAL_OBJ_LIBRARY "library.mtl"

/* Starts as all zeros. */
typedef struct {
    shoal_vector geometry, materials; /* text */
    shoal_path texture_folder;
    size_t faces;
} shoal_obj_text;

/* Local. Adds the points to the mesh. The geometry names no file but SHOAL_OBJ_LIBRARY, which holds the
 * materials. Those with a colour of their own have a shininess, which tells them from those that assimp makes
 * up. The caller frees both vectors. Messages name the line. */
shoal_status shoal_obj_screen(shoal_mesh_builder *builder, shoal_obj_text *text, shoal_error *err);

#endif
