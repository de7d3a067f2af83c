/* What the parts share that turn an X3D tree into a mesh. Failures stay in the tree. */
#ifndef SHOAL_X3D_SCENE_H
#define SHOAL_X3D_SCENE_H

#include "io/mesh_formats.h"
#include "io/x3d_tree.h"

typedef struct {
    shoal_mesh_builder *builder;
    shoal_x3d_tree *tree;
    shoal_affine map; /* from here to the world, with nothing moved */
    size_t joint;
    bool moves; /* some joint above has a track */
} shoal_x3d_place;

/* Any geometry, as an IndexedFaceSet would have it. The lists lie in the tree or in the vectors. */
typedef struct {
    shoal_x3d_node *coordinate; /* or NULL, if the points were worked out */
    shoal_x3d_list points, indices, uvs, uv_indices;
    double crease;
    shoal_vector own_points, own_indices, own_uvs, own_uv_indices;
} shoal_x3d_faces;

/* Returns false for a node that is not geometry that shoal knows. The caller frees the vectors. */
bool shoal_x3d_list_faces(shoal_x3d_tree *tree, shoal_x3d_node *geometry, shoal_x3d_faces *faces);
void shoal_x3d_add_shape(const shoal_x3d_place *place, const shoal_x3d_node *shape);

/* Sets the glow and the texture of the builder's face, and returns its colour. */
uint32_t shoal_x3d_use_appearance(const shoal_x3d_place *place, const shoal_x3d_node *appearance,
                                  shoal_affine *uv_map);

/* For a node whose fields are not animated. */
void shoal_x3d_warn_if_driven(const shoal_x3d_place *place, const shoal_x3d_node *node);
/* The track of what drives the field, which must be of one of these types; or 0 if nothing does. */
size_t shoal_x3d_find_track(const shoal_x3d_place *place, const shoal_x3d_node *node, const char *field,
                            const char *types);
/* A track that holds these values at every fraction. */
size_t shoal_x3d_add_still_track(const shoal_x3d_place *place, const double *values, size_t width);

#endif
