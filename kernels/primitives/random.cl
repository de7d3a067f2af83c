/* Counter-based random bits: they depend on the seed, the stream and a global index, and nothing else. */
#ifndef SHOAL_RANDOM_CL
#define SHOAL_RANDOM_CL

#include "philox.cl"

static inline __attribute__((always_inline)) philox4x32_ctr_t random_words(ulong seed, ulong stream,
                                                                           ulong index)
{
    const philox4x32_ctr_t counter = {{(uint)index, (uint)(index >> 32), (uint)stream, (uint)(stream >> 32)}};
    const philox4x32_key_t key = {{(uint)seed, (uint)(seed >> 32)}};
    return philox4x32_R(philox4x32_rounds, counter, key);
}

static inline __attribute__((always_inline)) uint4 random_bits(ulong seed, ulong stream, ulong index)
{
    const philox4x32_ctr_t bits = random_words(seed, stream, index);
    return (uint4)(bits.v[0], bits.v[1], bits.v[2], bits.v[3]);
}

#endif
