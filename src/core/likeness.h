/* How alike a rendering and a photograph are. */
#ifndef SHOAL_LIKENESS_H
#define SHOAL_LIKENESS_H

#include "core/error.h"

typedef struct {
    double psnr; /* in dB, over the three colours; at most 100 */
    double ssim; /* the mean of the three colours', in windows of 7 by 7, as scikit-image has it by default */
} shoal_likeness;

/* Local, and safe in threads. Both pictures have four floats a pixel: colours from 0 to 1, and then one that
 * is ignored in the rendering and is zero for those pixels of the photograph that do not count. A figure is
 * NaN if nothing counts towards it. */
shoal_status shoal_likeness_measure(const float *rendering, const float *photograph, int width, int height,
                                    shoal_likeness *likeness, shoal_error *err);

#endif
