/* What lies beyond an image's edges, by the rule BORDER. */
#ifndef SHOAL_BORDER_CL
#define SHOAL_BORDER_CL

#include "image/samples.cl"

/* The pixel that stands for this one, or -1 for a zero. */
INLINE int fold(int index, int length)
{
    if (index >= 0 && index < length) return index;
    if (BORDER == SHOAL_BORDER_ZERO) return -1;
    if (BORDER == SHOAL_BORDER_NEAREST) return clamp(index, 0, length - 1);
    const uint phase = (uint)(index < 0 ? -1 - index : index) % (2U * length);
    return (int)min(phase, 2U * length - 1 - phase);
}

INLINE int fold_sample(int sample, int width)
{
    const int pixel = (sample < 0 ? sample - CHANNELS + 1 : sample) / CHANNELS, folded = fold(pixel, width);
    return folded < 0 ? -1 : sample + (folded - pixel) * CHANNELS;
}

/* A row that the window lacks serves only results that are dropped, so any will do. */
INLINE int find_row(shoal_window window, int y)
{
    return clamp(y - window.first_row, 0, window.rows - 1) * window.width * CHANNELS;
}

#endif
