/* What the options and operands of shoal image ask for. */
#ifndef SHOAL_IMAGE_OPTIONS_H
#define SHOAL_IMAGE_OPTIONS_H

#include "commands/command.h"
#include "image/steps.h"

typedef struct {
    const char *border, *range, *type, *format;
    bool expands, keeps_all, compresses;
    uint64_t arc, edge, most_corners, quality, tiff_tile, tile_rows;
    double corner_ratio;
} shoal_image_settings;

/* Local. Free the steps whatever this returns. */
shoal_status shoal_image_options_resolve(const shoal_call *call, shoal_image_steps *steps, shoal_error *err);

#endif
