/* Points in space from a mesh, a table or an array. */
#ifndef SHOAL_POINTS_H
#define SHOAL_POINTS_H

#include "io/mesh.h"

/* Local. The mesh has triangles only if the file has. Free it whatever this returns. Messages name the file
 * and the place. */
shoal_status shoal_points_read(const char *path, shoal_mesh *mesh, shoal_error *err);

#endif
