/* Filters as the kernel takes them. All Local. */
#ifndef SHOAL_FILTER_H
#define SHOAL_FILTER_H

#include "io/filter_file.h"

#include <stdbool.h>

/* The weights are flipped. Each layer has them column by column or, if separable, one column and then one
 * row. */
typedef struct {
    uint64_t layers, rows, columns;
    bool is_separable;
    bool keeps_range; /* no result lies beyond the type's own range, rounding aside */
    float *weights;
} shoal_filter;

/* The caller frees the weights whatever these return. */
shoal_status shoal_filter_from_bank(const shoal_filter_bank *bank, bool may_separate, shoal_filter *filter,
                                    shoal_error *err);
shoal_status shoal_filter_gaussian(double sigma, shoal_filter *filter, shoal_error *err);
uint64_t shoal_filter_count_weights(const shoal_filter *filter);

#endif
