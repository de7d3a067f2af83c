/* Interpolates at scattered positions in rows of real values, a few stages long. A GPU gathers far faster
 * from local memory than from its cache. */
/* clang-format off */
/* Checked with: -DVALUE=float -DPOSITION=float -DPLACE=float -DSCALES=0 -DNEAREST=0 -DSHARED=1 -DGROUP=256 -DEACH=32 -DSTAGE=8192 */
/* clang-format on */
#include "array/interpolation.cl"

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

/* There are GROUP times EACH positions at least, and STAGE samples. The last of each overlap those before. */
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
