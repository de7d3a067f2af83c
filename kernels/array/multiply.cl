/* results = alpha A B + beta C for some rows of a CSR matrix A, each summed in stored order. B, C and the
 * results have rows of width VALUEs, which are pairs of parts if PARTS is 2. A work-item takes a pack of a
 * row. If ALIGNED, the width is a multiple of PACK; otherwise loads may run past a row's end. */
/* Checked with: -DVALUE=float -DPARTS=2 -DPACK=4 -DALIGNED=1 -DROWS=1 */
#include "primitives/packs.cl"

typedef PACK_OF(VALUE) pack;

ALWAYS_INLINE pack load(global const VALUE *from)
{
    return ALIGNED ? *(global const pack *)from : LOAD_PACK(from);
}

/* sum + factor times values */
ALWAYS_INLINE pack add_product(pack sum, VALUE real, VALUE imaginary, pack values)
{
    sum = fma((pack)real, values, sum);
#if PARTS == 2
    pack turned;
    turned.even = -values.odd;
    turned.odd = values.even;
    sum = fma((pack)imaginary, turned, sum);
#endif
    return sum;
}

kernel void multiply(uint rows, uint width, global const ulong *restrict offsets,
                     global const uint *restrict columns, global const VALUE *restrict entries,
                     global const VALUE *restrict b, global const VALUE *restrict c, double4 factors,
                     global VALUE *restrict results)
{
    const uint packs = (width + PACK - 1) / PACK, item = (uint)get_global_id(0);
    /* A GPU's neighbouring work-items share a row. A CPU's takes several rows whole. */
    const uint first_row = ROWS == 1 ? item / packs : item * ROWS,
               first = ROWS == 1 ? item % packs * PACK : 0;
    const ulong first_entry = offsets[0];
    for (uint row = first_row; row < min(rows, first_row + ROWS); row++) {
        const uint begin = (uint)(offsets[row] - first_entry), end = (uint)(offsets[row + 1] - first_entry);
        for (uint column = first; column < (ROWS == 1 ? first + 1 : width); column += PACK) {
            pack sum = 0;
#pragma unroll 4
            for (uint i = begin; i < end; i++)
                sum = add_product(sum, entries[(ulong)i * PARTS], entries[(ulong)i * PARTS + PARTS - 1],
                                  load(b + (ulong)columns[i] * width + column));
            const ulong at = (ulong)row * width + column;
            /* A real factor must not turn an infinity into NaN by its imaginary 0. */
            pack result = factors.s1 == 0 ? (VALUE)factors.s0 * sum
                                          : add_product(0, (VALUE)factors.s0, (VALUE)factors.s1, sum);
            if (c) result = add_product(result, (VALUE)factors.s2, (VALUE)factors.s3, load(c + at));
            if (ALIGNED) {
                *(global pack *)(results + at) = result;
                continue;
            }
            VALUE each[PACK];
            STORE_PACK(result, each);
#pragma unroll
            for (uint i = 0; i < PACK; i++)
                if (column + i < width) results[at + i] = each[i];
        }
    }
}
