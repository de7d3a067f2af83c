/* Counter-based sampling: a value depends on the seed, the stream and its global index, and nothing else. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#include "primitives/random.cl"

/* Two numbers strictly between 0 and 1. */
static inline double2 uniform_pair(ulong seed, ulong stream, ulong index)
{
    const uint4 bits = random_bits(seed, stream, index);
    const ulong2 words = upsample(bits.even, bits.odd);
    return (convert_double2(words >> 12) + 0.5) * 0x1p-52;
}

kernel void sample(global double *values, ulong count, ulong first_index, ulong seed, ulong stream,
                   int is_gaussian, double offset, double scale)
{
    const ulong i = get_global_id(0);
    if (i >= count) return;
    const double2 u = uniform_pair(seed, stream, first_index + i);
    values[i] = fma(scale, is_gaussian ? sqrt(-2 * log(u.x)) * cospi(2 * u.y) : u.x, offset);
}
