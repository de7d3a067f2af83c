/* Exclusive sums of 64-bit counts on one device. */
#ifndef SHOAL_SCAN_H
#define SHOAL_SCAN_H

#include "device/buffer.h"

/* How many values in a row one work-item takes, here and in what is built on the scan. */
#define SHOAL_STRETCH 32
#define SHOAL_STRETCH_DEFINE "-DSTRETCH=32"

/* Local. The size of a buffer for count values and the partial sums that the scan keeps behind them. */
uint64_t shoal_scan_bytes(uint64_t count);
/* Collective, for its program alone. Replaces each value by the sum of those before it. */
shoal_status shoal_scan_exclusive(shoal_device *device, shoal_buffer *values, uint64_t count, uint64_t *total,
                                  shoal_error *err);

#endif
