#include "primitives/scan.h"

#include "array/operations.h"
#include "array/walk.h"

typedef struct {
    shoal_walk walk;
    shoal_scanner scanner;
} scanning;

static void plan(const void *work, shoal_stream_step *step)
{
    const scanning *s = work;
    step->output = step->feeds[0] = shoal_walk_tile_at(&s->walk, step->index).slab;
}

static shoal_status compute(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                            shoal_buffer *results, shoal_error *err)
{
    scanning *s = work;
    const shoal_walk_tile tile = shoal_walk_tile_at(&s->walk, step->index);
    shoal_status status = shoal_walk_take_over(&s->walk, s->scanner.ends, err);
    if (!status) status = shoal_scanner_run(&s->scanner, tile.view, feeds[0], results, tile.continues, err);
    return status ? status : shoal_walk_hand_on(&s->walk, s->scanner.ends, err);
}

shoal_status shoal_array_scan(shoal_array_run *run, const shoal_slab_source *values, size_t axis,
                              shoal_value_type result_type, bool is_exclusive, shoal_error *err)
{
    const shoal_slab_source source = axis == SHOAL_NO_AXIS ? shoal_source_flattened(values) : *values;
    const shoal_shape *shape = &source.shape;
    if (shoal_type_parts(result_type) != shoal_type_parts(shape->type) ||
        (shoal_type_is_integer(result_type) && !shoal_type_is_integer(shape->type)))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "sums of %s cannot be %s", shoal_type(shape->type)->name,
                          shoal_type(result_type)->name);
    if (axis == SHOAL_NO_AXIS) axis = 0;
    shoal_shape result = *shape;
    result.type = result_type;
    shoal_status status = shoal_array_run_draft(run, &result, err);
    if (status || shoal_shape_values(shape) == 0) return status;

    scanning s = {0};
    const bool is_gpu = shoal_device_get_traits(run->device)->is_gpu;
    const shoal_scan_method method =
        shoal_scan_choose(is_gpu, shoal_view_of_slab(shape, shoal_shape_whole(shape), axis), result_type);
    const size_t bytes =
        (shoal_type(shape->type)->bytes + shoal_type(result_type)->bytes) / shoal_type_parts(result_type);
    const shoal_walk_wish tiles = {
        shape, axis, method.block, 2 * (double)bytes + 0.25, 3 * sizeof(uint64_t), sizeof(uint64_t)};
    if (!(status = shoal_walk_create(run->device, tiles, &s.walk, err)))
        status = shoal_scanner_create(run->device,
                                      (shoal_scan_wish){shape->type, result_type, is_exclusive, method,
                                                        shoal_walk_largest_view(&s.walk)},
                                      &s.scanner, err);
    const uint64_t most = shoal_walk_largest_values(&s.walk);
    if (!status)
        status = shoal_walk_run(&s.walk, run,
                                (shoal_stream){.feeds = {{&source, most}}, most, &s, plan, compute}, err);
    shoal_scanner_free(&s.scanner);
    shoal_walk_free(&s.walk);
    return status;
}
