/* Counts values of CHANNELS interleaved channels, by a rule that is worked out in REAL. A group keeps its own
 * counts in ROOM words, as several copies so that equal neighbours do not wait for each other. With no room
 * it adds to the totals directly. On a CPU a group is one work-item. */
/* Checked with: -DVALUE=float -DREAL=float -DPACK=4 -DGROUP=256 -DCHANNELS=1 -DROOM=8448 */
#include "primitives/arguments.h"
#include "primitives/packs.cl"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#if ROOM == 0
#define TALLY global ulong
#define COUNT(place) atom_inc(place)
#elif GROUP == 1
#define TALLY uint
#define COUNT(place) (++*(place))
#else
#define TALLY local uint
#define COUNT(place) atomic_inc(place)
#endif

typedef PACK_OF(REAL) reals;

/* A channel's values outside its range go to one more bin, which nobody reads. */
typedef struct {
    reals low, high, scale, span; /* the scale keeps the span finite */
    PACK_OF(int) first_slots;
    uint bins, copies;
} rule;

/* The table has a row for each of the first four members, which repeats the channels for as long as is
 * needed. */
ALWAYS_INLINE rule find_rule(global const REAL *table, uint channel, uint bins, uint copies)
{
    const ulong row = CHANNELS + PACK;
    int slots[PACK];
#pragma unroll
    for (uint lane = 0; lane < PACK; lane++) slots[lane] = (int)((channel + lane) % CHANNELS * (bins + 1));
    global const REAL *own = table + channel;
    if (CHANNELS == 1)
        return (rule){
            (reals)own[0], (reals)own[row], (reals)own[2 * row], (reals)own[3 * row], (PACK_OF(int))0,
            bins,          copies};
    return (rule){LOAD_PACK(own),
                  LOAD_PACK(own + row),
                  LOAD_PACK(own + 2 * row),
                  LOAD_PACK(own + 3 * row),
                  LOAD_PACK(slots),
                  bins,
                  copies};
}

ALWAYS_INLINE PACK_OF(int) find_bins(reals values, rule r)
{
    const REAL bins = (REAL)r.bins;
    const reals places = (values * r.scale - r.low * r.scale) / r.span * bins;
    const reals capped = places < bins - 1 ? places : bins - 1;
    return CONVERT_PACK(int, values >= r.low && values <= r.high ? capped : bins);
}

ALWAYS_INLINE void count_pack(TALLY *tally, reals values, rule r)
{
    int slots[PACK];
    STORE_PACK((r.first_slots + find_bins(values, r)) * (int)r.copies, slots);
#pragma unroll
    for (uint lane = 0; lane < PACK; lane++)
        COUNT(tally + slots[lane] + ((GROUP == 1 ? lane : (uint)get_local_id(0)) & (r.copies - 1)));
}

ALWAYS_INLINE reals load_ragged(global const VALUE *values, ulong pack, ulong first, ulong end)
{
    REAL each[PACK];
#pragma unroll
    for (uint lane = 0; lane < PACK; lane++) {
        const ulong at = pack * PACK + lane;
        each[lane] = at >= first && at < end ? (REAL)values[at] : NAN;
    }
    return LOAD_PACK(each);
}

#ifdef BY_LEVEL
/* Each integer is its own bin, which a CPU finds faster one by one. The range holds whole pixels. */
ALWAYS_INLINE void count_levels(TALLY *tally, global const VALUE *values, ulong pixels, uint copies)
{
    enum { RUN = 4, SLOTS = (1 << 8 * sizeof(VALUE)) + 1 };
    const ulong share = (pixels / get_num_groups(0) / RUN + 1) * RUN,
                stop = min(pixels, (get_group_id(0) + 1) * share);
    ulong pixel = get_group_id(0) * share;
    for (; pixel + RUN <= stop; pixel += RUN)
#pragma unroll 16
        for (uint i = 0; i < RUN * CHANNELS; i++)
            COUNT(tally + (i % CHANNELS * SLOTS + values[pixel * CHANNELS + i]) * copies +
                  (i / CHANNELS & (copies - 1)));
    for (ulong i = pixel * CHANNELS; i < stop * CHANNELS; i++)
        COUNT(tally + (i % CHANNELS * SLOTS + values[i]) * copies);
}
#endif

kernel void count(global const VALUE *values, ulong first, ulong end, global const REAL *table, uint bins,
                  uint copies, global ulong *counts)
{
    enum { AT_ONCE = GROUP == 1 ? 1 : 4 }; /* loads in flight */
    const uint id = (uint)get_local_id(0), slots = CHANNELS * (bins + 1);
#if ROOM == 0
    TALLY *tally = counts;
#else
    TALLY tally[ROOM];
    for (uint i = id; i < slots * copies; i += GROUP) tally[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
#ifdef BY_LEVEL
    count_levels(tally, values + first, (end - first) / CHANNELS, copies);
    first = end = 0;
#endif
    const rule only = find_rule(table, 0, bins, copies);
#define RULE_OF(pack)                                                                                        \
    (CHANNELS == 1 ? only                                                                                    \
                   : find_rule(table, (uint)(((pack)*PACK + (ulong)PACK * CHANNELS - first) % CHANNELS),     \
                               bins, copies))

    /* Each group has a stretch of the whole packs. */
    global const PACK_OF(VALUE) *packs = (global const PACK_OF(VALUE) *)values;
    const ulong first_whole = (first + PACK - 1) / PACK, end_whole = max(first_whole, end / PACK);
    const ulong stretch = (end_whole - first_whole + get_global_size(0) - 1) / get_global_size(0) * GROUP;
    const ulong start = first_whole + get_group_id(0) * stretch, stop = min(end_whole, start + stretch);
    ulong pack = start + id;
    for (; pack + (ulong)(AT_ONCE - 1) * GROUP < stop; pack += (ulong)AT_ONCE * GROUP) {
        PACK_OF(VALUE) loaded[AT_ONCE];
#pragma unroll
        for (ulong i = 0; i < AT_ONCE; i++) loaded[i] = packs[pack + i * GROUP];
#pragma unroll
        for (ulong i = 0; i < AT_ONCE; i++)
            count_pack(tally, CONVERT_PACK(REAL, loaded[i]), RULE_OF(pack + i * GROUP));
    }
    for (; AT_ONCE > 1 && pack < stop; pack += GROUP)
        count_pack(tally, CONVERT_PACK(REAL, packs[pack]), RULE_OF(pack));
    for (int edge = first % PACK ? 0 : 1; edge < 2 && get_global_id(0) == 0; edge++) {
        pack = edge ? end_whole : first / PACK;
        count_pack(tally, load_ragged(values, pack, first, end), RULE_OF(pack));
    }
#if ROOM > 0
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint slot = id; slot < slots; slot += GROUP) {
        uint sum = 0;
        for (uint copy = 0; copy < copies; copy++)
            sum += tally[slot * copies + ((copy + slot) & (copies - 1))];
        if (sum) atom_add(counts + slot, (ulong)sum);
    }
#endif
}

/* Each line along the axis has its own counts, which take the axis's place. There is one channel. */
kernel void count_lines(global const VALUE *values, shoal_axis_view view, global const REAL *table, uint bins,
                        global ulong *counts)
{
    const ulong pack = get_global_id(0), pitch = view.along * view.inner;
    int found[PACK];
    STORE_PACK(find_bins(load_ragged(values, pack, 0, view.outer * pitch), find_rule(table, 0, bins, 1)),
               found);
#pragma unroll
    for (uint lane = 0; lane < PACK; lane++) {
        const ulong at = pack * PACK + lane;
        if (found[lane] < (int)bins)
            atom_inc(counts + (at / pitch * bins + found[lane]) * view.inner + at % view.inner);
    }
}
