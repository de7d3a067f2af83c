/* The operations of `shoal array`, as docs/arrays.md defines them. All Collective. Each checks its inputs
 * against each other, makes the run's draft and fills it. Axes are within range. */
#ifndef SHOAL_ARRAY_OPERATIONS_H
#define SHOAL_ARRAY_OPERATIONS_H

#include "array/stream.h"
#include "io/sparse_file.h"
#include "primitives/histogram.h"
#include "primitives/sample.h"

/* For all the values at once, in the array's own order. */
#define SHOAL_NO_AXIS SIZE_MAX

/* The weights may be NULL. */
shoal_status shoal_array_mean(shoal_array_run *run, const shoal_slab_source *values,
                              const shoal_slab_source *weights, size_t axis, shoal_error *err);

shoal_status shoal_array_scan(shoal_array_run *run, const shoal_slab_source *values, size_t axis,
                              shoal_value_type result_type, bool is_exclusive, shoal_error *err);

/* Makes no draft. The least and the greatest finite value, or 0 and 1 if there is none. */
shoal_status shoal_array_extremes(shoal_array_run *run, const shoal_slab_source *values,
                                  shoal_interval *range, shoal_error *err);
shoal_status shoal_array_histogram(shoal_array_run *run, const shoal_slab_source *values, size_t axis,
                                   uint64_t bins, shoal_interval range, shoal_error *err);

typedef struct {
    size_t axis;
    bool is_nearest;
    double start, step; /* where the samples lie */
    double off_grid;
} shoal_interpolation;

shoal_status shoal_array_interpolate(shoal_array_run *run, const shoal_slab_source *values,
                                     const shoal_slab_source *positions, shoal_interpolation wish,
                                     shoal_error *err);

/* alpha A B + beta C. The factors have a real and an imaginary part, and C may be NULL if beta is 0. */
typedef struct {
    shoal_sparse_file *a; /* open, and not yet loaded */
    const shoal_slab_source *b, *c;
    double alpha[2], beta[2];
} shoal_product;

shoal_status shoal_array_multiply(shoal_array_run *run, shoal_product product, shoal_error *err);

/* Block k begins k times the side along the last axis from the first, and stride times as far along the one
 * before. */
typedef struct {
    const shoal_slab_source *values;
    uint64_t row, column, stride;
} shoal_diagonal;

typedef struct {
    shoal_diagonal a, b;
    uint64_t side, count;
} shoal_block_swap;

/* Local. How many whole blocks lie within the matrices of one. */
uint64_t shoal_diagonal_count_blocks(shoal_diagonal diagonal, uint64_t side);
/* Local. */
shoal_status shoal_block_swap_check(shoal_block_swap swap, shoal_error *err);
/* Half of a swap that has been checked: the result is A with the blocks of B. */
shoal_status shoal_array_take_blocks(shoal_array_run *run, shoal_block_swap swap, shoal_error *err);

shoal_status shoal_array_random(shoal_array_run *run, const shoal_shape *shape, shoal_sampling_wish wish,
                                shoal_error *err);

#endif
