/* The one scan: running sums along any axis, a buffer at a time, in an order that follows from the whole
 * array's shape and the kind of device. Integers wrap round in the result's type; floats add up as doubles.
 */
#ifndef SHOAL_SCAN_H
#define SHOAL_SCAN_H

#include "primitives/sweep.h"

typedef struct {
    enum {
        SHOAL_SCAN_COLUMNS,  /* a work-item goes all the way along the axis */
        SHOAL_SCAN_SEGMENTS, /* or along a segment, twice: for too few columns to fill a GPU */
        SHOAL_SCAN_ROWS      /* a work-group takes a block of a long last axis */
    } way;
    uint64_t block; /* the bits of the sums are the same wherever the axis is cut at multiples of this */
    unsigned group, pack, rounds;
} shoal_scan_method;

typedef struct {
    shoal_value_type type, result_type;
    bool is_exclusive;
    shoal_scan_method method;
    shoal_axis_view largest; /* the most that a buffer holds */
} shoal_scan_wish;

typedef struct {
    shoal_device *device;
    shoal_scan_wish wish;
    shoal_program *program, *segment_program;
    shoal_buffer *ends; /* the last sum for each outer and inner index, in at most 8 bytes */
    shoal_buffer *scratch;
    uint64_t first_end, first_scratch; /* in words, where those two share a buffer */
} shoal_scanner;

/* Local. */
shoal_scan_method shoal_scan_choose(bool is_gpu, shoal_axis_view whole, shoal_value_type result_type);
/* Collective. Free it whatever this returns. */
shoal_status shoal_scanner_create(shoal_device *device, shoal_scan_wish wish, shoal_scanner *scanner,
                                  shoal_error *err);
void shoal_scanner_free(shoal_scanner *scanner);
/* Local, and does not wait. If it continues, the sums start from the ends. Results of the values' own size
 * may replace them. */
shoal_status shoal_scanner_run(shoal_scanner *scanner, shoal_axis_view view, const shoal_buffer *values,
                               shoal_buffer *results, bool continues, shoal_error *err);

/* A short way for 64-bit counts. Local. The size of a buffer for them and for the scan's notes behind them.
 */
uint64_t shoal_scan_bytes(uint64_t count);
/* Collective, for its program alone. Replaces each value by the sum of those before it. The total follows
 * them in the buffer, and unless total is NULL this waits and returns it. */
shoal_status shoal_scan_exclusive(shoal_device *device, shoal_buffer *values, uint64_t count, uint64_t *total,
                                  shoal_error *err);

#endif
