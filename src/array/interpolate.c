#include "array/operations.h"
#include "array/walk.h"
#include "kernel_sources.h"
#include "kernels/array/arguments.h"
#include "mpi/partition.h"

#include <math.h>

enum { VALUES, POSITIONS };

/* The other axes are cut into panels, and the positions into pieces. For each of those, the samples pass by
 * in windows: just one, unless they do not fit the device. */
typedef struct {
    shoal_interpolation wish;
    shoal_slab_source values, positions;
    shoal_shape result;
    bool is_shared;
    shoal_tiling panels;
    uint64_t piece, pieces, window, windows;
    shoal_range own; /* of the panels' pieces */
    shoal_program *program;
    unsigned group, each, stage;
} interpolating;

static shoal_status match_shapes(interpolating *in, shoal_error *err)
{
    const shoal_shape *values = &in->values.shape, *positions = &in->positions.shape;
    const size_t axis = in->wish.axis;
    bool matches = positions->axes == values->axes;
    in->result = *values;
    in->result.lengths[axis] = matches ? positions->lengths[axis] : shoal_shape_values(positions);
    in->is_shared =
        positions->axes <= 1 || (matches && shoal_shape_values(positions) == positions->lengths[axis]);
    for (size_t i = 0; matches && i < values->axes; i++)
        matches = positions->lengths[i] == in->result.lengths[i];
    if (matches || in->is_shared) return SHOAL_OK;
    return SHOAL_FAIL(
        err, SHOAL_EINPUT,
        "the positions' shape %s does not go with the values' %s; give a vector, or the values' "
        "length on every axis but %zu",
        shoal_label_shape(positions).text, shoal_label_shape(values).text, axis);
}

static void cut(interpolating *in, const shoal_device *device)
{
    /* Fewer lines side by side would be read and written in scraps. */
    enum { GOOD_WIDTH = 16384, LEAST_WIDTH = 256 };
    const shoal_team *team = shoal_device_team(device);
    const size_t axis = in->wish.axis, size = shoal_type(in->result.type)->bytes;
    const uint64_t length = shoal_max(1, in->values.shape.lengths[axis]),
                   positions = in->result.lengths[axis];
    const uint64_t room = shoal_stream_room(device) / 2,
                   steady_values = shoal_stream_steady_room(device) / size;
    const uint64_t result_bytes = size + shoal_type(in->positions.shape.type)->bytes;
    const shoal_axis_view whole = shoal_view_of_slab(&in->result, shoal_shape_whole(&in->result), axis);
    const uint64_t inner = whole.inner / shoal_type_parts(in->result.type);
    shoal_shape across = in->result;
    across.lengths[axis] = 1;

    uint64_t lines = shoal_min(room / (length * size + positions * result_bytes),
                               shoal_divide_up(whole.outer, (uint64_t)team->size) * inner);
    in->piece = positions;
    in->window = length;
    if (lines < shoal_min(inner, GOOD_WIDTH)) {
        lines = shoal_min(shoal_min(inner, GOOD_WIDTH), shoal_max(LEAST_WIDTH, steady_values / length));
        lines = shoal_max(1, shoal_min(lines, room / result_bytes / 2));
        in->piece = shoal_max(1, room / result_bytes / lines);
        if (length * lines > steady_values) in->window = shoal_max(2, steady_values / lines) - 1;
    }
    in->panels = shoal_tiling_in_order(&across, lines);
    in->piece = shoal_min(
        in->piece, shoal_divide_up(positions, shoal_divide_up((uint64_t)team->size, in->panels.count)));
    in->pieces = shoal_divide_up(positions, in->piece);
    in->windows = shoal_divide_up(shoal_max(1, length - 1), in->window);
    in->own = shoal_partition_share(in->panels.count * in->pieces, team->rank, team->size);
}

static void plan_tile(const interpolating *in, uint64_t tile, uint64_t window, shoal_stream_step *step)
{
    const size_t axis = in->wish.axis;
    const shoal_range positions = shoal_overlap((shoal_range){tile % in->pieces * in->piece, in->piece},
                                                (shoal_range){0, in->result.lengths[axis]});
    step->output = step->feeds[VALUES] = shoal_tiling_slab(&in->panels, tile / in->pieces);
    step->output.along[axis] = positions;
    step->feeds[VALUES].along[axis] = shoal_overlap((shoal_range){window * in->window, in->window + 1},
                                                    (shoal_range){0, in->values.shape.lengths[axis]});
    step->feeds[POSITIONS] = in->is_shared ? (shoal_slab){{positions}} : step->output;
}

static void plan(const void *work, shoal_stream_step *step)
{
    const interpolating *in = work;
    const uint64_t tile = step->index / in->windows, pass = step->index % in->windows;
    /* To and fro, so that the window at each turn is read once. */
    plan_tile(in, in->own.first + tile, tile % 2 ? in->windows - 1 - pass : pass, step);
    step->is_unfinished = pass + 1 < in->windows;
}

static shoal_status compute(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                            shoal_buffer *results, shoal_error *err)
{
    const interpolating *in = work;
    const shoal_interpolation wish = in->wish;
    const shoal_axis_view view = shoal_view_of_slab(&in->result, step->output, wish.axis);
    const shoal_range samples = step->feeds[VALUES].along[wish.axis];
    const shoal_interpolation_tile tile = {view.outer,
                                           view.along,
                                           view.inner / shoal_type_parts(in->result.type),
                                           in->values.shape.lengths[wish.axis],
                                           samples.first,
                                           samples.count,
                                           wish.start,
                                           wish.step,
                                           wish.off_grid};
    const uint64_t a_group = (uint64_t)in->group * in->each;
    const uint64_t groups = in->stage ? tile.outer * shoal_divide_up(tile.positions, a_group)
                                      : shoal_divide_up(tile.outer * tile.positions * tile.inner, a_group);
    return SHOAL_LAUNCH_GROUPS(in->program, "interpolate", groups * in->group, in->group, err,
                               SHOAL_STRUCT(tile), SHOAL_BUFFER(feeds[VALUES]),
                               SHOAL_BUFFER(feeds[POSITIONS]), SHOAL_BUFFER(results));
}

/* Judges by the first few. Both kernels give the same bits, so a wrong guess costs only time. */
static bool are_scattered(const interpolating *in)
{
    enum { SAMPLE = 256, NEARBY = 16 };
    const shoal_slab_source flat = shoal_source_flattened(&in->positions),
                            doubles = shoal_source_converted(&flat, SHOAL_FLOAT64);
    double positions[SAMPLE] = {0};
    shoal_error ignored; /* it shows again when they are read in earnest */
    if (shoal_source_read(&doubles, (shoal_slab){{{0, SAMPLE}}}, positions, &ignored)) return false;
    size_t jumps = 0;
    for (size_t i = 1; i < SAMPLE; i++)
        jumps += fabs((positions[i] - positions[i - 1]) / in->wish.step) > NEARBY;
    return jumps > SAMPLE / 2;
}

static shoal_status build(interpolating *in, shoal_device *device, shoal_error *err)
{
    enum { GPU_GROUP = 256, STAGED_EACH = 32, STAGE_BYTES = 32768, MOST_STAGES = 4, EXACT_FLOATS = 1 << 24 };
    const shoal_value_type type = in->result.type, position_type = in->positions.shape.type;
    const shoal_axis_view view =
        shoal_view_of_slab(&in->values.shape, shoal_shape_whole(&in->values.shape), in->wish.axis);
    const bool is_gpu = shoal_device_get_traits(device)->is_gpu,
               scales = in->wish.start != 0 || in->wish.step != 1;
    const bool floats_suffice = !scales && position_type == SHOAL_FLOAT32 &&
                                shoal_type(type)->part == SHOAL_FLOAT32 && view.along <= EXACT_FLOATS;
    const unsigned stage = STAGE_BYTES / (unsigned)shoal_type(type)->bytes;
    const bool is_staged = is_gpu && view.inner == 1 && in->windows == 1 && in->pieces == 1 &&
                           in->piece >= (uint64_t)GPU_GROUP * STAGED_EACH && view.along >= stage &&
                           view.along <= (uint64_t)MOST_STAGES * stage && are_scattered(in);
    in->stage = is_staged ? stage : 0;
    in->group = is_gpu ? GPU_GROUP : 1;
    in->each = !is_gpu ? 4096 : is_staged ? STAGED_EACH : 8;

    return shoal_build_for(
        device, is_staged ? &shoal_source_array_interpolate_staged : &shoal_source_array_interpolate, type,
        &in->program, err,
        "-DPARTS=%zu -DPOSITION=%s -DPLACE=%s -DINDEX=%s -DSCALES=%d -DNEAREST=%d "
        "-DSHARED=%d -DLAST_AXIS=%d -DGROUP=%u -DEACH=%u -DSTAGE=%u",
        shoal_type_parts(type), shoal_type(position_type)->opencl_name, floats_suffice ? "float" : "double",
        view.along <= INT32_MAX ? "int" : "long", scales, in->wish.is_nearest, in->is_shared,
        view.inner == shoal_type_parts(type), in->group, in->each, in->stage);
}

shoal_status shoal_array_interpolate(shoal_array_run *run, const shoal_slab_source *values,
                                     const shoal_slab_source *positions, shoal_interpolation wish,
                                     shoal_error *err)
{
    if (shoal_type_parts(positions->shape.type) > 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the positions are complex, and must be real");
    const shoal_value_type type = values->shape.type;
    const bool is_wide_integer = shoal_type_is_integer(type) && shoal_type(type)->bytes >= sizeof(float);
    const shoal_slab_source real_positions = shoal_source_converted(
        positions, positions->shape.type == SHOAL_FLOAT32 ? SHOAL_FLOAT32 : SHOAL_FLOAT64);
    interpolating in = {
        wish, shoal_source_converted(values, is_wide_integer ? SHOAL_FLOAT64 : shoal_type_inexact(type)),
        real_positions};
    shoal_status status = match_shapes(&in, err);
    if (!status) status = shoal_array_run_draft(run, &in.result, err);
    if (status || shoal_shape_values(&in.result) == 0) return status;
    if (in.is_shared) in.positions = shoal_source_flattened(&real_positions);
    cut(&in, run->device);
    if ((status = build(&in, run->device, err))) return status;

    shoal_stream_step largest;
    plan_tile(&in, 0, 0, &largest);
    const bool is_steady = in.pieces > 1 || in.windows > 1;
    const shoal_stream stream = {
        in.own.count * in.windows,
        {[VALUES] = {&in.values, shoal_slab_values(&in.values.shape, largest.feeds[VALUES]), is_steady},
         [POSITIONS] = {&in.positions, shoal_slab_values(&in.positions.shape, largest.feeds[POSITIONS])}},
        shoal_slab_values(&in.result, largest.output),
        &in,
        plan,
        compute};
    return shoal_team_agree(shoal_device_team(run->device), shoal_stream_run(run, &stream, err), err);
}
