/* FAST corners in the tiles of a grey image. */
#ifndef SHOAL_CORNER_FINDER_H
#define SHOAL_CORNER_FINDER_H

#include "image/band.h"

/* If every pixel is a corner. */
enum { SHOAL_CORNER_BYTES_A_PIXEL = sizeof(float) + sizeof(shoal_corner) + 1 };

typedef struct {
    shoal_device *device;
    shoal_program *program;
    shoal_block_size block;
    shoal_corner_rule rule;
    shoal_buffer *bits, *scores, *places, *list;
    uint64_t room; /* in the list */
} shoal_corner_finder;

/* Collective. Close it whatever this returns. */
shoal_status shoal_corner_finder_open(shoal_device *device, const shoal_picture *shape, uint64_t most_rows,
                                      shoal_corner_rule rule, shoal_corner_finder *finder, shoal_error *err);
void shoal_corner_finder_close(shoal_corner_finder *finder);
/* Local. The corners in those rows, in the order of the pixels, are the finder's until its next run. */
shoal_status shoal_corner_finder_run(shoal_corner_finder *finder, shoal_band from, shoal_range rows,
                                     const shoal_corner **found, uint64_t *count, shoal_error *err);

#endif
