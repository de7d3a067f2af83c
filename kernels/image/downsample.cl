/* The means of squares of pixels, or of as much of a square as the image has. A work-item gives ROWS rows of
 * LANES pixels. FACTOR is the squares' side if that is small enough to unroll, and otherwise 0. */
/* Checked with: -DIN=uchar -DOUT=uchar -DSUM=uint -DLANES=1 -DROWS=4 -DCHANNELS=3 -DFACTOR=2 */
#include "image/samples.cl"

enum { ROUNDS = sizeof(OUT) < sizeof(float) };

#if FACTOR > 0
INLINE void average_whole_squares(global const IN *restrict corner, uint samples, global OUT *restrict to)
{
    SUM columns[LANES * FACTOR * CHANNELS];
    UNROLLED
    for (int x = 0; x < LANES * FACTOR * CHANNELS; x += LANES) {
        LANES_OF(SUM) sums = CONVERT(SUM, LOAD(corner + x));
        UNROLLED
        for (size_t y = 1; y < FACTOR; y++) sums += CONVERT(SUM, LOAD(corner + y * samples + x));
        STORE(sums, columns + x);
    }
    UNROLLED
    for (int first = 0; first < LANES * CHANNELS; first += LANES) {
        LANES_OF(SUM) sums = 0;
        UNROLLED
        for (int x = 0; x < FACTOR; x++) {
            SUM picked[LANES];
            UNROLLED
            for (int i = first; i < first + LANES; i++)
                picked[i - first] = columns[(i / CHANNELS * FACTOR + x) * CHANNELS + i % CHANNELS];
            sums += LOAD(picked);
        }
        const SUM count = FACTOR * FACTOR;
        STORE(ROUNDS ? CONVERT(OUT, (sums + count / 2) / count) : finish(CONVERT(float, sums) / (float)count),
              to + first);
    }
}
#endif

static OUT average(global const IN *corner, int samples, int columns, int rows)
{
    ulong exact = 0;
    float rounded = 0;
    for (int y = 0; y < rows; y++) {
        SUM sum = 0;
        for (int x = 0; x < columns; x++) sum += corner[y * samples + x * CHANNELS];
        exact += sizeof(IN) < sizeof(float) ? (ulong)sum : 0;
        rounded += (float)sum;
    }
    const uint count = columns * rows;
    if (ROUNDS) return (OUT)((exact + count / 2) / count);
    return (OUT)((sizeof(IN) < sizeof(float) ? (float)exact : rounded) / (float)count);
}

kernel void downsample(global const IN *restrict in, shoal_window from, global OUT *restrict out,
                       shoal_window to, int factor)
{
    const uint across = (to.width + LANES - 1) / LANES, item = (uint)get_global_id(0);
    const int left = (int)(item % across) * LANES, top = (int)(item / across) * ROWS;
    const int samples = from.width * CHANNELS;
    for (int y = top; y < min(top + ROWS, to.rows); y++) {
        const int first_row = (to.first_row + y) * factor;
        global const IN *row = in + (first_row - from.first_row) * samples;
        global OUT *result = out + y * to.width * CHANNELS;
#if FACTOR > 0
        /* Which way a pixel is added up must not depend on the tile. */
        if ((left + LANES) * FACTOR <= from.width && first_row + FACTOR <= from.height) {
            if (y == top && top + ROWS <= to.rows && first_row + ROWS * FACTOR <= from.height) {
                UNROLLED
                for (int i = 0; i < ROWS; i++)
                    average_whole_squares(row + i * FACTOR * samples + left * FACTOR * CHANNELS, samples,
                                          result + (i * to.width + left) * CHANNELS);
                return;
            }
            average_whole_squares(row + left * FACTOR * CHANNELS, samples, result + left * CHANNELS);
            continue;
        }
#endif
        for (int x = left; x < min(left + LANES, to.width); x++)
            for (int channel = 0; channel < CHANNELS; channel++)
                result[x * CHANNELS + channel] =
                    average(row + x * factor * CHANNELS + channel, samples,
                            min(factor, from.width - x * factor), min(factor, from.height - first_row));
    }
}
