#include "array/operations.h"

typedef struct {
    shoal_tile_share tiles;
    shoal_sampler sampler;
} drawing;

static shoal_status compute(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                            shoal_buffer *results, shoal_error *err)
{
    const drawing *d = work;
    const shoal_shape *shape = &d->tiles.tiling.shape;
    const uint64_t parts = shoal_type_parts(shape->type);
    shoal_range range = {0, parts};
    (void)feeds;
    for (size_t axis = 0; axis < shape->axes; axis++) {
        range.first = range.first * shape->lengths[axis] + step->output.along[axis].first * parts;
        range.count *= step->output.along[axis].count;
    }
    return shoal_sampler_draw(&d->sampler, range, results, err);
}

shoal_status shoal_array_random(shoal_array_run *run, const shoal_shape *shape, shoal_sampling_wish wish,
                                shoal_error *err)
{
    const shoal_team *team = shoal_device_team(run->device);
    shoal_status status = shoal_array_run_draft(run, shape, err);
    if (status) return status;
    const uint64_t most = shoal_stream_tile_values(run->device, 2 * (double)shoal_type(shape->type)->bytes,
                                                   shoal_shape_values(shape));
    drawing d = {shoal_tile_share_of(team, shoal_tiling_in_order(shape, most))};
    const shoal_stream stream = {d.tiles.own.count, .most_results = most, &d, shoal_tile_share_plan, compute};
    if (!(status = shoal_sampler_create(run->device, wish, &d.sampler, err)))
        status = shoal_team_agree(team, shoal_stream_run(run, &stream, err), err);
    shoal_sampler_free(&d.sampler);
    return status;
}
