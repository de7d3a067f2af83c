/* Tiles for an operation along an axis. The other axes are cut into panels, and the axis into pieces. Ranks
 * take whole panels if there are enough. Otherwise they take the tiles in turn, and hand on the sums so far.
 */
#ifndef SHOAL_ARRAY_WALK_H
#define SHOAL_ARRAY_WALK_H

#include "array/stream.h"
#include "primitives/sweep.h"

typedef struct {
    const shoal_shape *shape;
    size_t axis;
    uint64_t block;                     /* pieces are multiples of it */
    double bytes_a_value, bytes_a_line; /* in all the buffers of a tile */
    uint64_t carried_bytes;             /* for a line: of the sums so far */
} shoal_walk_wish;

typedef struct {
    const shoal_team *team;
    shoal_walk_wish wish;
    shoal_tiling panels;
    uint64_t extent, pieces;
    uint64_t first_tile, tile_step, steps; /* this rank's */
    uint64_t handovers;                    /* two a step, made or not needed */
    shoal_slab largest;
    void *carried;
} shoal_walk;

/* The parts of complex numbers count as a further axis. */
shoal_axis_view shoal_view_of_slab(const shoal_shape *shape, shoal_slab slab, size_t axis);

/* Collective. Borrows the shape. Free the walk whatever this returns. */
shoal_status shoal_walk_create(const shoal_device *device, shoal_walk_wish wish, shoal_walk *walk,
                               shoal_error *err);
void shoal_walk_free(shoal_walk *walk);

typedef struct {
    shoal_slab slab;
    shoal_axis_view view;
    bool continues, is_continued;
} shoal_walk_tile;

/* Local. */
shoal_walk_tile shoal_walk_tile_at(const shoal_walk *walk, uint64_t step);
shoal_axis_view shoal_walk_largest_view(const shoal_walk *walk);
uint64_t shoal_walk_largest_values(const shoal_walk *walk);

/* Each step calls both, before and after it uses the sums so far. They may wait for a neighbouring rank. */
shoal_status shoal_walk_take_over(shoal_walk *walk, shoal_buffer *sums, shoal_error *err);
shoal_status shoal_walk_hand_on(shoal_walk *walk, const shoal_buffer *sums, shoal_error *err);
/* Collective. Runs a stream of the walk's steps. */
shoal_status shoal_walk_run(shoal_walk *walk, shoal_array_run *run, shoal_stream stream, shoal_error *err);

#endif
