/* Sums of eight fixed-point numbers, which no order of adding can change. Two share each atomic word. */
#ifndef SHOAL_SUMS_CL
#define SHOAL_SUMS_CL

#include "scene/grid.cl"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

INLINE void add_to_sums(global long4 *sums, float8 scaled)
{
    const int8 whole = convert_int8(scaled + (scaled < 0 ? (float8)-0.5F : (float8)0.5F));
    const long4 pairs = convert_long4(whole.even) + convert_long4(whole.odd) * 0x100000000L;
    global long *words = (global long *)sums;
    if (pairs.s0) atom_add(words, pairs.s0);
    if (pairs.s1) atom_add(words + 1, pairs.s1);
    if (pairs.s2) atom_add(words + 2, pairs.s2);
    if (pairs.s3) atom_add(words + 3, pairs.s3);
}

INLINE float8 read_sums(long4 pairs)
{
    /* A negative low half has borrowed one from the high half. */
    int8 whole = as_int8(pairs);
    whole.odd -= whole.even >> 31;
    return convert_float8(whole);
}

#endif
