/* The one sampler: random numbers, drawn on the device, that are the same for any number of ranks. */
#ifndef SHOAL_SAMPLE_H
#define SHOAL_SAMPLE_H

#include "primitives/packs.h"

/* offset + scale times a standard Gaussian, or times a number that is uniform between 0 and 1. */
typedef struct {
    bool is_gaussian;
    double offset, scale;
} shoal_distribution;

/* No Gaussian sample lies further out than this many sigmas. */
#define SHOAL_SAMPLE_REACH 8.6

typedef struct {
    shoal_value_type type; /* integers are rounded down; the parts of a complex number count as values */
    /* Values take these in turn. All are Gaussian or none is, and a uniform value stays below its end. */
    const shoal_distribution *distributions;
    uint64_t distribution_count;
    uint64_t seed, stream;
} shoal_sampling_wish;

typedef struct {
    shoal_sampling_wish wish;
    unsigned pack;
    shoal_program *program;
    shoal_buffer *table;
} shoal_sampler;

/* Collective. Free it whatever this returns. */
shoal_status shoal_sampler_create(shoal_device *device, shoal_sampling_wish wish, shoal_sampler *sampler,
                                  shoal_error *err);
void shoal_sampler_free(shoal_sampler *sampler);
/* Local, and does not wait. Fills values with a range of the sequence. */
shoal_status shoal_sampler_draw(const shoal_sampler *sampler, shoal_range range, shoal_buffer *values,
                                shoal_error *err);

/* Collective. A short way for doubles. Fills values with this rank's range of the sequence that seed and
 * stream name. */
shoal_status shoal_sample(shoal_device *device, shoal_distribution distribution, uint64_t seed,
                          uint64_t stream, shoal_range range, shoal_buffer *values, shoal_error *err);

#endif
