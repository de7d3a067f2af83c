/* The one sampler: random doubles, drawn on the device, that are the same for any number of ranks. */
#ifndef SHOAL_SAMPLE_H
#define SHOAL_SAMPLE_H

#include "core/numbers.h"
#include "device/buffer.h"

/* offset + scale times a standard Gaussian, or times a number that is uniform between 0 and 1. */
typedef struct {
    bool is_gaussian;
    double offset, scale;
} shoal_distribution;

/* No Gaussian sample lies further out than this many sigmas. */
#define SHOAL_SAMPLE_REACH 8.6

/* Collective. Fills values with this rank's range of the sequence that seed and stream name. */
shoal_status shoal_sample(shoal_device *device, shoal_distribution distribution, uint64_t seed,
                          uint64_t stream, shoal_range range, shoal_buffer *values, shoal_error *err);

#endif
