#include "array/walk.h"

#include "mpi/partition.h"
#include "mpi/ring.h"

#include <stdlib.h>

shoal_axis_view shoal_view_of_slab(const shoal_shape *shape, shoal_slab slab, size_t axis)
{
    shoal_axis_view view = {1, 1, shoal_type_parts(shape->type)};
    for (size_t i = 0; i < shape->axes; i++)
        *(i < axis ? &view.outer : i == axis ? &view.along : &view.inner) *= slab.along[i].count;
    return view;
}

static uint64_t count_carried_bytes(const shoal_walk *walk, shoal_axis_view view)
{
    return view.outer * view.inner * walk->wish.carried_bytes;
}

static void cut(shoal_walk *walk, uint64_t room)
{
    const shoal_walk_wish wish = walk->wish;
    const shoal_shape *shape = wish.shape;
    const shoal_axis_view whole = shoal_view_of_slab(shape, shoal_shape_whole(shape), wish.axis);
    const uint64_t ranks = (uint64_t)walk->team->size, parts = shoal_type_parts(shape->type);
    /* As long an axis as leaves the later axes whole, so that a tile is one stretch of the file. */
    const double room_a_line = (double)room / (double)shoal_max(1, whole.inner) - wish.bytes_a_line;
    uint64_t extent = room_a_line > 0 ? (uint64_t)(room_a_line / wish.bytes_a_value) : 0;
    if (whole.outer < ranks) extent = shoal_min(extent, shoal_divide_up(whole.along, ranks) + wish.block - 1);
    if (extent < whole.along) extent = shoal_max(1, extent / wish.block) * wish.block;
    walk->extent = shoal_max(1, shoal_min(extent, whole.along));
    walk->pieces = shoal_max(1, shoal_divide_up(whole.along, walk->extent));

    shoal_shape across = *shape;
    across.lengths[wish.axis] = 1;
    const double line_bytes = (double)walk->extent * wish.bytes_a_value + wish.bytes_a_line;
    const uint64_t share = shoal_divide_up(whole.outer, ranks) * whole.inner;
    walk->panels =
        shoal_tiling_in_order(&across, shoal_min((uint64_t)((double)room / line_bytes), share) / parts);
    walk->largest = shoal_tiling_slab(&walk->panels, 0);
    walk->largest.along[wish.axis].count = walk->extent;
}

shoal_status shoal_walk_create(const shoal_device *device, shoal_walk_wish wish, shoal_walk *walk,
                               shoal_error *err)
{
    const shoal_team *team = shoal_device_team(device);
    const uint64_t rank = (uint64_t)team->rank, ranks = (uint64_t)team->size;
    *walk = (shoal_walk){team, wish};
    cut(walk, shoal_stream_room(device));
    const uint64_t panels = walk->panels.count, tiles = panels * walk->pieces;
    if (panels % ranks == 0 || panels >= 4 * ranks || walk->pieces == 1) {
        const shoal_range own = shoal_partition_share(panels, team->rank, team->size);
        walk->first_tile = own.first * walk->pieces;
        walk->tile_step = 1;
        walk->steps = own.count * walk->pieces;
        return SHOAL_OK;
    }
    walk->first_tile = rank;
    walk->tile_step = ranks;
    walk->steps = (tiles + ranks - 1 - rank) / ranks;
    walk->carried = calloc(count_carried_bytes(walk, shoal_walk_largest_view(walk)), 1);
    return shoal_team_agree(team, walk->carried ? SHOAL_OK : SHOAL_NO_MEMORY(err, "partial sums"), err);
}

void shoal_walk_free(shoal_walk *walk)
{
    free(walk->carried);
    walk->carried = NULL;
}

shoal_walk_tile shoal_walk_tile_at(const shoal_walk *walk, uint64_t step)
{
    const size_t axis = walk->wish.axis;
    const uint64_t index = walk->first_tile + step * walk->tile_step, piece = index % walk->pieces,
                   first = piece * walk->extent;
    shoal_slab slab = shoal_tiling_slab(&walk->panels, index / walk->pieces);
    slab.along[axis] = (shoal_range){first, shoal_min(walk->extent, walk->wish.shape->lengths[axis] - first)};
    return (shoal_walk_tile){slab, shoal_view_of_slab(walk->wish.shape, slab, axis), piece > 0,
                             piece + 1 < walk->pieces};
}

shoal_axis_view shoal_walk_largest_view(const shoal_walk *walk)
{
    return shoal_view_of_slab(walk->wish.shape, walk->largest, walk->wish.axis);
}

uint64_t shoal_walk_largest_values(const shoal_walk *walk)
{
    return shoal_slab_values(walk->wish.shape, walk->largest);
}

/* The size of the next handover, or 0 if none is needed. */
static uint64_t count_handover_bytes(const shoal_walk *walk)
{
    const shoal_walk_tile tile = shoal_walk_tile_at(walk, walk->handovers / 2);
    const bool is_needed = walk->carried && (walk->handovers % 2 ? tile.is_continued : tile.continues);
    return is_needed ? count_carried_bytes(walk, tile.view) : 0;
}

static void hand_over(shoal_walk *walk)
{
    const uint64_t size = count_handover_bytes(walk);
    if (size && walk->handovers % 2) shoal_ring_send(walk->team, walk->carried, size);
    if (size && walk->handovers % 2 == 0) shoal_ring_receive(walk->team, walk->carried, size);
    walk->handovers++;
}

shoal_status shoal_walk_take_over(shoal_walk *walk, shoal_buffer *sums, shoal_error *err)
{
    const uint64_t size = count_handover_bytes(walk);
    hand_over(walk);
    return shoal_buffer_write(sums, 0, size, walk->carried, err);
}

shoal_status shoal_walk_hand_on(shoal_walk *walk, const shoal_buffer *sums, shoal_error *err)
{
    const shoal_status status = shoal_buffer_read(sums, 0, count_handover_bytes(walk), walk->carried, err);
    hand_over(walk);
    return status;
}

shoal_status shoal_walk_run(shoal_walk *walk, shoal_array_run *run, shoal_stream stream, shoal_error *err)
{
    stream.steps = walk->steps;
    const shoal_status status = shoal_stream_run(run, &stream, err);
    /* After a failure the neighbours still expect their messages. */
    while (walk->handovers < 2 * walk->steps) hand_over(walk);
    return shoal_team_agree(walk->team, status, err);
}
