/* Some rows of an image on the device, and how the kernels that work on them are built. */
#ifndef SHOAL_IMAGE_BAND_H
#define SHOAL_IMAGE_BAND_H

#include "device/program.h"
#include "image/plan.h"

typedef struct {
    shoal_buffer *samples;
    const shoal_picture *shape;
    shoal_range rows;
} shoal_band;

shoal_window shoal_band_window(shoal_band band);
/* Which samples of the buffer some of its rows are. */
shoal_range shoal_band_samples(shoal_band band, shoal_range rows);

/* The defines of kernels/image/block.cl. */
typedef struct {
    unsigned group, span, kept, depth;
} shoal_block_size;

unsigned shoal_image_lanes(const shoal_device *device);
/* The work-items that give so many rows of so many samples. */
uint64_t shoal_block_count_items(shoal_block_size block, uint64_t samples, uint64_t rows);

/* Collective. Builds a source that turns one image's samples into another's, with the further defines. */
__attribute__((format(printf, 8, 9))) shoal_status
shoal_image_build(shoal_device *device, const shoal_source *source, const shoal_picture *from,
                  shoal_sample_type to, shoal_block_size block, shoal_program **out, shoal_error *err,
                  const char *defines, ...);

#endif
