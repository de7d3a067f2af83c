/* Running sums down the columns of a sweep with one lane. Each column starts from its entry among the ends
 * if it continues, and leaves its last sum there. Without results, that is all. They may replace the values.
 */
/* Checked with: -DVALUE=float -DRESULT=float -DSUM=double -DSTRIP=1 -DEXCLUSIVE=1 */
#include "primitives/sweep.cl"

ALWAYS_INLINE RESULT advance(SUM *sum, VALUE value)
{
    const SUM before = *sum;
    *sum += (SUM)value;
    return (RESULT)(EXCLUSIVE ? before : *sum);
}

ALWAYS_INLINE SUM sweep_column(strip s, SUM sum, global const VALUE *values, global RESULT *results, ulong at)
{
    enum { AT_ONCE = 16 }; /* loads in flight */
    ulong row = 0;
    for (; row + AT_ONCE <= s.rows; row += AT_ONCE, at += AT_ONCE * s.width) {
        VALUE loaded[AT_ONCE];
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++) loaded[i] = values[at + i * s.width];
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++) {
            const RESULT result = advance(&sum, loaded[i]);
            if (results) results[at + i * s.width] = result;
        }
    }
    for (; row < s.rows; row++, at += s.width) {
        const RESULT result = advance(&sum, values[at]);
        if (results) results[at] = result;
    }
    return sum;
}

kernel void scan_columns(shoal_sweep_plan plan, global const VALUE *values, global RESULT *results,
                         global SUM *ends, ulong first_end, int continues)
{
    const strip s = find_strip(plan);
    for (ulong outer = s.outer; outer < s.end_outer; outer++) {
        global SUM *own = ends + first_end + (outer * plan.segments + s.segment) * s.width + s.column;
        ulong at = outer * plan.pitch + s.start;
        if (s.columns == 1) {
            *own = sweep_column(s, continues ? *own : 0, values, results, at);
            continue;
        }
        SUM sums[STRIP];
        for (uint i = 0; i < s.columns; i++) sums[i] = continues ? own[i] : 0;
        for (ulong row = 0; row < s.rows; row++, at += s.width)
            for (uint i = 0; i < s.columns; i++) {
                const RESULT result = advance(&sums[i], values[at + i]);
                if (results) results[at + i] = result;
            }
        for (uint i = 0; i < s.columns; i++) own[i] = sums[i];
    }
}
