/* Each work-item widens its own pair of extremes by a share of the finite values. */
/* Checked with: -DVALUE=float -DPACK=4 -DGROUP=256 */
#include "primitives/packs.cl"

typedef PACK_OF(VALUE) pack;

/* x - x is 0 unless x is infinite or NaN. */
#define WIDEN(low, high, x)                                                                                  \
    do {                                                                                                     \
        (low) = (x) - (x) == (VALUE)0 && (x) < (low) ? (x) : (low);                                          \
        (high) = (x) - (x) == (VALUE)0 && (x) > (high) ? (x) : (high);                                       \
    } while (0)

kernel void widen(global const VALUE *values, ulong first, ulong end, global VALUE *pairs)
{
    global VALUE *pair = pairs + 2 * get_global_id(0);
    const ulong first_whole = (first + PACK - 1) / PACK, end_whole = max(first_whole, end / PACK);
    const pack_share share = share_packs(first_whole, end_whole);
    VALUE low = pair[0], high = pair[1], lows[PACK], highs[PACK];
    pack lowest = low, highest = high;
#pragma unroll 4
    for (ulong i = share.first; i < share.end; i += GROUP) {
        const pack next = ((global const pack *)values)[i];
        WIDEN(lowest, highest, next);
    }
    STORE_PACK(lowest, lows);
    STORE_PACK(highest, highs);
    for (int lane = 0; lane < PACK; lane++) {
        low = min(low, lows[lane]);
        high = max(high, highs[lane]);
    }
    if (get_global_id(0) == 0) {
        for (ulong i = first; i < min(end, first_whole * PACK); i++) WIDEN(low, high, values[i]);
        for (ulong i = end_whole * PACK; i < end; i++) WIDEN(low, high, values[i]);
    }
    pair[0] = low;
    pair[1] = high;
}

kernel void reset(global VALUE *pairs)
{
    const bool is_float = (VALUE)0.5F != 0, is_signed = (VALUE)-1 < 0;
    const VALUE largest =
        is_float ? (VALUE)INFINITY : (VALUE)(ULONG_MAX >> (64 - 8 * sizeof(VALUE) + is_signed));
    pairs[2 * get_global_id(0)] = largest;
    pairs[2 * get_global_id(0) + 1] = is_signed ? -largest - 1 : 0;
}
