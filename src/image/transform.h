/* The stages that make one image from another. */
#ifndef SHOAL_IMAGE_TRANSFORM_H
#define SHOAL_IMAGE_TRANSFORM_H

#include "image/spectra.h"

typedef struct {
    const shoal_stage *stage;
    shoal_program *program;
    shoal_buffer *constants; /* a filter's weights, or an equalization's table */
    shoal_spectra spectra;   /* of a large filter */
    shoal_block_size block;
    unsigned lanes;
    float line[2], last_bin; /* of an equalization */
} shoal_transform;

/* Counts channel after channel, in bins from low to high. */
typedef struct {
    const uint64_t *counts;
    uint64_t bins;
    double low, high;
} shoal_census;

/* Collective. Only an equalization uses the census, which is that of its input. Close the transform whatever
 * this returns. */
shoal_status shoal_transform_open(shoal_device *device, const shoal_stage *stage, const shoal_picture *from,
                                  uint64_t tile_rows, shoal_census census, shoal_transform *transform,
                                  shoal_error *err);
void shoal_transform_close(shoal_transform *transform);
/* Local, and does not wait. */
shoal_status shoal_transform_run(const shoal_transform *transform, shoal_band from, shoal_band to,
                                 shoal_error *err);

#endif
