/* Convolves with a filter of HEIGHT by WIDTH weights, which are flipped already and lie column by column. It
 * is taken in parts that suit a block. A SEPARABLE filter is one column and then one row. A work-item keeps
 * the sums of ROWS pixels above each other in registers, so that a sample serves many of them for one load.
 * If the results are ESTIMATED already, by spectra.cl, it works out only those that were left in doubt. */
/* clang-format off */
/* Checked with: -DIN=uchar -DOUT=float -DLANES=1 -DGROUP=256 -DSPAN=256 -DKEPT=240 -DROWS=16 -DDEPTH=16 -DCHANNELS=1 -DLAYERS=2 -DBORDER=1 -DHEIGHT=20 -DWIDTH=9 -DPART_HEIGHT=16 -DPART_WIDTH=9 -DSEPARABLE=0 -DESTIMATED=1 */
/* clang-format on */
#include "image/block.cl"

enum {
    BANDS = DEPTH / ROWS,
    TALL = SEPARABLE ? 1 : HEIGHT, /* what is left after a separable filter's column */
    PART_TALL = SEPARABLE ? 1 : PART_HEIGHT,
    IS_ONE_PART = TALL * WIDTH == PART_TALL * PART_WIDTH
};

#define ADD_COLUMN(sums, top, weights, count)                                                                \
    UNROLLED                                                                                                 \
    for (int row = 0; row < ROWS - 1 + (count); row++) {                                                     \
        const floats values = LOAD((top) + row * PITCH);                                                     \
        UNROLLED                                                                                             \
        for (int i = 0; i < ROWS; i++)                                                                       \
            if (row >= i && row - i < (count))                                                               \
                (sums)[i] = fma(values, (floats)((weights)[row - i]), (sums)[i]);                            \
    }

/* In place: a work-item needs only the columns that it copied itself. */
INLINE void convolve_columns(SHARED float *block, global const float *restrict weights)
{
    for (int band = 0; band < BANDS; band++)
        for (int step = 0; step < STEPS; step++) {
            SHARED float *top = block + band * ROWS * PITCH + place_of(step);
            floats sums[ROWS] = {0};
            ADD_COLUMN(sums, top, weights, HEIGHT)
            UNROLLED
            for (int i = 0; i < ROWS; i++) STORE(sums[i], top + i * PITCH);
        }
}

INLINE void add_part(floats *sums, SHARED const float *corner, global const float *restrict weights,
                     int2 part)
{
    _Pragma("nounroll") for (int x = part.x; x < min(WIDTH, part.x + PART_WIDTH); x++, corner += CHANNELS)
    {
        global const float *column = weights + x * TALL + part.y;
        if (TALL % PART_TALL == 0 || part.y + PART_TALL <= TALL) {
            ADD_COLUMN(sums, corner, column, PART_TALL)
        } else {
            ADD_COLUMN(sums, corner, column, TALL % PART_TALL)
        }
    }
}

/* The layers of a bank lie side by side in each pixel. */
static void store_unevenly(const floats *sums, global OUT *out, int samples, int first, int rows)
{
    for (int i = 0; i < rows; i++) {
        OUT each[LANES];
        STORE(finish(sums[i]), each);
        for (int sample = first; sample < min(first + LANES, samples); sample++)
            out[(i * samples + sample - sample % CHANNELS) * LAYERS + sample % CHANNELS] =
                each[sample - first];
    }
}

INLINE void store_sums(const floats *sums, global OUT *out, int samples, int first, int rows)
{
#if LANES > 1
    if (LAYERS > 1 || first + LANES > samples) {
        floats copy[ROWS]; /* lets the sums themselves stay in registers */
        UNROLLED
        for (int i = 0; i < ROWS; i++) copy[i] = sums[i];
        store_unevenly(copy, out, samples, first, min(rows, ROWS));
        return;
    }
#endif
    out += (first - first % CHANNELS) * LAYERS + first % CHANNELS;
    UNROLLED
    for (int i = 0; i < ROWS; i++)
        if (i < rows) STORE(finish(sums[i]), out + (size_t)i * (uint)(samples * LAYERS));
}

/* Whether a work-item's sums at each band and step are needed. Returns whether any are. */
INLINE bool find_doubts(global const float *estimates, int samples, int2 left, bool *is_needed)
{
    bool any_needed = false;
    for (int place = 0; place < BANDS * STEPS; place++) {
        const int x = place_of(place % STEPS), y = place / STEPS * ROWS;
        floats sum = 0;
        for (int i = y; x < min(left.x, KEPT) && i < min(left.y, y + ROWS); i++)
            sum += LOAD(estimates + i * samples + x);
        any_needed |= is_needed[place] = ANY(isnan(sum));
    }
    return any_needed;
}

INLINE void prefer_estimates(floats *sums, global const float *estimates, int samples, int rows)
{
    UNROLLED
    for (int i = 0; i < ROWS; i++) {
        const floats estimate = LOAD(estimates + min(i, rows - 1) * samples);
        sums[i] = isnan(estimate) ? sums[i] : estimate;
    }
}

/* The filter reaches so many pixels to the left and up. */
kernel void convolve(global const IN *restrict in, shoal_window from, global OUT *restrict out,
                     shoal_window to, global const float *restrict weights, int2 reach, int layer,
                     global const float *restrict estimates)
{
    SHARED float block[(DEPTH + PART_HEIGHT - 1) * PITCH] __attribute__((aligned(64)));
    floats carried[IS_ONE_PART ? 1 : BANDS * STEPS][ROWS] = {0};
    const int samples = to.width * CHANNELS;
    const int2 start = find_block(samples, to.first_row);
    weights += layer * (SEPARABLE ? HEIGHT + WIDTH : HEIGHT * WIDTH);
    bool is_needed[BANDS * STEPS];
    if (ESTIMATED) estimates += (start.y - to.first_row) * samples + start.x;
    const int2 left = (int2)(samples, to.first_row + to.rows) - start;
    const bool computes = !ESTIMATED || find_doubts(estimates, samples, left, is_needed);
    for (int2 part = 0; part.y < TALL; part.y += PART_TALL)
        for (part.x = 0; part.x < WIDTH; part.x += PART_WIDTH) {
            const bool is_last = part.y + PART_TALL >= TALL && part.x + PART_WIDTH >= WIDTH;
            if (!computes && !is_last) continue;
            if (!IS_ONE_PART) MEET();
            if (computes)
                copy_block(in, from, start.x + (part.x - reach.x) * CHANNELS, start.y + part.y - reach.y,
                           DEPTH + PART_HEIGHT - 1, samples - start.x + (PART_WIDTH - 1) * CHANNELS, block);
            if (SEPARABLE) convolve_columns(block, weights);
            MEET();
            for (int band = 0; band < BANDS; band++)
                for (int step = 0; step < STEPS; step++) {
                    const int x = place_of(step), y = start.y - to.first_row + band * ROWS;
                    if (x >= KEPT || start.x + x >= samples || y >= to.rows) continue;
                    floats sums[ROWS], *kept = carried[IS_ONE_PART ? 0 : band * STEPS + step];
                    UNROLLED
                    for (int i = 0; i < ROWS; i++) sums[i] = IS_ONE_PART ? 0 : kept[i];
                    if (!ESTIMATED || is_needed[band * STEPS + step])
                        add_part(sums, block + band * ROWS * PITCH + x, weights + (SEPARABLE ? HEIGHT : 0),
                                 part);
                    UNROLLED
                    for (int i = 0; i < ROWS; i++) kept[i] = sums[i];
                    if (!is_last) continue;
                    if (ESTIMATED)
                        prefer_estimates(sums, estimates + band * ROWS * samples + x, samples, to.rows - y);
                    store_sums(sums, out + y * samples * LAYERS + layer * CHANNELS, samples, start.x + x,
                               to.rows - y);
                }
        }
}
