#include "array/operations.h"
#include "kernel_sources.h"
#include "kernels/array/arguments.h"

#include <inttypes.h>

enum { MATRICES, BLOCKS };

typedef struct {
    shoal_tile_share tiles;
    shoal_block_swap swap;
    size_t row_axis, column_axis;
    shoal_program *program;
} swapping;

/* How many of the stretches that begin at first, a pitch apart, begin before end. */
static uint64_t count_before(uint64_t first, uint64_t pitch, uint64_t end)
{
    if (end <= first) return 0;
    return pitch > 0 ? 1 + (end - first - 1) / shoal_max(1, pitch) : UINT64_MAX;
}

/* And how many of them end by then. */
static uint64_t count_within(uint64_t first, uint64_t pitch, uint64_t side, uint64_t end)
{
    return end < side ? 0 : count_before(first, pitch, end - side + 1);
}

uint64_t shoal_diagonal_count_blocks(shoal_diagonal diagonal, uint64_t side)
{
    const shoal_shape *shape = &diagonal.values->shape;
    if (shape->axes < 2 || side == 0) return 0;
    return shoal_min(
        count_within(diagonal.row, side * diagonal.stride, side, shape->lengths[shape->axes - 2]),
        count_within(diagonal.column, side, side, shape->lengths[shape->axes - 1]));
}

static shoal_status check_diagonal(shoal_diagonal diagonal, const char *name, shoal_block_swap swap,
                                   shoal_error *err)
{
    const uint64_t room = shoal_diagonal_count_blocks(diagonal, swap.side);
    if (room >= swap.count) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "%s, of shape %s, holds %" PRIu64 " blocks of side %" PRIu64 " with stride %" PRIu64
                      " from row %" PRIu64 " and column %" PRIu64 ", but %" PRIu64
                      " are to be swapped; see --size",
                      name, shoal_label_shape(&diagonal.values->shape).text, room, swap.side, diagonal.stride,
                      diagonal.row, diagonal.column, swap.count);
}

shoal_status shoal_block_swap_check(shoal_block_swap swap, shoal_error *err)
{
    const shoal_shape *a = &swap.a.values->shape, *b = &swap.b.values->shape;
    bool matches = a->axes >= 2 && a->axes == b->axes && a->type == b->type;
    for (size_t axis = 0; matches && axis + 2 < a->axes; axis++)
        matches = a->lengths[axis] == b->lengths[axis];
    if (!matches)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "A is %s of shape %s, and B is %s of shape %s; they must be matrices, or equal "
                          "stacks of them, of one type",
                          shoal_type(a->type)->name, shoal_label_shape(a).text, shoal_type(b->type)->name,
                          shoal_label_shape(b).text);
    const shoal_status status = check_diagonal(swap.a, "A", swap, err);
    return status ? status : check_diagonal(swap.b, "B", swap, err);
}

/* What a tile needs of B, as a slab of its blocks side by side: some rows of some whole blocks. */
static shoal_slab find_blocks(const swapping *s, shoal_slab tile)
{
    const shoal_diagonal a = s->swap.a;
    const uint64_t side = s->swap.side, pitch = side * a.stride;
    const shoal_range rows = tile.along[s->row_axis], columns = tile.along[s->column_axis];
    const uint64_t end =
        shoal_min(s->swap.count, shoal_min(count_before(a.row, pitch, rows.first + rows.count),
                                           count_before(a.column, side, columns.first + columns.count)));
    const uint64_t first = shoal_min(end, shoal_max(count_within(a.row, pitch, side, rows.first),
                                                    count_within(a.column, side, side, columns.first)));
    const shoal_range first_rows = {a.row + first * pitch, side};
    shoal_range needed = end == first + 1 || pitch == 0 ? shoal_overlap(rows, first_rows) : first_rows;
    needed.first -= first_rows.first;
    tile.along[s->row_axis] = needed;
    tile.along[s->column_axis] = (shoal_range){first * side, (end - first) * side};
    return tile;
}

/* They come one block after another. */
static shoal_status read_blocks(const shoal_slab_source *self, shoal_slab slab, void *values,
                                shoal_error *err)
{
    const swapping *s = self->context;
    const shoal_diagonal b = s->swap.b;
    const shoal_range rows = slab.along[s->row_axis], columns = slab.along[s->column_axis];
    shoal_status status = SHOAL_OK;
    for (uint64_t column = columns.first; !status && column < columns.first + columns.count;
         column += s->swap.side) {
        slab.along[s->row_axis].first = b.row + column * b.stride + rows.first;
        slab.along[s->column_axis] = (shoal_range){b.column + column, s->swap.side};
        status = shoal_source_read(b.values, slab, values, err);
        values = (char *)values + shoal_slab_bytes(&self->shape, slab);
    }
    return status;
}

static void plan(const void *work, shoal_stream_step *step)
{
    shoal_tile_share_plan(work, step);
    step->feeds[BLOCKS] = find_blocks(work, step->output);
}

static shoal_status compute(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                            shoal_buffer *results, shoal_error *err)
{
    const swapping *s = work;
    const shoal_shape *shape = &s->tiles.tiling.shape;
    const shoal_diagonal a = s->swap.a;
    const shoal_range rows = step->output.along[s->row_axis], columns = step->output.along[s->column_axis];
    const shoal_range block_rows = step->feeds[BLOCKS].along[s->row_axis],
                      block_columns = step->feeds[BLOCKS].along[s->column_axis];
    const shoal_block_tile tile = {
        (long)(shoal_slab_values(shape, step->output) / rows.count / columns.count),
        (long)rows.count,
        (long)columns.count,
        (long)s->swap.side,
        (long)(block_columns.count / s->swap.side),
        (long)block_rows.count,
        (long)(a.row + block_columns.first * a.stride + block_rows.first - rows.first),
        (long)(a.column + block_columns.first - columns.first),
        (long)a.stride};
    const shoal_status status =
        shoal_buffer_copy(results, 0, feeds[MATRICES], 0, shoal_slab_bytes(shape, step->output), err);
    if (status) return status;
    return SHOAL_LAUNCH(s->program, "place_blocks", shoal_slab_values(shape, step->feeds[BLOCKS]), err,
                        SHOAL_STRUCT(tile), SHOAL_BUFFER(feeds[BLOCKS]), SHOAL_BUFFER(results));
}

shoal_status shoal_array_take_blocks(shoal_array_run *run, shoal_block_swap swap, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(run->device);
    const shoal_shape *shape = &swap.a.values->shape;
    const uint64_t most = shoal_stream_tile_values(run->device, 6 * (double)shoal_type(shape->type)->bytes,
                                                   shoal_shape_values(shape));
    swapping s = {shoal_tile_share_of(team, shoal_tiling_in_order(shape, most)), swap, shape->axes - 2,
                  shape->axes - 1};
    const shoal_slab_source blocks = {*shape, read_blocks, &s};
    shoal_stream stream = {s.tiles.own.count,
                           {[MATRICES] = {swap.a.values, most}, [BLOCKS] = {&blocks}},
                           most,
                           &s,
                           plan,
                           compute};
    shoal_value_type word;
    shoal_type_find('u', shoal_type(shoal_type(shape->type)->part)->bytes, &word);
    shoal_status status = shoal_array_run_draft(run, shape, err);
    if (!status)
        status = shoal_build_for(run->device, &shoal_source_array_blocks, word, &s.program, err,
                                 "-DPARTS=%zu", shoal_type_parts(shape->type));
    if (status) return status;
    for (shoal_stream_step step = {0}; step.index < stream.steps; step.index++) {
        plan(&s, &step);
        stream.feeds[BLOCKS].most_values =
            shoal_max(stream.feeds[BLOCKS].most_values, shoal_slab_values(shape, step.feeds[BLOCKS]));
    }
    return shoal_team_agree(team, shoal_stream_run(run, &stream, err), err);
}
