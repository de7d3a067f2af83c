/* Nearest or linear interpolation along an axis, of values with PARTS parts. Places are worked out in PLACE.
 */
/* clang-format off */
/* Checked with: -DVALUE=float -DPARTS=1 -DPOSITION=float -DPLACE=float -DSCALES=0 -DNEAREST=0 -DSHARED=1 -DLAST_AXIS=1 -DGROUP=256 -DEACH=32 -DSTAGE=8192 -DINDEX=int */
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

    if (GROUP > 1 && PARTS == 1 && tile.samples == tile.length && end - first == GROUP * EACH) {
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
        const uint more = GROUP == 1 && SHARED && !LAST_AXIS ? min(inner - i, end - at) - 1 : 0;
        const spot s = find_spot(tile, positions[SHARED ? j : at]);
        for (ulong k = 0; k < (1UL + more) * PARTS && s.is_here; k++)
            results[(ulong)at * PARTS + k] =
                evaluate(tile, s, LINE[s.lower + k], LINE[s.upper + k], k % PARTS);
        at += more;
        i += more;
    }
}
#else
/* Copies STAGE samples, and the next if there is one. */
ALWAYS_INLINE void fill_stage(local VALUE *stage, global const VALUE *samples, bool has_next)
{
    const uint id = (uint)get_local_id(0);
    const VALUE next = samples[STAGE - !has_next];
#pragma unroll
    for (ulong k = 0; k < STAGE / GROUP; k++) (stage + id)[k * GROUP] = (samples + id)[k * GROUP];
    if (id == 0) stage[STAGE] = next;
}

ALWAYS_INLINE VALUE evaluate(local const VALUE *stage, PLACE place)
{
    const int below = (int)place;
    return blend(stage[below], stage[below + 1], place - (PLACE)below);
}

/* For scattered positions in rows of real values, a few stages long. A GPU gathers far faster from local
 * memory than from its cache. There are GROUP times EACH positions at least: the last group's overlap those
 * before. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
interpolate(shoal_interpolation_tile tile, global const VALUE *restrict values,
            global const POSITION *restrict positions, global VALUE *restrict results)
{
    local VALUE stage[STAGE + 2];
    const uint length = (uint)tile.length, across = (uint)tile.positions;
    const uint groups_a_row = (across + GROUP * EACH - 1) / (GROUP * EACH),
               row = (uint)get_group_id(0) / groups_a_row;
    const uint first = min((uint)get_group_id(0) % groups_a_row * GROUP * EACH, across - GROUP * EACH) +
                       (uint)get_local_id(0);
    positions += (SHARED ? 0 : (ulong)row * across) + first;
    results += (ulong)row * across + first;

    /* Each holds a place until its bit is set, and then the result. */
    PLACE held[EACH];
    uint done = 0;
#pragma unroll
    for (ulong k = 0; k < EACH; k++) held[k] = find_place(tile, positions[k * GROUP]);
    for (uint covered = 0; covered < length; covered += STAGE) {
        const uint start = min(covered, length - STAGE);
        const PLACE low = (PLACE)start, high = (PLACE)min(start + STAGE, length - 1);
        if (covered > 0) barrier(CLK_LOCAL_MEM_FENCE);
        fill_stage(stage, values + (ulong)row * length + start, start + STAGE < length);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint k = 0; k < EACH; k++) {
            const bool is_here = (held[k] >= low) & (held[k] <= high) & !(done & 1U << k);
            const VALUE value = evaluate(stage, is_here ? held[k] - low : 0);
            held[k] = is_here ? value : held[k];
            done |= is_here ? 1U << k : 0;
        }
    }
#pragma unroll
    for (ulong k = 0; k < EACH; k++)
        results[k * GROUP] = done & 1U << k ? (VALUE)held[k] : value_off_grid(tile, held[k], 0);
}
#endif
