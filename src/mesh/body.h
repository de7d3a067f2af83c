/* A mesh on a device. Every rank holds all of it. */
#ifndef SHOAL_BODY_H
#define SHOAL_BODY_H

#include "device/program.h"
#include "mesh/tree.h"

/* Starts as all zeros. */
typedef struct {
    shoal_device *device;
    const shoal_mesh *mesh;
    shoal_program *posing;
    shoal_buffer *points, *numbers;
    /* The rest is set by shoal_body_index. The last five are NULL unless the mesh has use for them. */
    shoal_tree tree; /* may be built ahead; once it is on the device, only its frame and levels are left */
    shoal_buffer *triangles, *order, *links, *facets, *nodes;
    shoal_buffer *finishes, *textures, *texels, *neighbour_starts, *neighbours;
} shoal_body;

/* The first arguments of the kernels that search a body. */
#define SHOAL_BODY(body)                                                                                     \
    SHOAL_STRUCT((body)->tree.frame), SHOAL_BUFFER((body)->nodes), SHOAL_BUFFER((body)->facets),             \
        SHOAL_BUFFER((body)->triangles), SHOAL_BUFFER((body)->points)

/* Collective. Gets a program, which a command may do early, while it waits for a file. */
typedef shoal_status shoal_compilation(shoal_device *device, shoal_program **program, shoal_error *err);
shoal_compilation shoal_body_compile;

/* Collective. Puts the points on the device, and borrows the mesh. Close the body whatever this returns. */
shoal_status shoal_body_open(shoal_device *device, const shoal_mesh *mesh, shoal_body *body,
                             shoal_error *err);
void shoal_body_close(shoal_body *body);

/* All that follows is Local. Builds the tree, to suit the mesh's points on the host, which should be like
 * those on the device. */
shoal_status shoal_body_index(shoal_body *body, shoal_error *err);
/* Moves the points on the device, and the tree's boxes if there are any. */
shoal_status shoal_body_pose(shoal_body *body, shoal_moment moment, shoal_error *err);
shoal_status shoal_body_read_points(const shoal_body *body, shoal_vec3 *points, shoal_error *err);
/* Widens the box to hold the body as it is now. */
shoal_status shoal_body_include(const shoal_body *body, shoal_box *box, shoal_error *err);

shoal_eye shoal_body_eye(const shoal_body *body, const shoal_camera *camera);

#endif
