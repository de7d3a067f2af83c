/* Reductions on one device whose result does not depend on the order of the values. */
#ifndef SHOAL_REDUCE_H
#define SHOAL_REDUCE_H

#include "device/buffer.h"

typedef enum { SHOAL_SUM_OF_INTEGERS, SHOAL_LARGEST_OF_DOUBLES } shoal_reduction;

/* Collective, for its program alone. Reduces each row of count 8-byte values, which it overwrites, to one of
 * results. Sums wrap round at 2^64. */
shoal_status shoal_reduce(shoal_device *device, shoal_reduction reduction, shoal_buffer *values,
                          uint64_t rows, uint64_t count, shoal_buffer *results, shoal_error *err);

#endif
