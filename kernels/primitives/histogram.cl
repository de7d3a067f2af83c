/* Counts values of CHANNELS interleaved channels into BINS bins each, by a rule that is worked out in REAL.
 * A group keeps COPIES tallies, so that equal neighbours do not wait for each other; with 0 it keeps none. */
/* Checked with: -DVALUE=float -DREAL=float -DPACK=4 -DGROUP=256 -DBINS=256 -DCHANNELS=1 -DCOPIES=32 */
#include "primitives/packs.cl"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

/* Values outside the range go to one more bin, which nobody reads. */
enum { SLOTS = CHANNELS * (BINS + 1) };

#if COPIES == 0
#define TALLY global ulong
#define COUNT(slot) atom_inc(tally + (slot))
#elif GROUP == 1
#define TALLY uint
#define COUNT(slot) tally[(slot)*COPIES + lane % COPIES]++
#else
#define TALLY local uint
#define COUNT(slot) atomic_inc(tally + (slot)*COPIES + get_local_id(0) % COPIES)
#endif

typedef PACK_OF(REAL) reals;

/* The rule holds low, high, a scale that keeps their distance finite, and that distance. */
ALWAYS_INLINE void count_pack(TALLY *tally, reals values, uint channel, JOIN(REAL, 4) rule)
{
    const reals places = (values * rule.s2 - rule.s0 * rule.s2) / rule.s3 * (REAL)BINS;
    const reals capped = places < (REAL)(BINS - 1) ? places : (REAL)(BINS - 1);
    int bins[PACK];
    STORE_PACK(CONVERT_PACK(int, values >= rule.s0 && values <= rule.s1 ? capped : (REAL)BINS), bins);
#pragma unroll
    for (uint lane = 0; lane < PACK; lane++) COUNT((channel + lane) % CHANNELS * (BINS + 1) + bins[lane]);
}

ALWAYS_INLINE uint channel_of(ulong pack, ulong first)
{
    return (uint)((pack * PACK + (ulong)PACK * CHANNELS - first) % CHANNELS);
}

ALWAYS_INLINE reals load_ragged(global const VALUE *values, ulong pack, ulong first, ulong end)
{
    REAL each[PACK];
    for (ulong i = pack * PACK; i < (pack + 1) * PACK; i++)
        each[i % PACK] = i >= first && i < end ? (REAL)values[i] : NAN;
    return LOAD_PACK(each);
}

kernel void count(global const VALUE *values, ulong first, ulong end, JOIN(REAL, 4) rule,
                  global ulong *counts)
{
#if COPIES == 0
    TALLY *tally = counts;
#else
    TALLY tally[SLOTS * COPIES];
    for (uint i = get_local_id(0); i < SLOTS * COPIES; i += GROUP) tally[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    enum { AT_ONCE = GROUP == 1 ? 1 : 4 }; /* loads in flight */
    global const PACK_OF(VALUE) *packs = (global const PACK_OF(VALUE) *)values;
    const ulong first_whole = (first + PACK - 1) / PACK, end_whole = max(first_whole, end / PACK);
    const pack_share share = share_packs(first_whole, end_whole);
    ulong pack = share.first;
    for (; pack + (ulong)(AT_ONCE - 1) * GROUP < share.end; pack += (ulong)AT_ONCE * GROUP) {
        PACK_OF(VALUE) loaded[AT_ONCE];
#pragma unroll
        for (ulong i = 0; i < AT_ONCE; i++) loaded[i] = packs[pack + i * GROUP];
#pragma unroll
        for (ulong i = 0; i < AT_ONCE; i++)
            count_pack(tally, CONVERT_PACK(REAL, loaded[i]), channel_of(pack + i * GROUP, first), rule);
    }
    for (; pack < share.end; pack += GROUP)
        count_pack(tally, CONVERT_PACK(REAL, packs[pack]), channel_of(pack, first), rule);
    if (get_global_id(0) == 0) {
        if (first % PACK)
            count_pack(tally, load_ragged(values, first / PACK, first, end), channel_of(first / PACK, first),
                       rule);
        count_pack(tally, load_ragged(values, end_whole, first, end), channel_of(end_whole, first), rule);
    }
#if COPIES > 0
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint slot = get_local_id(0); slot < SLOTS; slot += GROUP) {
        uint sum = 0;
        for (uint copy = 0; copy < COPIES; copy++) sum += tally[slot * COPIES + (copy + slot) % COPIES];
        if (sum) atom_add(counts + slot, (ulong)sum);
    }
#endif
}
