#include "array/operations.h"
#include "array/walk.h"

enum { VALUES, WEIGHTS };

typedef struct {
    shoal_walk walk;
    shoal_reducer reducer;
    const shoal_shape *weight_shape; /* NULL without weights */
    size_t first_weighted;           /* the axis of the values that the weights' first goes with */
} averaging;

static bool is_weighted_along(const averaging *a, size_t axis)
{
    const size_t own = axis - a->first_weighted;
    return axis >= a->first_weighted && own < a->weight_shape->axes && a->weight_shape->lengths[own] != 1;
}

static shoal_status align_weights(averaging *a, const shoal_shape *shape, size_t axis, shoal_error *err)
{
    const shoal_shape *weights = a->weight_shape;
    bool fits = axis == SHOAL_NO_AXIS ? weights->axes == shape->axes : weights->axes <= shape->axes;
    if (shoal_type_parts(weights->type) > 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the weights are complex, and must be real");
    const bool is_vector =
        fits && axis != SHOAL_NO_AXIS && weights->axes == 1 && weights->lengths[0] == shape->lengths[axis];
    a->first_weighted = is_vector ? axis : shape->axes - weights->axes;
    for (size_t i = 0; fits && i < weights->axes; i++)
        fits = weights->lengths[i] == shape->lengths[a->first_weighted + i] ||
               (weights->lengths[i] == 1 && axis != SHOAL_NO_AXIS);
    if (fits) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "the weights' shape %s does not go with the values' %s; %s",
                      shoal_label_shape(weights).text, shoal_label_shape(shape).text,
                      axis == SHOAL_NO_AXIS
                          ? "without --axis they must be the same"
                          : "each axis needs the values' length or 1, unless they are a vector along --axis");
}

static shoal_broadcast find_broadcast(const averaging *a, shoal_slab slab)
{
    const shoal_shape *shape = a->walk.wish.shape;
    shoal_broadcast broadcast = {shoal_type_parts(shape->type) - 1, {shoal_type_parts(shape->type)}};
    uint64_t stride = 1;
    for (size_t axis = shape->axes; axis-- > 0; broadcast.axes++) {
        const bool is_weighted = is_weighted_along(a, axis);
        broadcast.lengths[broadcast.axes] = shoal_max(1, slab.along[axis].count);
        broadcast.strides[broadcast.axes] = is_weighted ? stride : 0;
        if (axis == a->walk.wish.axis) broadcast.along_stride = broadcast.strides[broadcast.axes];
        if (is_weighted) stride *= slab.along[axis].count;
    }
    return broadcast;
}

static shoal_slab find_weights(const averaging *a, shoal_slab of_values)
{
    shoal_slab slab = {0};
    for (size_t own = 0, axis = a->first_weighted; own < a->weight_shape->axes; own++, axis++)
        slab.along[own] = is_weighted_along(a, axis) ? of_values.along[axis] : (shoal_range){0, 1};
    return slab;
}

static void plan(const void *work, shoal_stream_step *step)
{
    const averaging *a = work;
    const shoal_walk_tile tile = shoal_walk_tile_at(&a->walk, step->index);
    step->output = step->feeds[VALUES] = tile.slab;
    for (size_t axis = a->walk.wish.shape->axes; axis < SHOAL_MOST_AXES; axis++)
        step->output.along[axis] = (shoal_range){0, 1}; /* which a flattened array's mean keeps */
    step->output.along[a->walk.wish.axis] = (shoal_range){0, 1};
    step->is_unfinished = tile.is_continued;
    if (a->weight_shape) step->feeds[WEIGHTS] = find_weights(a, tile.slab);
}

static shoal_status compute(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                            shoal_buffer *results, shoal_error *err)
{
    averaging *a = work;
    shoal_reducer *reducer = &a->reducer;
    const shoal_walk_tile tile = shoal_walk_tile_at(&a->walk, step->index);
    shoal_reduction_part part = {tile.view, feeds[VALUES], 0, feeds[WEIGHTS]};
    if (a->weight_shape) part.broadcast = find_broadcast(a, tile.slab);
    shoal_status status = shoal_reducer_prepare(reducer, &part, err);
    if (!status) status = shoal_walk_take_over(&a->walk, reducer->totals, err);
    if (!status) status = shoal_reducer_join(reducer, tile.view, tile.continues, err);
    if (!status) status = shoal_walk_hand_on(&a->walk, reducer->totals, err);
    part.view.along = a->walk.wish.shape->lengths[a->walk.wish.axis];
    return status || tile.is_continued ? status : shoal_reducer_divide(reducer, part.view, results, err);
}

static shoal_status average(averaging *a, shoal_array_run *run, const shoal_slab_source *values,
                            const shoal_slab_source *weights, size_t axis, shoal_error *err)
{
    const shoal_shape *shape = &values->shape;
    const uint64_t parts = shoal_type_parts(shape->type);
    shoal_reduction_wish wish = {weights ? SHOAL_WEIGHTED_SUM : SHOAL_SUM, shape->type,
                                 shoal_view_of_slab(shape, shoal_shape_whole(shape), axis)};
    double bytes = (double)shoal_type(shape->type)->bytes / (double)parts;
    if (weights) {
        wish.weight_type = weights->shape.type;
        wish.broadcasts = shoal_shape_values(&weights->shape) != shoal_shape_values(shape) * parts;
        bytes += (double)shoal_type(wish.weight_type)->bytes;
    }
    /* Buffers come in pairs. A lane's two sums stand for 8 values or more. */
    const shoal_walk_wish tiles = {shape,
                                   axis,
                                   shoal_reduction_block(wish.whole),
                                   2 * bytes + 2,
                                   8 * sizeof(double),
                                   (weights ? 2 : 1) * sizeof(double)};
    shoal_status status = shoal_walk_create(run->device, tiles, &a->walk, err);
    wish.largest = shoal_walk_largest_view(&a->walk);
    if (status || (status = shoal_reducer_create(run->device, wish, &a->reducer, err))) return status;

    shoal_stream stream = {
        .feeds = {[VALUES] = {values, shoal_walk_largest_values(&a->walk)}, [WEIGHTS] = {weights}},
        wish.largest.outer * wish.largest.inner / parts,
        a,
        plan,
        compute};
    if (weights)
        stream.feeds[WEIGHTS].most_values =
            shoal_slab_values(&weights->shape, find_weights(a, a->walk.largest));
    return shoal_walk_run(&a->walk, run, stream, err);
}

shoal_status shoal_array_mean(shoal_array_run *run, const shoal_slab_source *values,
                              const shoal_slab_source *weights, size_t axis, shoal_error *err)
{
    averaging a = {.weight_shape = weights ? &weights->shape : NULL};
    shoal_shape result = values->shape;
    result.type = shoal_type_inexact(result.type);
    for (size_t i = 0; i < result.axes; i++)
        if (axis == SHOAL_NO_AXIS || axis == i) result.lengths[i] = 1;
    shoal_status status = weights ? align_weights(&a, &values->shape, axis, err) : SHOAL_OK;
    if (status || (status = shoal_array_run_draft(run, &result, err))) return status;

    shoal_slab_source flat_values, flat_weights;
    if (axis == SHOAL_NO_AXIS) {
        flat_values = shoal_source_flattened(values);
        values = &flat_values;
    }
    if (axis == SHOAL_NO_AXIS && weights) {
        flat_weights = shoal_source_flattened(weights);
        weights = &flat_weights;
        a.weight_shape = &flat_weights.shape;
    }
    status = average(&a, run, values, weights, axis == SHOAL_NO_AXIS ? 0 : axis, err);
    shoal_reducer_free(&a.reducer);
    shoal_walk_free(&a.walk);
    return status;
}
