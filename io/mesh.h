/* Triangles, their looks and their animation, from any of the formats of docs/meshes.md. All Local. Messages
 * name the file and the place. */
#ifndef SHOAL_MESH_H
#define SHOAL_MESH_H

#include "geometry/animation.h"
#include "geometry/box.h"
#include "kernels/geometry/finish.h"

enum { SHOAL_MOST_TRIANGLES = 1 << 28, SHOAL_MOST_POINTS = 1 << 30 };

typedef struct {
    uint32_t points[3];
    uint32_t face; /* the polygon that it was cut from, counted from 0 in the file's order */
} shoal_triangle;

typedef struct {
    shoal_vector points;    /* shoal_vec3, in the file's order */
    shoal_vector triangles; /* shoal_triangle */
    shoal_vector finishes;  /* a shoal_finish for each triangle, or none if all are flat and grey */
    shoal_vector textures;  /* shoal_texture */
    shoal_vector texels;    /* the colours of all textures, each in rows from the top */
    shoal_vector pictures;  /* char *: the paths that textures were read from */
    shoal_animation animation;
    shoal_error warning; /* what was skipped, a line each, for the command to print; or empty */
} shoal_mesh;

typedef struct {
    const char *path;
    bool wants_looks, wants_animation;
    bool accepts_bare_points;
    const char *texture; /* a picture for every face that has texture coordinates, or NULL */
} shoal_mesh_request;

/* By its extension, before any .gz. */
bool shoal_is_mesh_name(const char *path);
/* Free the mesh whatever this returns. */
shoal_status shoal_mesh_read(const shoal_mesh_request *request, shoal_mesh *mesh, shoal_error *err);
void shoal_mesh_free(shoal_mesh *mesh);

/* Round the points that triangles use. */
shoal_box shoal_mesh_box(const shoal_mesh *mesh);
/* Its points and triangles, as OBJ or PLY by the extension. The file appears whole. */
shoal_status shoal_mesh_write(const char *path, const shoal_mesh *mesh, shoal_error *err);

#endif
