/* Counter-based sampling: a value depends on the seed, the stream and its global index, and nothing else. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#include "philox.cl"

/* Two numbers strictly between 0 and 1. */
static inline double2 uniform_pair(ulong seed, ulong stream, ulong index)
{
    const philox4x32_ctr_t counter = {{(uint)index, (uint)(index >> 32), (uint)stream, (uint)(stream >> 32)}};
    const philox4x32_key_t key = {{(uint)seed, (uint)(seed >> 32)}};
    const philox4x32_ctr_t bits = philox4x32_R(philox4x32_rounds, counter, key);
    const ulong2 words = (ulong2)(upsample(bits.v[0], bits.v[1]), upsample(bits.v[2], bits.v[3]));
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
