/* The one histogram, of real values of any type, taken a buffer at a time.
 *
 * A value v from low to high, both included, goes to bin min(bins - 1, trunc((v - low) / (high - low) *
 * bins)), worked out in float32. Others, and NaN, are not counted. If low equals high, that value goes to bin
 * 0. For types that float32 cannot hold, the same is done in float64 where float32 could not tell the bins
 * apart. */
#ifndef SHOAL_HISTOGRAM_H
#define SHOAL_HISTOGRAM_H

#include "primitives/reduce.h"

enum { SHOAL_MOST_BINS = 1 << 24 };

typedef struct {
    double low, high;
} shoal_interval;

typedef struct {
    shoal_value_type type;
    uint64_t channels, bins;      /* the channels are interleaved, and each has its own bins */
    const shoal_interval *ranges; /* finite, one for each channel; needed only while it is created */
} shoal_binning;

typedef struct {
    shoal_binning binning;
    size_t group, pack;
    uint64_t groups, copies;
    shoal_program *program;
    shoal_buffer *rule, *counts;
} shoal_histogram;

/* Local. The ranges of so many channels, from a reducer of SHOAL_EXTREMES that has taken a part or more. One
 * with no finite value runs from infinity down to minus infinity. */
shoal_status shoal_extremes_read(const shoal_reducer *reducer, uint64_t channels, shoal_interval *ranges,
                                 shoal_error *err);

/* Collective. Free it whatever this returns. */
shoal_status shoal_histogram_create(shoal_device *device, shoal_binning binning, shoal_histogram *histogram,
                                    shoal_error *err);
void shoal_histogram_free(shoal_histogram *histogram);
/* Local, and does not wait. The range counts values, not bytes, and holds every channel equally often, from
 * channel 0. */
shoal_status shoal_histogram_add(shoal_histogram *histogram, const shoal_buffer *values, shoal_range range,
                                 shoal_error *err);
/* Local, and does not wait. For one channel: adds each line along an axis to its own 64-bit counts, which lie
 * by outer index, bin and inner index. */
shoal_status shoal_histogram_add_lines(const shoal_histogram *histogram, const shoal_buffer *values,
                                       shoal_axis_view view, shoal_buffer *counts, shoal_error *err);
/* Local. This rank's counts so far, channel after channel. shoal_team_sum_each joins the ranks'. */
shoal_status shoal_histogram_read(const shoal_histogram *histogram, uint64_t *counts, shoal_error *err);

#endif
