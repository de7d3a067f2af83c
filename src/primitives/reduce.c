#include "primitives/reduce.h"

#include "kernel_sources.h"

enum { DEPTH = 128, TOTAL_BYTES = 8 };

static shoal_status build(shoal_device *device, shoal_reduction_wish wish, shoal_program **out,
                          shoal_error *err)
{
    static const char *const names[] = {[SHOAL_SUM_OF_INTEGERS] = "PLAIN_SUM",
                                        [SHOAL_LARGEST_OF_DOUBLES] = "LARGEST",
                                        [SHOAL_SUM] = "PLAIN_SUM",
                                        [SHOAL_WEIGHTED_SUM] = "WEIGHTED_SUM",
                                        [SHOAL_EXTREMES] = "EXTREMES"};
    return shoal_build_for(device, &shoal_source_primitives_reduce, wish.type, out, err,
                           "-DSUM=%s -DWEIGHT=%s -DMEAN=%s -DSTRIP=%u -D%s %s",
                           wish.reduction == SHOAL_SUM_OF_INTEGERS ? "ulong" : "double",
                           shoal_type(wish.weight_type)->opencl_name,
                           shoal_type(shoal_type_inexact(wish.type))->opencl_name, shoal_sweep_strip(device),
                           names[wish.reduction], wish.broadcasts ? "-DBROADCASTS" : "");
}

/* Lanes make the rows of a sweep long enough to read well, while leaving each column some depth
 * and the axis several blocks. */
static uint64_t choose_lanes(shoal_axis_view whole)
{
    const uint64_t inner = shoal_max(1, whole.inner);
    const uint64_t most =
        shoal_min(512 / inner, shoal_max(whole.along / DEPTH / 16, shoal_min(whole.along / 8, 32 / inner)));
    uint64_t lanes = 1;
    while (2 * lanes <= most) lanes *= 2;
    return lanes;
}

uint64_t shoal_reduction_block(shoal_axis_view whole)
{
    return choose_lanes(whole) * DEPTH;
}

static shoal_axis_view view_of_blocks(const shoal_reducer *reducer, shoal_axis_view view)
{
    return (shoal_axis_view){reducer->planes * view.outer,
                             shoal_max(1, shoal_divide_up(view.along, shoal_max(1, reducer->lanes) * DEPTH)),
                             view.inner};
}

shoal_status shoal_reducer_create(shoal_device *device, shoal_reduction_wish wish, shoal_reducer *reducer,
                                  shoal_error *err)
{
    const bool has_two = wish.reduction == SHOAL_WEIGHTED_SUM || wish.reduction == SHOAL_EXTREMES;
    *reducer = (shoal_reducer){device, .lanes = choose_lanes(wish.whole), .planes = has_two ? 2 : 1};
    const shoal_axis_view blocks = view_of_blocks(reducer, wish.largest);
    const uint64_t total_bytes = blocks.outer * blocks.inner * TOTAL_BYTES,
                   block_bytes = total_bytes * blocks.along;
    shoal_status status = build(device, wish, &reducer->program, err);
    if (status) return status;
    status = SHOAL_BUFFERS_CREATE(
        device, err, {&reducer->totals, total_bytes}, {&reducer->block_sums, block_bytes},
        {&reducer->lane_sums, reducer->lanes > 1 ? block_bytes * reducer->lanes : 0});
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_reducer_free(shoal_reducer *reducer)
{
    SHOAL_BUFFERS_FREE(&reducer->lane_sums, &reducer->block_sums, &reducer->totals);
}

static shoal_status fold_sums(shoal_program *program, shoal_sweep sweep, const shoal_buffer *sums,
                              shoal_buffer *results, uint64_t result_pitch, bool continues, shoal_error *err)
{
    return SHOAL_SWEEP(program, "fold_sums", sweep, err, SHOAL_BUFFER(sums), SHOAL_BUFFER(results),
                       SHOAL_VALUE(uint64_t, result_pitch), SHOAL_VALUE(int32_t, continues));
}

shoal_status shoal_reducer_prepare(shoal_reducer *reducer, const shoal_reduction_part *part, shoal_error *err)
{
    const uint64_t lanes = reducer->lanes;
    shoal_sweep sweep = shoal_sweep_over(reducer->device, part->view, lanes, DEPTH);
    sweep.plan.first = part->first;
    const shoal_status status = SHOAL_SWEEP(
        reducer->program, "fold_values", sweep, err, SHOAL_BUFFER(part->values), SHOAL_BUFFER(part->weights),
        SHOAL_STRUCT(part->broadcast), SHOAL_BUFFER(lanes > 1 ? reducer->lane_sums : reducer->block_sums));
    if (status || lanes == 1) return status;
    const shoal_axis_view blocks = view_of_blocks(reducer, part->view);
    sweep = shoal_sweep_over(reducer->device,
                             (shoal_axis_view){blocks.outer * blocks.along, lanes, blocks.inner}, 1, lanes);
    return fold_sums(reducer->program, sweep, reducer->lane_sums, reducer->block_sums, blocks.inner, false,
                     err);
}

shoal_status shoal_reducer_join(shoal_reducer *reducer, shoal_axis_view view, bool continues,
                                shoal_error *err)
{
    const shoal_axis_view blocks = view_of_blocks(reducer, view);
    return fold_sums(reducer->program, shoal_sweep_over(reducer->device, blocks, 1, blocks.along),
                     reducer->block_sums, reducer->totals, blocks.inner, continues, err);
}

shoal_status shoal_reducer_add(shoal_reducer *reducer, const shoal_reduction_part *part, bool continues,
                               shoal_error *err)
{
    const shoal_status status = shoal_reducer_prepare(reducer, part, err);
    return status ? status : shoal_reducer_join(reducer, part->view, continues, err);
}

shoal_status shoal_reducer_divide(shoal_reducer *reducer, shoal_axis_view view, shoal_buffer *means,
                                  shoal_error *err)
{
    const uint64_t count = view.outer * view.inner;
    return SHOAL_LAUNCH(reducer->program, "divide", count, err, SHOAL_BUFFER(reducer->totals),
                        SHOAL_VALUE(uint64_t, count), SHOAL_VALUE(double, (double)view.along),
                        SHOAL_BUFFER(means));
}

shoal_status shoal_reduce(shoal_device *device, shoal_reduction reduction, shoal_buffer *values,
                          uint64_t rows, uint64_t count, shoal_buffer *results, shoal_error *err)
{
    const uint64_t pitch = count;
    const shoal_value_type type = reduction == SHOAL_SUM_OF_INTEGERS ? SHOAL_UINT64 : SHOAL_FLOAT64;
    shoal_program *program;
    shoal_status status = build(device, (shoal_reduction_wish){reduction, type}, &program, err);
    for (bool is_last = false; !status && !is_last;) {
        const uint64_t lanes = shoal_max(1, shoal_divide_up(count, DEPTH));
        shoal_sweep sweep = shoal_sweep_over(device, (shoal_axis_view){rows, count, 1}, lanes, DEPTH);
        sweep.plan.pitch = pitch;
        is_last = lanes == 1;
        status =
            fold_sums(program, sweep, values, is_last ? results : values, is_last ? 1 : pitch, false, err);
        count = lanes;
    }
    return shoal_team_agree(shoal_device_team(device), status, err);
}
