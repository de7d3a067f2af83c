/* Running sums along rows in one pass. A work-group takes a block of ROUNDS packs a work-item, posts the
 * block's total, and looks back at what earlier blocks have posted to find the sum before it. Those totals
 * are added in the order of the blocks, so rounding does not depend on timing. The results may replace the
 * values. */
/* Checked with: -DVALUE=int -DRESULT=uint -DSUM=uint -DPACK=4 -DGROUP=256 -DROUNDS=8 -DEXCLUSIVE=0 */
#include "primitives/packs.cl"

#include "primitives/group.cl"

enum { WINDOW = GROUP < 128 ? GROUP : 128 }; /* blocks to look back at */
enum { BLOCK = GROUP * ROUNDS * PACK, WORDS = sizeof(SUM) / 4 };
enum { UNPOSTED, BLOCK_TOTAL, RUNNING_TOTAL };

typedef union {
    SUM sum;
    uint words[WORDS];
} sum_bits;

/* Each 64-bit word says what it is part of, so a reader needs no ordering between them. */
ALWAYS_INLINE void post(volatile global ulong *notice, uint kind, SUM sum)
{
    const sum_bits bits = {sum};
#pragma unroll
    for (uint i = 0; i < WORDS; i++) notice[i] = upsample(kind, bits.words[i]);
}

ALWAYS_INLINE uint await(volatile global const ulong *notice, SUM *sum)
{
    ulong first, last;
    do {
        first = notice[0];
        last = WORDS > 1 ? notice[1] : first;
    } while (first >> 32 == UNPOSTED || first >> 32 != last >> 32);
    sum_bits bits;
    bits.words[0] = (uint)first;
    bits.words[WORDS - 1] = (uint)last;
    *sum = bits.sum;
    return (uint)(first >> 32);
}

/* Pack totals change hands between work-items, and the gaps keep both ways clear of bank conflicts. */
ALWAYS_INLINE uint spread(uint pack)
{
    return pack + pack / 32;
}

/* The notices begin with the count of groups that have started, all zero. The ends are as in scan_columns. */
kernel void scan_rows(ulong length, uint blocks, global const VALUE *values, global RESULT *results,
                      global SUM *ends, ulong first_end, int continues, volatile global ulong *notices,
                      ulong first_notice)
{
    local group_scratch scratch;
    local SUM pack_sums[GROUP * ROUNDS + GROUP * ROUNDS / 32], seen[WINDOW], before_block;
    local uint ticket, nearest;
    const uint id = (uint)get_local_id(0);
    /* Blocks go to groups in the order in which they start, so none waits for one that is not running. */
    if (id == 0) {
        ticket = atomic_inc((volatile global uint *)(notices + first_notice));
        nearest = WINDOW;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): work-item 0 has set it */
    const uint row = ticket / blocks, block = ticket % blocks;
    const ulong start = row * length + (ulong)block * BLOCK;
    const uint count = (uint)min((ulong)BLOCK, length - (ulong)block * BLOCK);
    const bool is_regular = count == BLOCK && start % PACK == 0;
    volatile global ulong *notice = notices + first_notice + 1 + (ulong)ticket * WORDS;

    VALUE held[ROUNDS][PACK];
    if (is_regular) {
#pragma unroll
        for (uint round = 0; round < ROUNDS; round++)
            STORE_PACK(((global const PACK_OF(VALUE) *)(values + start))[round * GROUP + id], held[round]);
    } else {
#pragma unroll
        for (uint i = 0; i < ROUNDS * PACK; i++) {
            const uint at = (i / PACK * GROUP + id) * PACK + i % PACK;
            held[i / PACK][i % PACK] = at < count ? values[start + at] : 0;
        }
    }
#pragma unroll
    for (uint round = 0; round < ROUNDS; round++) {
        SUM sum = (SUM)held[round][0];
#pragma unroll
        for (uint i = 1; i < PACK; i++) sum += (SUM)held[round][i];
        pack_sums[spread(round * GROUP + id)] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    SUM own = 0, total;
#pragma unroll
    for (uint i = 0; i < ROUNDS; i++) own += pack_sums[spread(id * ROUNDS + i)];
    SUM running = group_scan(&scratch, own, &total);
    if (id == 0 && block > 0) post(notice, BLOCK_TOTAL, total);
#pragma unroll
    for (uint i = 0; i < ROUNDS; i++) {
        const SUM next = pack_sums[spread(id * ROUNDS + i)];
        pack_sums[spread(id * ROUNDS + i)] = running;
        running += next;
    }

    for (bool is_found = block == 0; !is_found;) {
        if (id < min(block, (uint)WINDOW)) {
            SUM sum;
            if (await(notice - (ulong)(id + 1) * WORDS, &sum) == RUNNING_TOTAL) atomic_min(&nearest, id);
            seen[id] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        is_found = nearest < WINDOW;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0) {
        SUM before = block > 0 ? seen[nearest] : continues ? ends[first_end + row] : 0;
#pragma unroll 8
        for (uint back = block > 0 ? nearest : 0; back > 0; back--) before += seen[back - 1];
        post(notice, RUNNING_TOTAL, before + total);
        if (block == blocks - 1) ends[first_end + row] = before + total;
        before_block = before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
    for (uint round = 0; round < ROUNDS; round++) {
        const uint pack = round * GROUP + id;
        SUM sum = before_block + pack_sums[spread(pack)];
        RESULT sums[PACK];
#pragma unroll
        for (uint i = 0; i < PACK; i++) {
            const SUM after = sum + (SUM)held[round][i];
            sums[i] = (RESULT)(EXCLUSIVE ? sum : after);
            sum = after;
        }
        if (is_regular) {
            ((global PACK_OF(RESULT) *)(results + start))[pack] = LOAD_PACK(sums);
        } else {
#pragma unroll
            for (uint i = 0; i < PACK; i++)
                if (pack * PACK + i < count) results[start + (ulong)pack * PACK + i] = sums[i];
        }
    }
}
