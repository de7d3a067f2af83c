/* A work-group of GROUP items copies a block of the image, SPAN samples wide, to fast memory as floats. Only
 * this copy knows of types and borders. The group then gives DEPTH rows of KEPT samples. On a CPU it is one
 * item. */
#ifndef SHOAL_BLOCK_CL
#define SHOAL_BLOCK_CL

#include "image/border.cl"

#if GROUP == 1
#define SHARED private
#define MEET()
#else
#define SHARED local
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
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

/* Only so many samples of each row are needed. */
#if LANES == 1
INLINE void copy_block(global const IN *samples, shoal_window window, int left, int top, int rows, int needed,
                       SHARED float *block)
{
    const int sample = fold_sample(left + place_of(0), window.width);
    const bool is_zero = BORDER == SHOAL_BORDER_ZERO ? sample < 0 : false;
    (void)needed;
    samples += max(sample, 0);
    block += place_of(0);
    if (top < window.first_row || top + rows > window.height) {
        _Pragma("unroll 8") for (int row = 0; row < rows; row++)
        {
            const int y = fold(top + row, window.height);
            const float value = (float)samples[find_row(window, y)];
            block[row * PITCH] = is_zero || y < 0 ? 0 : value;
        }
        return;
    }
    /* With no branch between them, all the loads are in flight at once. */
    const uint pitch = window.width * CHANNELS, last = (window.rows - 1) * pitch;
    uint start = find_row(window, top);
    UNROLLED
    for (int row = 0; row < rows; row++, start = min(start + pitch, last)) {
        const float value = (float)samples[start];
        block[row * PITCH] = is_zero ? 0 : value;
    }
}
#else
static void copy_across_border(global const IN *row, int first, int width, float *to)
{
    for (int lane = 0; lane < LANES; lane++) {
        const int sample = fold_sample(first + lane, width);
        to[lane] = sample < 0 ? 0 : (float)row[sample];
    }
}

INLINE void copy_block(global const IN *samples, shoal_window window, int left, int top, int rows, int needed,
                       SHARED float *block)
{
    const int end = window.width * CHANNELS;
    for (int row = 0; row < rows; row++, block += PITCH) {
        const int y = fold(top + row, window.height);
        global const IN *from = samples + find_row(window, y);
        if (y >= 0 && left >= 0 && left + SPAN <= end) {
            UNROLLED
            for (int x = 0; x < SPAN; x += LANES) STORE(CONVERT(float, LOAD(from + left + x)), block + x);
            continue;
        }
        _Pragma("nounroll") for (int x = 0; x < SPAN; x += LANES)
        {
            if (y < 0 || x >= needed)
                STORE((floats)0, block + x);
            else if (left + x >= 0 && left + x + LANES <= end)
                STORE(CONVERT(float, LOAD(from + left + x)), block + x);
            else
                copy_across_border(from, left + x, window.width, block + x);
        }
    }
}
#endif

#endif
