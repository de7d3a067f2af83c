/* Work-items that go down the columns of a shoal_sweep_plan, STRIP columns each: one on a GPU, where
 * neighbours take the next, and on a CPU enough to stream through memory. */
#ifndef SHOAL_SWEEP_CL
#define SHOAL_SWEEP_CL

#include "primitives/arguments.h"
#include "primitives/packs.cl"

typedef struct {
    ulong outer, end_outer, segment, column;
    ulong start, width;   /* of the strip within an outer index, and of a row */
    ulong rows;           /* that the whole strip has */
    uint columns, ragged; /* in the strip, and in the row after those */
} strip;

ALWAYS_INLINE strip find_strip(shoal_sweep_plan plan)
{
    const ulong band = get_global_id(0) / plan.strips, outer = band / plan.segments * plan.outers_an_item;
    strip s = {outer, min(plan.view.outer, outer + plan.outers_an_item), band % plan.segments,
               get_global_id(0) % plan.strips * STRIP};
    const ulong length = plan.lanes * plan.depth, before = s.segment * length;
    const ulong held = min(length, plan.view.along - before), over = held % plan.lanes * plan.view.inner;
    s.start = before * plan.view.inner + s.column;
    s.width = plan.lanes * plan.view.inner;
    s.rows = held / plan.lanes;
    s.columns = STRIP == 1 ? 1 : (uint)min((ulong)STRIP, s.width - s.column);
    s.ragged = (uint)min((ulong)s.columns, sub_sat(over, s.column));
    return s;
}

/* Tells the compiler what the caller has checked, so that loops over columns go and sums stay in registers.
 */
ALWAYS_INLINE strip as_one_column(strip s)
{
    s.columns = 1;

    return s;
}

#endif
