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

/* A GPU's work-item asks for so many rows before it needs the first, which keeps the memory busy. */
enum { AT_ONCE = STRIP == 1 ? 16 : 1 };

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

ALWAYS_INLINE WEIGHT load_weight(const column_sums *taken, uint column, global const WEIGHT *weights)
{
#if defined(BROADCASTS)
    return weights[taken->weight_offsets[column]];
#elif defined(WEIGHTED_SUM)
    return weights[column];
#else
    return 1;
#endif
}

ALWAYS_INLINE void take(column_sums *taken, uint column, SUM value, SUM weight)
{
#if defined(WEIGHTED_SUM)
    taken->sums[column] = fma(weight, value, taken->sums[column]);
    taken->seconds[column] += weight;
#elif defined(EXTREMES)
    const SUM if_finite = value - value + value; /* else NaN, which is never the greater */
    taken->sums[column] = COMBINE(taken->sums[column], -if_finite);
    taken->seconds[column] = COMBINE(taken->seconds[column], if_finite);
#else
    taken->sums[column] = COMBINE(taken->sums[column], value);
#endif
}

ALWAYS_INLINE void take_row(column_sums *taken, uint columns, global const VALUE *values,
                            global const WEIGHT *weights)
{
    for (uint i = 0; i < columns; i++) take(taken, i, values[i], load_weight(taken, i, weights));
}

/* Loads and uses one column's whole batches of rows, and leaves row after them. Each batch is asked for in
 * the round before, where the compiler cannot put the loads off. */
#define IN_BATCHES(row, rows, load, use)                                                                     \
    _Pragma("unroll 1") for (; AT_ONCE > 1 && (rows) >= AT_ONCE && (row) <= (rows); (row) += AT_ONCE)        \
    {                                                                                                        \
        if ((row) > 0) {                                                                                     \
            _Pragma("unroll") for (uint i = 0; i < AT_ONCE; i++)(use);                                       \
        }                                                                                                    \
        if ((row) + AT_ONCE > (rows)) break;                                                                 \
        _Pragma("unroll") for (uint i = 0; i < AT_ONCE; i++)(load);                                          \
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
        global const VALUE *next = values + plan.first + start;
        global const WEIGHT *next_weight = weights + first_weight;
        VALUE loaded[AT_ONCE] = {0};
        WEIGHT loaded_weights[AT_ONCE] = {0};
        ulong row = 0;
        IN_BATCHES(row, s.rows,
                   (loaded[i] = *next, loaded_weights[i] = load_weight(&taken, 0, next_weight),
                    next += s.width, next_weight += weight_step),
                   take(&taken, 0, loaded[i], loaded_weights[i]))
        for (; row < s.rows; row++, next += s.width, next_weight += weight_step)
            take_row(&taken, s.columns, next, next_weight);
        if (s.ragged) take_row(&taken, s.columns == 1 ? 1 : s.ragged, next, next_weight);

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
        SUM sums[STRIP], loaded[AT_ONCE] = {0};
        for (uint i = 0; i < s.columns; i++) sums[i] = continues ? own[i] : NOTHING;
        ulong row = 0;
        IN_BATCHES(row, s.rows, loaded[i] = first[(row + i) * s.width], *sums = COMBINE(*sums, loaded[i]))
        for (; row < s.rows; row++)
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
