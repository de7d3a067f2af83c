/* Nearest or linear interpolation along an axis, of values with PARTS parts. Places are worked out in PLACE.
 */
/* clang-format off */
/* Checked with: -DVALUE=float -DPARTS=1 -DPOSITION=float -DPLACE=float -DSCALES=0 -DNEAREST=0 -DSHARED=1 -DLAST_AXIS=1 -DGROUP=256 -DEACH=32 -DSTAGE=8192 */
/* clang-format on */
#include "array/arguments.h"
#include "primitives/packs.cl"

ALWAYS_INLINE PLACE find_place(shoal_interpolation_tile tile, POSITION position)
{
    return SCALES ? (PLACE)((position - tile.start) / tile.step) : (PLACE)position;
}

ALWAYS_INLINE bool is_on_grid(shoal_interpolation_tile tile, PLACE place)
{
    return place >= 0 && place <= (PLACE)tile.length - 1;
}

ALWAYS_INLINE VALUE value_off_grid(shoal_interpolation_tile tile, PLACE place, uint part)
{
    return place != place ? NAN : part == 0 ? (VALUE)tile.off_grid : 0;
}

/* Right on a sample, its neighbour does not count, even if that is NaN. */
ALWAYS_INLINE VALUE blend(VALUE below, VALUE above, PLACE fraction)
{
    if (NEAREST) return fraction < 0.5F ? below : above;
    return fraction == 0 ? below : fma((VALUE)fraction, above, (VALUE)(1 - fraction) * below);
}

#if STAGE == 0
/* So many neighbouring lines, at one position. If it needs other samples, they are left as they are. */
ALWAYS_INLINE void interpolate_lines(shoal_interpolation_tile tile, POSITION position,
                                     global const VALUE *restrict lines, uint count,
                                     global VALUE *restrict results)
{
    const PLACE place = find_place(tile, position);
    if (!is_on_grid(tile, place)) {
        for (uint i = 0; i < count * PARTS; i++) results[i] = value_off_grid(tile, place, i % PARTS);
        return;
    }
    const long below = (long)place;
    const PLACE fraction = place - (PLACE)below;
    const ulong sample = below - tile.first_sample, pitch = tile.inner * PARTS;
    if (sample >= tile.samples - (tile.first_sample + tile.samples < tile.length)) return;
    global const VALUE *lower = lines + sample * pitch, *upper = lower + (fraction > 0 ? pitch : 0);
    for (uint i = 0; i < count * PARTS; i++) results[i] = blend(lower[i], upper[i], fraction);
}

/* A work-item takes EACH results, GROUP apart. A CPU's takes those that share a position together. */
kernel void interpolate(shoal_interpolation_tile tile, global const VALUE *restrict values,
                        global const POSITION *restrict positions, global VALUE *restrict results)
{
    if (LAST_AXIS) tile.inner = 1;
    const uint inner = (uint)tile.inner, across = (uint)tile.positions,
               first = (uint)get_group_id(0) * GROUP * EACH;
    const uint end = min(first + GROUP * EACH, (uint)tile.outer * across * inner);
    const uint inner_step = GROUP % inner, across_step = GROUP / inner % across,
               outer_step = GROUP / inner / across;
    uint at = first + (uint)get_local_id(0), i = at % inner, j = at / inner % across,
         outer = at / inner / across;
#pragma unroll 4
    for (; at < end; at += GROUP) {
        const uint more = GROUP == 1 && SHARED && !LAST_AXIS ? min(inner - i, end - at) - 1 : 0;
        interpolate_lines(tile, positions[SHARED ? j : at],
                          values + (outer * tile.samples * inner + i) * PARTS, 1 + more,
                          results + (ulong)at * PARTS);
        at += more;
        i = LAST_AXIS ? 0 : i + more + inner_step;
        j += across_step + (i >= inner);
        outer += outer_step + (j >= across);
        i -= i >= inner ? inner : 0;
        j -= j >= across ? across : 0;
    }
}
#else
/* For a few stages' length of real values along the last axis. A GPU gathers far faster from local memory
 * than from its cache, so a group copies in each stage of the row that its positions need. */
kernel void interpolate(shoal_interpolation_tile tile, global const VALUE *restrict values,
                        global const POSITION *restrict positions, global VALUE *restrict results)
{
    local VALUE stage[STAGE + 1];
    local uint needed;
    const uint id = (uint)get_local_id(0), length = (uint)tile.length, across = (uint)tile.positions;
    const uint groups_a_row = (across + GROUP * EACH - 1) / (GROUP * EACH),
               row = (uint)get_group_id(0) / groups_a_row;
    const uint first = (uint)get_group_id(0) % groups_a_row * GROUP * EACH + id;
    if (id == 0) needed = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Each holds a place while its bit is pending, and then the result. */
    PLACE held[EACH];
    uint pending = 0, stages = 0;
    positions += (SHARED ? 0 : row * across) + first;
#pragma unroll
    for (uint k = 0; k < EACH; k++)
        held[k] = first + k * GROUP < across ? find_place(tile, positions[k * GROUP]) : -1;
#pragma unroll
    for (uint k = 0; k < EACH; k++) {
        const bool is_on = is_on_grid(tile, held[k]);
        pending |= (uint)is_on << k;
        stages |= is_on ? 1U << (uint)held[k] / STAGE : 0;
        if (!is_on) held[k] = value_off_grid(tile, held[k], 0);
    }
    if (stages & ~needed) atomic_or(&needed, stages);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint start = 0, left = needed; left; start += STAGE, left >>= 1) {
        if (!(left & 1)) continue;
        global const VALUE *source = values + (ulong)row * length + start;
        const uint count = min(length - start, (uint)STAGE + 1);
#pragma unroll 16
        for (uint i = id; i < STAGE + id; i += GROUP) stage[i] = source[min(i, count - 1)];
        if (id == 0) stage[STAGE] = source[count - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint k = 0; k < EACH; k++) {
            if (!(pending >> k & 1) || held[k] >= (PLACE)(start + STAGE)) continue;
            const uint below = (uint)held[k];
            held[k] = blend(stage[below - start], stage[below - start + 1], held[k] - (PLACE)below);
            pending &= ~(1U << k);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    results += row * across + first;
#pragma unroll
    for (uint k = 0; k < EACH; k++)
        if (first + k * GROUP < across) results[k * GROUP] = (VALUE)held[k];
}
#endif
