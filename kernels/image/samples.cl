/* Samples of type IN become floats, LANES at a time, and then samples of type OUT. LANES is 1 on a GPU. A
 * sample's bits must not depend on its tile, so nothing is fused unless it says fma. */
#ifndef SHOAL_SAMPLES_CL
#define SHOAL_SAMPLES_CL

#include "image/arguments.h"

#pragma OPENCL FP_CONTRACT OFF

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")

#if LANES == 1
#define LANES_OF(type) type
#define LOAD(from) (*(from))
#define STORE(values, to) (*(to) = (values))
#define CONVERT(type, values) ((type)(values))
#define ANY(conditions) (conditions)
#else
#define LANES_OF(type) JOIN(type, LANES)
#define LOAD(from) JOIN(vload, LANES)(0, from)
/* PoCL's vstore, convert and any go piece by piece. Compilers for CPUs are all Clang, whose own do not. */
#define STORE(values, to)                                                                                    \
    do {                                                                                                     \
        const __typeof__(values) stored = values;                                                            \
        __builtin_memcpy(to, &stored, sizeof stored);                                                        \
    } while (0)
#define CONVERT(type, values) __builtin_convertvector(values, LANES_OF(type))
#define ANY(conditions) (__builtin_reduce_min((conditions) >> 31) != 0)
#endif

typedef LANES_OF(float) floats;
typedef LANES_OF(int) ints;

INLINE ints lane_numbers(void)
{
    int each[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) each[lane] = lane;
    return LOAD(each);
}

/* In both, NaN gives 0. Each kind of device has one instruction for its own spelling. */
INLINE floats positive_part(floats values)
{
    return LANES == 1 ? fmax(values, 0.0F) : values > 0 ? values : 0;
}

INLINE floats confine(floats values, float most)
{
    const floats positive = positive_part(values);
    return positive < most ? positive : most;
}

/* Integers are clipped, and rounded to the nearest, with ties to the even one. */
INLINE LANES_OF(OUT) finish(floats values)
{
    if (sizeof(OUT) > sizeof(ushort)) return CONVERT(OUT, values);
    const floats shifted = confine(values, sizeof(OUT) == 1 ? UCHAR_MAX : USHRT_MAX) + 0x1p23F;
    return CONVERT(OUT, JOIN(as_, LANES_OF(int))(shifted)); /* the number is now in the lowest bits */
}

/* These touch only the first count samples. On a GPU there must be one. */
INLINE floats load_samples(global const IN *from, int count)
{
    if (LANES == 1 || count >= LANES) return CONVERT(float, LOAD(from));
    float each[LANES];
    for (int lane = 0; lane < LANES; lane++) each[lane] = lane < count ? (float)from[lane] : 0;
    return LOAD(each);
}

INLINE void store_samples(floats values, global OUT *to, int count)
{
    if (LANES == 1 || count >= LANES) {
        STORE(finish(values), to);
        return;
    }
    OUT each[LANES];
    STORE(finish(values), each);
    for (int lane = 0; lane < count; lane++) to[lane] = each[lane];
}

#endif
