/* One rank's part of a scene, on its device: blocks of octrees, whose fitted leaves share their corners. */
#ifndef SHOAL_SCENE_H
#define SHOAL_SCENE_H

#include "device/program.h"
#include "geometry/box.h"
#include "kernels/scene/layout.h"

/* A point of the grid lies at origin + cell_size times it in the user's coordinates. Plain data. */
typedef struct {
    shoal_vec3 origin;
    double cell_size;
    shoal_box box;
    shoal_grid grid;
} shoal_frame;

typedef struct {
    int low[3], high[3]; /* in blocks */
} shoal_region;

/* The vertices that this rank shares with others, which all hold the same values for them. */
typedef struct {
    shoal_buffer *vertices, *rows; /* 64-bit indices, by rank; and room for their gradients */
    uint64_t count, *counts;
    void *outgoing, *incoming;
    shoal_program *program;
} shoal_border;

typedef struct {
    shoal_device *device;
    const shoal_team *team;
    shoal_frame frame;
    shoal_region *regions;                           /* one for each rank */
    uint64_t block_count, cell_count, vertex_count;  /* this rank's; inner cells count too */
    uint64_t all_cells, all_vertices, largest_share; /* of the cells that one rank holds */
    uint64_t message_views;                          /* how many messages a cell holds at present */
    uint64_t bytes_sent;

    /* For each block, x fastest. Its cells follow its root, breadth first. */
    shoal_buffer *roots;      /* uint, and then the number of cells */
    shoal_buffer *clearances; /* uchar: blocks to the nearest one that has fitted leaves, at least */

    /* For each cell. */
    shoal_buffer *links, *places;
    shoal_buffer *corners;     /* 8 uints: a fitted leaf's vertices */
    shoal_buffer *densities;   /* float: the occlusion density, for each finest cell's side */
    shoal_buffer *appearances; /* see layout.h */
    shoal_buffer *witnesses;   /* uint: a bit for each view whose rays have ended in it, modulo 32 */
    shoal_buffer *messages;    /* 4 bytes for each view */

    /* For each vertex. */
    shoal_buffer *values;
    shoal_buffer *sums;    /* 8 fixed-point numbers, zero between uses */
    shoal_buffer *moments; /* the optimiser's, while there is one */
    shoal_border border;

    shoal_buffer *sky; /* the same on every rank */
} shoal_scene;

/* Local. The frame with resolution cells along the box's longest side. */
shoal_frame shoal_frame_make(const shoal_box *box, uint64_t resolution);

/* Collective. A scene of empty, unsplit blocks. Free it whatever this returns. */
shoal_status shoal_scene_create(shoal_device *device, const shoal_frame *frame, shoal_scene *scene,
                                shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_scene_free(shoal_scene *scene);

/* The first arguments of a kernel that looks cells up: see FOREST_PARAMETERS. */
#define SHOAL_FOREST(scene)                                                                                  \
    SHOAL_STRUCT((scene)->frame.grid), SHOAL_BUFFER((scene)->roots), SHOAL_BUFFER((scene)->links),           \
        SHOAL_BUFFER((scene)->clearances)
#define SHOAL_UINT(count) SHOAL_VALUE(uint32_t, (uint32_t)(count))

enum {
    SHOAL_LEAST_RESOLUTION = 8,
    SHOAL_MOST_RESOLUTION = 16384,
    SHOAL_PEAK_BYTES_A_CELL = 260,    /* while it is refined, with the old cells beside the new */
    SHOAL_MOST_CELLS = (1 << 29) - 1, /* on one rank: a cell and one of its corners share 32 bits */
    SHOAL_VERTEX_BYTES = 4 * SHOAL_VERTEX_FLOATS,
    SHOAL_APPEARANCE_BYTES = 2 * SHOAL_MODES * SHOAL_MODE_NUMBERS,
    SHOAL_SKY_VERTICES = SHOAL_SKY_SIDE * SHOAL_SKY_SIDE,
    SHOAL_RAY_GROUP = 64 /* rays differ in length, so small work-groups keep a GPU fuller */
};

/* Local. Gives the scene zeros for each of count cells. */
shoal_status shoal_scene_allocate_cells(shoal_scene *scene, uint64_t count, shoal_error *err);
/* Local. Frees all but the frame, the regions and the sky. */
void shoal_scene_free_cells(shoal_scene *scene);

/* Collective. The smallest of the ranks' budgets of device memory. */
uint64_t shoal_scene_least_budget(const shoal_scene *scene);

/* Collective, and agrees on the status given. Replaces each 64-bit word of a buffer by its sum over the
 * ranks, by way of as many words on the host. */
shoal_status shoal_scene_sum_words(const shoal_scene *scene, shoal_status status, shoal_buffer *words,
                                   uint64_t count, uint64_t *scratch, shoal_error *err);

/* Cells along the box's longest side. */
static inline int shoal_grid_resolution(const shoal_grid *grid)
{
    int longest = 0;
    for (int axis = 0; axis < 3; axis++)
        if (grid->box_high[axis] - grid->box_low[axis] > longest)
            longest = grid->box_high[axis] - grid->box_low[axis];
    return longest;
}

static inline shoal_eye shoal_scene_eye(const shoal_scene *scene, const shoal_camera *camera)
{
    return shoal_camera_eye(camera, scene->frame.origin, scene->frame.cell_size);
}

#endif
