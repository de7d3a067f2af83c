/* The one reduction: along any axis, a buffer at a time, by a tree that follows from the whole array's shape.
 */
#ifndef SHOAL_REDUCE_H
#define SHOAL_REDUCE_H

#include "primitives/sweep.h"

typedef enum {
    SHOAL_SUM_OF_INTEGERS, /* in 64 bits, wrapping round; all others are in doubles */
    SHOAL_LARGEST_OF_DOUBLES,
    SHOAL_SUM,
    SHOAL_WEIGHTED_SUM, /* with a second plane of totals: the sums of the weights */
    SHOAL_EXTREMES      /* of the finite values: minus the least, and in a second plane the greatest */
} shoal_reduction;

typedef struct {
    shoal_reduction reduction;
    shoal_value_type type;
    shoal_axis_view whole, largest; /* the array, and the most of it that a buffer holds */
    shoal_value_type weight_type;
    bool broadcasts; /* else the weights lie as the values do */
} shoal_reduction_wish;

typedef struct {
    shoal_device *device;
    shoal_program *program;
    uint64_t lanes, planes;
    shoal_buffer *lane_sums, *block_sums;
    shoal_buffer *totals; /* 8 bytes each, by plane, outer index and inner index */
} shoal_reducer;

typedef struct {
    shoal_axis_view view;
    const shoal_buffer *values;
    uint64_t first; /* among the values */
    const shoal_buffer *weights;
    shoal_broadcast broadcast;
} shoal_reduction_part;

/* Local. The bits of a total are the same wherever the axis is cut, if that is at multiples of this. */
uint64_t shoal_reduction_block(shoal_axis_view whole);
/* Collective. Free it whatever this returns. */
shoal_status shoal_reducer_create(shoal_device *device, shoal_reduction_wish wish, shoal_reducer *reducer,
                                  shoal_error *err);
void shoal_reducer_free(shoal_reducer *reducer);
/* Local, and does not wait. The totals become the part's, or if it continues those of the axis so far. */
shoal_status shoal_reducer_add(shoal_reducer *reducer, const shoal_reduction_part *part, bool continues,
                               shoal_error *err);
/* Its two halves. The first is nearly all of the work, and does not need the totals so far. */
shoal_status shoal_reducer_prepare(shoal_reducer *reducer, const shoal_reduction_part *part,
                                   shoal_error *err);
shoal_status shoal_reducer_join(shoal_reducer *reducer, shoal_axis_view view, bool continues,
                                shoal_error *err);
/* Local, and does not wait. Means, of shoal_type_inexact: the totals over their weights, or else over the
 * view's length. NaN where that is 0. */
shoal_status shoal_reducer_divide(shoal_reducer *reducer, shoal_axis_view view, shoal_buffer *means,
                                  shoal_error *err);

/* Collective, for its program alone. A short way for the first two reductions, whose order does not matter.
 * Reduces each row of count 8-byte values, which it overwrites, to one of results. */
shoal_status shoal_reduce(shoal_device *device, shoal_reduction reduction, shoal_buffer *values,
                          uint64_t rows, uint64_t count, shoal_buffer *results, shoal_error *err);

#endif
