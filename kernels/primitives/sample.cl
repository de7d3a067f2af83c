/* Counter-based sampling: a value depends on the seed, the stream and its global index, and nothing else.
 * Packs begin at multiples of PACK, so that even a value's neighbours in a vector are always the same. */
/* Checked with: -DVALUE=float -DPACK=1 -DGAUSSIAN=1 */
#include "primitives/packs.cl"
#include "primitives/random.cl"

typedef PACK_OF(double) reals;

/* Strictly between 0 and 1. */
ALWAYS_INLINE double to_uniform(uint high, uint low)
{
    return ((double)(long)(upsample(high, low) >> 12) + 0.5) * 0x1p-52;
}

/* The table has rows of offsets, scales and the greatest values allowed, which repeat with the period. */
kernel void sample(global VALUE *values, ulong count, ulong first, ulong seed, ulong stream,
                   global const double *table, ulong period)
{
    const ulong start = (first / PACK + get_global_id(0)) * PACK, row = period + PACK;
    if (start >= first + count) return;
    double radial[PACK], angular[PACK];
#if PACK > 1
#pragma clang loop unroll(disable) vectorize_width(PACK)
#endif
    for (uint lane = 0; lane < PACK; lane++) {
        const philox4x32_ctr_t bits = random_words(seed, stream, start + lane);
        radial[lane] = to_uniform(bits.v[0], bits.v[1]);
        angular[lane] = to_uniform(bits.v[2], bits.v[3]);
    }
    const reals standard =
        GAUSSIAN ? sqrt(-2 * log(LOAD_PACK(radial))) * cospi(2 * LOAD_PACK(angular)) : LOAD_PACK(radial);
    global const double *own = table + (period > 1 ? start % period : 0);
    const reals real = fmin(fma(LOAD_PACK(own + row), standard, LOAD_PACK(own)), LOAD_PACK(own + 2 * row));
    const bool is_integer = (VALUE)0.5F == 0;
    const PACK_OF(VALUE) drawn = CONVERT_PACK(VALUE, is_integer ? floor(real) : real);
    if (start >= first && start + PACK <= first + count) {
        STORE_PACK(drawn, values + (start - first));
        return;
    }
    VALUE each[PACK];
    STORE_PACK(drawn, each);
    for (ulong i = max(start, first); i < min(start + PACK, first + count); i++)
        values[i - first] = each[i - start];
}
