/* What the readers of the mesh formats share. All Local. Messages leave the path to shoal_mesh_read. */
#ifndef SHOAL_MESH_FORMATS_H
#define SHOAL_MESH_FORMATS_H

#include "geometry/polygon.h"
#include "io/files.h"
#include "io/mesh.h"

typedef struct {
    uint32_t point, colour;
    float normal[3], uv[2];
} shoal_corner;

typedef struct {
    size_t count;
    bool has_uvs;
    bool tints_grey; /* a grey texture keeps the colours, which any other replaces */
    uint32_t glow, texture;
    float crease;
    shoal_corner corners[SHOAL_MOST_CORNERS];
} shoal_face;

typedef struct {
    const shoal_mesh_request *request;
    shoal_mesh *mesh;
    uint32_t face_count, forced_texture;
    bool uses_forced_texture;
    shoal_vector known_textures;
    size_t unread_textures;
    shoal_error first_unread;
    shoal_face face; /* the one being read */
} shoal_mesh_builder;

shoal_status shoal_obj_read(shoal_mesh_builder *builder, shoal_error *err);
shoal_status shoal_ply_read(shoal_mesh_builder *builder, shoal_error *err);
shoal_status shoal_x3d_read(shoal_mesh_builder *builder, shoal_error *err);

/* From values between 0 and 1. */
uint32_t shoal_colour_pack(double red, double green, double blue);

/* These leave the place to the caller. A reader checks the count before it fills in the face's corners, and
 * their points before it adds the face. One with fewer than three corners is only counted. */
shoal_status shoal_face_check_count(double count, shoal_error *err);
shoal_status shoal_mesh_add_face(shoal_mesh_builder *builder, shoal_error *err);
shoal_status shoal_mesh_add_point(shoal_mesh *mesh, shoal_vec3 point, shoal_error *err);

/* Finds a file that a mesh names, as it was written on any system, from the folder. Empty if there is none.
 */
shoal_path shoal_mesh_find_file(const char *folder, const char *name);
/* Both return the number for a face's texture, or 0 if it is not wanted. A picture that cannot be read gives
 * 0 too, and a part in one warning. */
uint32_t shoal_mesh_add_texture(shoal_mesh_builder *builder, const char *folder, const char *name,
                                unsigned clamps);
uint32_t shoal_mesh_add_texels(shoal_mesh_builder *builder, shoal_texture texture, const uint32_t *texels);
/* Before and after the reader. */
shoal_status shoal_mesh_begin_textures(shoal_mesh_builder *builder, shoal_error *err);
void shoal_mesh_end_textures(shoal_mesh_builder *builder);

#endif
