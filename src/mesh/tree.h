/* The shape of a binary tree of boxes over a mesh's triangles. The boxes themselves are fitted on the device,
 * so that they can follow an animation. All Local. */
#ifndef SHOAL_MESH_TREE_H
#define SHOAL_MESH_TREE_H

#include "io/mesh.h"
#include "kernels/mesh/layout.h"

/* Nodes are numbered level by level from the root. */
typedef struct {
    shoal_body_frame frame;
    int32_t (*links)[2];
    uint32_t *order; /* of the triangles, as the leaves hold them */
    size_t levels;
    uint32_t level_starts[SHOAL_TREE_DEPTH + 1];
} shoal_tree;

/* The same for any number of threads. Free the tree whatever this returns. */
shoal_status shoal_tree_build(const shoal_mesh *mesh, shoal_tree *tree, shoal_error *err);
void shoal_tree_free(shoal_tree *tree);

#endif
