/* Points spread evenly over a mesh. */
#ifndef SHOAL_MESH_SAMPLES_H
#define SHOAL_MESH_SAMPLES_H

#include "io/mesh.h"

/* Local. Each stands for an equal share of the area, or if there is none, of the triangles. No random numbers
 * are drawn. The caller frees *samples. */
shoal_status shoal_mesh_sample(const shoal_mesh *mesh, size_t count, shoal_vec3 **samples, shoal_error *err);

#endif
