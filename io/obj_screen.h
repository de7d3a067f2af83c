/* Makes an OBJ file and its materials fit for assimp, which keeps only floats, loses the order of vertices,
 * names no line in its errors, and skips what it does not understand. */
#ifndef SHOAL_OBJ_SCREEN_H
#define SHOAL_OBJ_SCREEN_H

#include "io/mesh_formats.h"

/* A vertex's x is its index divided by this, and its y the remainder. Its z is one more than its colour, or
 * 0. */
enum { SHOAL_OBJ_INDEX_BASE = 1 << 15 };
#define SHOAL_OBJ_LIBRARY "library.mtl"

/* Starts as all zeros. The first three are text. The vertices, followed by any run of pieces, make an OBJ
 * file. */
typedef struct {
    shoal_vector vertices, faces, materials;
    shoal_vector pieces; /* size_t: where each starts among the faces */
    shoal_path texture_folder;
} shoal_obj_text;

/* Local. Adds the points to the mesh. The text names no file but SHOAL_OBJ_LIBRARY, which holds the
 * materials. Those with a colour of their own have a shininess, which tells them from those that assimp makes
 * up. The caller frees the vectors. Messages name the line. */
shoal_status shoal_obj_screen(shoal_mesh_builder *builder, shoal_obj_text *text, shoal_error *err);

#endif
