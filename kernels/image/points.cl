/* Steps that take each pixel alone. A work-item gives LANES of the count samples, from those at first on. */
/* Checked with: -DIN=uchar -DOUT=uchar -DLANES=1 -DCHANNELS=4 -DHAS_ALPHA=1 */
#include "image/samples.cl"

kernel void convert(global const IN *in, int first, global OUT *out, int count, float scale)
{
    const int i = (int)get_global_id(0) * LANES;
    if (i < count) store_samples(load_samples(in + first + i, count - i) * scale, out + i, count - i);
}

kernel void grey(global const IN *in, int first, global OUT *out, int count)
{
    enum { COLOURS = CHANNELS < 3 ? 1 : 3, USED = CHANNELS > 4 ? 1 : CHANNELS }; /* it is never run on more */
    const float weights[] = {COLOURS == 1 ? 1 : 0.2125F, 0.7154F, 0.0721F};
    const int i = (int)get_global_id(0) * LANES;
    if (i >= count) return;
    float pixels[LANES * USED];
    UNROLLED
    for (int k = 0; k < LANES * USED; k += LANES)
        STORE(load_samples(in + first + i * USED + k, (count - i) * USED - k), pixels + k);
    floats sums = 0;
    UNROLLED
    for (int colour = 0; colour < COLOURS; colour++) {
        float picked[LANES];
        UNROLLED
        for (int lane = 0; lane < LANES; lane++) picked[lane] = pixels[lane * USED + colour];
        sums = fma(LOAD(picked), (floats)weights[colour], sums);
    }
    store_samples(sums, out + i, count - i);
}

INLINE floats look_up(global const float *table, ints places)
{
    int where[LANES];
    float found[LANES];
    STORE(places, where);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) found[lane] = table[where[lane]];
    return LOAD(found);
}

/* The table has an entry for each level of an integer. A float lies between the entries for its bins'
 * centres, at the place that the line gives, and one more entry follows the last. */
kernel void equalize(global const IN *in, int first, global OUT *out, int count, global const float *table,
                     float2 line, float last)
{
    const int i = (int)get_global_id(0) * LANES;
    if (i >= count) return;
    const floats values = load_samples(in + first + i, count - i);
    floats results;
    if (sizeof(IN) < sizeof(float)) {
        results = look_up(table, CONVERT(int, values));
    } else {
        const floats places = confine((values * 0.5F - line.x) * line.y - 0.5F, last);
        const ints below = CONVERT(int, places);
        const floats low = look_up(table, below);
        results = fma(places - CONVERT(float, below), look_up(table + 1, below) - low, low);
        results = isnan(values) ? values : results;
    }
    if (HAS_ALPHA) results = (lane_numbers() + i) % CHANNELS == CHANNELS - 1 ? values : results;
    store_samples(results, out + i, count - i);
}
