/* How alike a rendering and a photograph are. */
#ifndef SHOAL_LIKENESS_H
#define SHOAL_LIKENESS_H

#include "core/error.h"

#include <stdint.h>

/* A figure is NaN if no pixel counts towards it. PSNRs are in dB, and at most 100. */
typedef struct {
    double psnr; /* over the three colours */
    double ssim; /* the mean of the colours', in windows of 7 by 7, as scikit-image has it by default */
    double
        object_psnr; /* on grey, where the photograph is brighter than 0.19: a dark backdrop does not count */
} shoal_score;

/* Local, and safe in threads. Both have four bytes a pixel, colours first. Pixels count unless the
 * photograph's fourth byte is zero. */
shoal_status shoal_likeness_measure(const uint8_t *rendering, const uint8_t *photograph, int width,
                                    int height, shoal_score *score, shoal_error *err);

#endif
