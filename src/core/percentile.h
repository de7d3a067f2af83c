/* Order statistics of a few numbers on the host. */
#ifndef SHOAL_PERCENTILE_H
#define SHOAL_PERCENTILE_H

#include <stdlib.h>

static inline int shoal_compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline void shoal_sort_reals(double *values, size_t count)
{
    qsort(values, count, sizeof *values, shoal_compare_reals);
}

/* The nearest of at least one sorted value. */
static inline double shoal_percentile(const double *sorted, size_t count, double percent)
{
    return sorted[(size_t)((double)(count - 1) * percent / 100 + 0.5)];
}

/* Sorts the values, of which there is at least one. */
static inline double shoal_median(double *values, size_t count)
{
    shoal_sort_reals(values, count);
    return shoal_percentile(values, count, 50);
}

#endif
