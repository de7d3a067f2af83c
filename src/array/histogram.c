#include "array/operations.h"
#include "array/walk.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    shoal_tile_share tiles;
    shoal_walk walk; /* instead, along an axis */
    shoal_reducer reducer;
    shoal_histogram histogram;
} counting;

static shoal_status cut(counting *c, const shoal_device *device, const shoal_shape *flat, shoal_error *err)
{
    if (shoal_type_parts(flat->type) > 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the values are complex, and a histogram needs real ones");
    const uint64_t most =
        shoal_stream_tile_values(device, 2 * (double)shoal_type(flat->type)->bytes + 0.25, flat->lengths[0]);
    c->tiles = shoal_tile_share_of(shoal_device_team(device), shoal_tiling_in_order(flat, most));
    return SHOAL_OK;
}

static shoal_stream stream_all(counting *c, const shoal_slab_source *flat)
{
    return (shoal_stream){
        c->tiles.own.count, {{flat, c->tiles.tiling.extents[0]}}, 0, c, shoal_tile_share_plan};
}

static shoal_status widen(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                          shoal_buffer *results, shoal_error *err)
{
    counting *c = work;
    (void)results;
    return shoal_reducer_add(&c->reducer,
                             &(shoal_reduction_part){{1, step->feeds[0].along[0].count, 1}, feeds[0]},
                             step->index > 0, err);
}

shoal_status shoal_array_extremes(shoal_array_run *run, const shoal_slab_source *values,
                                  shoal_interval *range, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(run->device);
    const shoal_slab_source flat = shoal_source_flattened(values);
    counting c = {0};
    shoal_status status = cut(&c, run->device, &flat.shape, err);
    const shoal_axis_view view = {1, c.tiles.tiling.extents[0], 1};
    shoal_stream stream = stream_all(&c, &flat);
    stream.compute = widen;
    *range = (shoal_interval){INFINITY, -INFINITY};
    if (!status)
        status = shoal_reducer_create(run->device,
                                      (shoal_reduction_wish){SHOAL_EXTREMES, flat.shape.type, view, view},
                                      &c.reducer, err);
    if (!status) status = shoal_stream_run(run, &stream, err);
    if (!status && stream.steps > 0) status = shoal_extremes_read(&c.reducer, 1, range, err);
    shoal_reducer_free(&c.reducer);

    double ends[] = {-range->low, range->high};
    shoal_team_max(team, ends, SHOAL_LEN(ends));
    *range = isfinite(ends[0]) ? (shoal_interval){0 - ends[0], ends[1]} : (shoal_interval){0, 1};
    return shoal_team_agree(team, status, err);
}

static shoal_status count(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                          shoal_buffer *results, shoal_error *err)
{
    counting *c = work;
    (void)results;
    return shoal_histogram_add(&c->histogram, feeds[0], (shoal_range){0, step->feeds[0].along[0].count}, err);
}

static shoal_status count_all(counting *c, shoal_array_run *run, const shoal_slab_source *flat,
                              shoal_error *err)
{
    const shoal_team *team = shoal_device_team(run->device);
    const uint64_t bins = c->histogram.binning.bins;
    uint64_t *counts = calloc(bins, sizeof *counts);
    shoal_stream stream = stream_all(c, flat);
    stream.compute = count;
    shoal_status status = counts ? shoal_stream_run(run, &stream, err) : SHOAL_NO_MEMORY(err, "a histogram");
    if (!status) status = shoal_histogram_read(&c->histogram, counts, err);
    if (!(status = shoal_team_agree(team, status, err))) shoal_team_sum_each(team, counts, bins);
    if (!status && team->rank == 0)
        status = shoal_array_file_write(run->draft, (shoal_slab){{{0, bins}}}, counts, err);
    free(counts);
    return shoal_team_agree(team, status, err);
}

static void plan_lines(const void *work, shoal_stream_step *step)
{
    const counting *c = work;
    const shoal_walk_tile tile = shoal_walk_tile_at(&c->walk, step->index);
    step->output = step->feeds[0] = tile.slab;
    step->output.along[c->walk.wish.axis] = (shoal_range){0, c->histogram.binning.bins};
    step->is_unfinished = tile.is_continued;
}

static shoal_status count_lines(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                                shoal_buffer *results, shoal_error *err)
{
    counting *c = work;
    const shoal_walk_tile tile = shoal_walk_tile_at(&c->walk, step->index);
    shoal_status status = shoal_walk_take_over(&c->walk, results, err);
    if (!status && !tile.continues)
        status = shoal_buffer_fill(results, 0, tile.view.outer * tile.view.inner * c->walk.wish.carried_bytes,
                                   0, err);
    if (!status) status = shoal_histogram_add_lines(&c->histogram, feeds[0], tile.view, results, err);
    return status ? status : shoal_walk_hand_on(&c->walk, results, err);
}

static shoal_status count_along(counting *c, shoal_array_run *run, const shoal_slab_source *values,
                                size_t axis, shoal_error *err)
{
    /* Without a block of some length, many counts would be handed on for few values. */
    const uint64_t bins = c->histogram.binning.bins, bytes = bins * sizeof(uint64_t),
                   block = shoal_min(bins, 1024);
    const shoal_walk_wish tiles = {
        &values->shape,    axis, block, 2 * (double)shoal_type(values->shape.type)->bytes,
        2 * (double)bytes, bytes};
    const shoal_status status = shoal_walk_create(run->device, tiles, &c->walk, err);
    const shoal_axis_view most = shoal_walk_largest_view(&c->walk);
    const shoal_stream stream = {.feeds = {{values, shoal_walk_largest_values(&c->walk)}},
                                 most.outer * bins * most.inner,
                                 c,
                                 plan_lines,
                                 count_lines};
    return status ? status : shoal_walk_run(&c->walk, run, stream, err);
}

shoal_status shoal_array_histogram(shoal_array_run *run, const shoal_slab_source *values, size_t axis,
                                   uint64_t bins, shoal_interval range, shoal_error *err)
{
    const shoal_slab_source flat = shoal_source_flattened(values);
    shoal_shape result = axis == SHOAL_NO_AXIS ? flat.shape : values->shape;
    result.type = SHOAL_INT64;
    result.lengths[axis == SHOAL_NO_AXIS ? 0 : axis] = bins;
    counting c = {0};
    shoal_status status = cut(&c, run->device, &flat.shape, err);
    if (!status) status = shoal_array_run_draft(run, &result, err);
    if (!status)
        status = shoal_histogram_create(run->device, (shoal_binning){flat.shape.type, 1, bins, &range},
                                        &c.histogram, err);
    if (!status)
        status =
            axis == SHOAL_NO_AXIS ? count_all(&c, run, &flat, err) : count_along(&c, run, values, axis, err);
    shoal_histogram_free(&c.histogram);
    shoal_walk_free(&c.walk);
    return status;
}
