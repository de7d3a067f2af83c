/* One round of a reduction: each column of a sweep becomes one SUM. A reduction that keeps two numbers
 * leaves them in two planes, which later rounds treat as twice as many outer indices. */
/* Checked with: -DVALUE=int -DSUM=double -DWEIGHT=int -DMEAN=float -DSTRIP=1 -DWEIGHTED_SUM -DBROADCASTS */
#include "primitives/sweep.cl"

#if defined(LARGEST) || defined(EXTREMES)
#define NOTHING (-INFINITY)
#define COMBINE(sum, value) ((value) > (sum) ? (value) : (sum))
#else
#define NOTHING 0
#define COMBINE(sum, value) ((sum) + (value))
#endif

#if STRIP == 1
#define KEEP_LOADS_IN_FLIGHT _Pragma("unroll 16")
#else
#define KEEP_LOADS_IN_FLIGHT
#endif

typedef struct {
    SUM sums[STRIP], seconds[STRIP];
    ulong weight_offsets[STRIP];
} column_sums;

ALWAYS_INLINE ulong find_weight(shoal_broadcast broadcast, ulong index)
{
    ulong offset = 0;
#pragma unroll
    for (uint axis = 0; axis < SHOAL_MOST_BROADCAST_AXES; axis++) {
        if (axis + 1 >= broadcast.axes) return offset + index * broadcast.strides[axis];
        offset += index % broadcast.lengths[axis] * broadcast.strides[axis];
        index /= broadcast.lengths[axis];
    }
    return offset;
}

ALWAYS_INLINE void take_row(column_sums *restrict taken, uint columns, global const VALUE *restrict values,
                            global const WEIGHT *restrict weights)
{
    for (uint i = 0; i < columns; i++) {
        const SUM value = values[i];
#if defined(WEIGHTED_SUM)
#ifdef BROADCASTS
        const SUM weight = weights[taken->weight_offsets[i]];
#else
        const SUM weight = weights[i];
#endif
        taken->sums[i] = fma(weight, value, taken->sums[i]);
        taken->seconds[i] += weight;
#elif defined(EXTREMES)
        const SUM if_finite = value - value + value; /* else NaN, which is never the greater */
        taken->sums[i] = COMBINE(taken->sums[i], -if_finite);
        taken->seconds[i] = COMBINE(taken->seconds[i], if_finite);
#else
        taken->sums[i] = COMBINE(taken->sums[i], value);
#endif
    }
}

ALWAYS_INLINE void fold_strip(shoal_sweep_plan plan, strip s, global const VALUE *values,
                              global const WEIGHT *weights, shoal_broadcast broadcast, global SUM *results)
{
    for (ulong outer = s.outer; outer < s.end_outer; outer++) {
        const ulong start = outer * plan.pitch + s.start;
        column_sums taken;
        for (uint i = 0; i < s.columns; i++) taken.sums[i] = taken.seconds[i] = NOTHING;
#ifdef BROADCASTS
        const ulong first_weight = 0, weight_step = plan.lanes * broadcast.along_stride;
        for (uint i = 0; i < s.columns; i++) taken.weight_offsets[i] = find_weight(broadcast, start + i);
#else
        const ulong first_weight = start, weight_step = s.width;
#endif
        global const VALUE *first = values + plan.first + start;
        KEEP_LOADS_IN_FLIGHT
        for (ulong row = 0; row < s.rows; row++)
            take_row(&taken, s.columns, first + row * s.width, weights + first_weight + row * weight_step);
        if (s.ragged)
            take_row(&taken, s.columns == 1 ? 1 : s.ragged, first + s.rows * s.width,
                     weights + first_weight + s.rows * weight_step);

        global SUM *own = results + (outer * plan.segments + s.segment) * s.width + s.column;
        for (uint i = 0; i < s.columns; i++) own[i] = taken.sums[i];
#if defined(WEIGHTED_SUM) || defined(EXTREMES)
        for (uint i = 0; i < s.columns; i++)
            own[plan.view.outer * plan.segments * s.width + i] = taken.seconds[i];
#endif
    }
}

kernel void fold_values(shoal_sweep_plan plan, global const VALUE *values, global const WEIGHT *weights,
                        shoal_broadcast broadcast, global SUM *results)
{
    const strip s = find_strip(plan);
    if (s.columns == 1)
        fold_strip(plan, as_one_column(s), values, weights, broadcast, results);
    else
        fold_strip(plan, s, values, weights, broadcast, results);
}

ALWAYS_INLINE void fold_strip_of_sums(shoal_sweep_plan plan, strip s, global const SUM *values,
                                      global SUM *results, ulong result_pitch, bool continues)
{
    for (ulong outer = s.outer; outer < s.end_outer; outer++) {
        global const SUM *first = values + outer * plan.pitch + s.start;
        global SUM *own = results + outer * result_pitch + s.segment * s.width + s.column;
        SUM sums[STRIP];
        for (uint i = 0; i < s.columns; i++) sums[i] = continues ? own[i] : NOTHING;
        KEEP_LOADS_IN_FLIGHT
        for (ulong row = 0; row < s.rows; row++)
            for (uint i = 0; i < s.columns; i++) sums[i] = COMBINE(sums[i], first[row * s.width + i]);
        for (uint i = 0; i < s.columns; i++)
            own[i] = i < s.ragged ? COMBINE(sums[i], first[s.rows * s.width + i]) : sums[i];
    }
}

/* If it continues, the results so far come before the first row. */
kernel void fold_sums(shoal_sweep_plan plan, global const SUM *values, global SUM *results,
                      ulong result_pitch, int continues)
{
    const strip s = find_strip(plan);
    if (s.columns == 1)
        fold_strip_of_sums(plan, as_one_column(s), values, results, result_pitch, continues);
    else
        fold_strip_of_sums(plan, s, values, results, result_pitch, continues);
}

kernel void divide(global const SUM *totals, ulong count, SUM length, global MEAN *means)
{
    const ulong i = get_global_id(0);
    if (i >= count) return;
#ifdef WEIGHTED_SUM
    length = totals[count + i];
#endif
    means[i] = length != 0 ? (MEAN)(totals[i] / length) : NAN;
}
