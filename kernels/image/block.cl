/* A work-group of GROUP items copies a block of the image, SPAN samples wide, to fast memory as floats. Only
 * this copy knows of types and borders. The group then gives DEPTH rows of KEPT samples. On a CPU it is one
 * item. */
#ifndef SHOAL_BLOCK_CL
#define SHOAL_BLOCK_CL

#include "image/samples.cl"

#if GROUP == 1
#define SHARED private
#define MEET()
#define UNROLLED_ON_GPU _Pragma("nounroll")
#else
#define SHARED local
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLLED_ON_GPU UNROLLED
#endif

/* The padding lets lanes whose results are dropped read on, and spreads a column over a CPU's cache sets. */
enum { PITCH = SPAN + 16, STEPS = SPAN / (GROUP * LANES) };

/* Each work-item takes STEPS places across the block. */
INLINE int place_of(int step)
{
    return (step * GROUP + (int)get_local_id(0)) * LANES;
}

/* The first sample and row that this group gives, of an output with so many samples to a row. */
INLINE int2 find_block(int samples, int first_row)
{
    const uint across = (samples + KEPT - 1) / KEPT, group = (uint)get_group_id(0);
    return (int2)((int)(group % across) * KEPT, first_row + (int)(group / across) * DEPTH);
}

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

INLINE floats load_folded(global const IN *row, int first, int width)
{
    if (LANES > 1 && first >= 0 && first + LANES <= width * CHANNELS)
        return CONVERT(float, LOAD(row + first));
    float each[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const int sample = fold_sample(first + lane, width);
        const float value = (float)row[max(sample, 0)];
        each[lane] = sample < 0 ? 0 : value;
    }
    return LOAD(each);
}

/* A row that the window lacks serves only results that are dropped, so any will do. */
INLINE global const IN *find_row(global const IN *samples, shoal_window window, int y)
{
    return samples + (size_t)(clamp(y - window.first_row, 0, window.rows - 1) * window.width * CHANNELS);
}

INLINE void copy_block(global const IN *samples, shoal_window window, int left, int top, int rows,
                       SHARED float *block)
{
    if (LANES == 1 && top >= window.first_row && top + rows <= window.first_row + window.rows) {
        global const IN *first = find_row(samples, window, top);
        UNROLLED_ON_GPU
        for (int row = 0; row < rows; row++) /* with no branch, all the loads are in flight at once */
            STORE(load_folded(first + (size_t)row * (uint)(window.width * CHANNELS), left + place_of(0),
                              window.width),
                  block + row * PITCH + place_of(0));
        return;
    }
    const bool is_inside = LANES > 1 && left >= 0 && left + SPAN <= window.width * CHANNELS;
    UNROLLED_ON_GPU
    for (int row = 0; row < rows; row++) {
        const int y = fold(top + row, window.height);
        global const IN *from = find_row(samples, window, y);
        SHARED float *to = block + row * PITCH;
        if (is_inside && y >= 0) {
            for (int step = 0; step < STEPS; step++)
                STORE(CONVERT(float, LOAD(from + left + place_of(step))), to + place_of(step));
            continue;
        }
        _Pragma("nounroll") for (int step = 0; step < STEPS; step++)
        {
            const floats values = load_folded(from, left + place_of(step), window.width);
            STORE(y < 0 ? (floats)0 : values, to + place_of(step));
        }
    }
}

#endif
