/* Interpolates values of PARTS parts along any axis, straight from global memory. */
/* clang-format off */
/* Checked with: -DVALUE=float -DPOSITION=float -DPLACE=float -DSCALES=0 -DNEAREST=0 -DSHARED=1 -DGROUP=256 -DEACH=8 -DPARTS=1 -DLAST_AXIS=0 -DINDEX=int */
/* clang-format on */
#include "array/interpolation.cl"

/* A place's samples, counted from the first of their line that is at hand. They can always be loaded. */
typedef struct {
    PLACE place, fraction;
    ulong lower, upper;
    bool is_on, is_here; /* otherwise it needs other samples, and its result is left as it is */
} spot;

ALWAYS_INLINE spot find_spot(shoal_interpolation_tile tile, POSITION position)
{
    spot s = {find_place(tile, position)};
    s.is_on = is_on_grid(tile, s.place);
    const INDEX below = s.is_on ? (INDEX)s.place : 0, sample = below - (INDEX)tile.first_sample;
    const INDEX owned = (INDEX)(tile.samples - (tile.first_sample + tile.samples < tile.length));
    const bool loads = s.is_on && sample >= 0 && sample < owned;
    s.is_here = loads || !s.is_on;
    s.fraction = s.place - (PLACE)below;
    s.lower = loads ? sample * tile.inner * PARTS : 0;
    s.upper = s.lower + (loads && s.fraction > 0 ? tile.inner * PARTS : 0);
    return s;
}

ALWAYS_INLINE VALUE evaluate(shoal_interpolation_tile tile, spot s, VALUE lower, VALUE upper, uint part)
{
    const VALUE blended = blend(lower, upper, s.fraction), off_grid = value_off_grid(tile, s.place, part);
    return s.is_on ? blended : off_grid;
}

/* A work-item takes EACH results, GROUP apart. A GPU's asks for all their samples before it needs the first,
 * and a CPU's takes those together that share a position. */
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
#define LINE (values + (outer * tile.samples * inner + i) * PARTS)
#define MOVE_ON()                                                                                            \
    (at += GROUP, i = LAST_AXIS ? 0 : i + inner_step, j += across_step + (i >= inner),                       \
     outer += outer_step + (j >= across), i -= i >= inner ? inner : 0, j -= j >= across ? across : 0)

    const bool batches = (GROUP > 1) & (PARTS == 1), joins_lines = (GROUP == 1) & SHARED & !LAST_AXIS;
    if (batches && tile.samples == tile.length && end - first == GROUP * EACH) {
        enum { AT_ONCE = GROUP > 1 ? EACH : 1 };
        global VALUE *own = results + at;
        global const VALUE *lines[AT_ONCE];
        POSITION loaded[AT_ONCE];
        spot spots[AT_ONCE];
        VALUE lower[AT_ONCE], upper[AT_ONCE];
#pragma unroll
        for (uint k = 0; k < AT_ONCE; k++, MOVE_ON()) {
            loaded[k] = positions[SHARED ? j : at];
            lines[k] = LINE;
        }
#pragma unroll
        for (uint k = 0; k < AT_ONCE; k++) {
            spots[k] = find_spot(tile, loaded[k]);
            lower[k] = lines[k][spots[k].lower];
            upper[k] = lines[k][spots[k].upper];
        }
#pragma unroll
        for (ulong k = 0; k < AT_ONCE; k++) own[k * GROUP] = evaluate(tile, spots[k], lower[k], upper[k], 0);
    }
    for (; at < end; MOVE_ON()) {
        const uint more = joins_lines ? min(inner - i, end - at) - 1 : 0;
        const spot s = find_spot(tile, positions[SHARED ? j : at]);
        for (ulong k = 0; k < (1UL + more) * PARTS && s.is_here; k++)
            results[(ulong)at * PARTS + k] =
                evaluate(tile, s, LINE[s.lower + k], LINE[s.upper + k], k % PARTS);
        at += more;
        i += more;
    }
}
