/* A work-item takes the particles of its tile a pack of LANES at a time. LANES is 4, 8 or 16. */
#ifndef SHOAL_LOCALIZE_PACKS_CL
#define SHOAL_LOCALIZE_PACKS_CL

#include "localize/arguments.h"
#include "primitives/random.cl"

#pragma OPENCL FP_CONTRACT OFF

#define PASTE(a, b) a##b
#define WIDEN(name, lanes) PASTE(name, lanes)
#define LANED(name) WIDEN(name, LANES)
#define INLINE static inline __attribute__((always_inline))
#define FMA(a, b, c) fma((floats)(a), (floats)(b), (floats)(c))
#define TILE_KERNEL __attribute__((reqd_work_group_size(GROUP, 1, 1)))

#if GROUP == 1
/* A lone work-item has none to wait for, and in a kernel with barriers PoCL keeps every variable in memory.
 */
#undef barrier
#define barrier(fences) (void)0
#endif

typedef LANED(float) floats;
typedef LANED(int) ints;
typedef LANED(uint) uints;

typedef union {
    floats all;
    float each[LANES];
} float_lanes;

typedef union {
    uints all;
    uint each[LANES];
} uint_lanes;

typedef struct {
    floats x, y, theta;
} poses;

enum { PACKS_A_TILE = SHOAL_TILE / LANES, PACKS_AN_ITEM = PACKS_A_TILE / GROUP };

/* Adding this to a float below 2^22 leaves the nearest whole number in its last bits. */
#define ROUNDER 0x1.8p23F

INLINE long pack_of(long tile, int turn)
{
    return tile * PACKS_A_TILE + (turn * GROUP + (int)get_local_id(0));
}

/* The last tile of all may be only partly filled. */
INLINE ints is_present(shoal_portion portion, long pack)
{
    uint_lanes numbers;
    for (int lane = 0; lane < LANES; lane++) numbers.each[lane] = lane;
    return LANED(as_int)(numbers.all) < (int)min(portion.count - pack * LANES, (long)LANES);
}

#include "localize/functions.cl"

INLINE floats wrap(floats angle)
{
    return FMA(FMA(angle, 0.5F * M_1_PI_F, ROUNDER) - ROUNDER, -2 * M_PI_F, angle);
}

/* Of the heaviest particle it is 1, and of one that is not there 0. */
INLINE floats weights_of(global const floats *costs, shoal_portion portion, long pack)
{
    const floats weights = portion.is_even ? (floats)1 : lanes_exp2(portion.least_cost - costs[pack]);
    return is_present(portion, pack) ? weights : (floats)0;
}

INLINE uints masses_of(floats weights, float unit_mass)
{
    return LANED(convert_uint)(weights * unit_mass);
}

typedef struct {
    floats value[4];
} draws;

/* Four numbers between 0 and 1 for each of the particles from this index on. */
INLINE draws draw_uniform(shoal_dice dice, long first)
{
    uint_lanes words[4];
    for (int lane = 0; lane < LANES; lane++) {
        const philox4x32_ctr_t bits = random_words(dice.seed, dice.stream, first + lane);
#pragma unroll
        for (int i = 0; i < 4; i++) words[i].each[lane] = bits.v[i];
    }
    draws uniform;
    for (int i = 0; i < 4; i++)
        uniform.value[i] = LANED(as_float)(words[i].all >> 9 | 0x3F800000U) - (1 - 0x1p-24F);
    return uniform;
}

INLINE draws to_gaussian(draws uniform)
{
    draws gaussian;
    for (int i = 0; i < 4; i += 2) {
        const floats radius = lanes_sqrt(fabs(2 * M_LN2_F * lanes_log2(uniform.value[i])));
        floats cosine;
        gaussian.value[i] = radius * lanes_sincos(FMA(uniform.value[i + 1], 2 * M_PI_F, -M_PI_F), &cosine);
        gaussian.value[i + 1] = radius * cosine;
    }
    return gaussian;
}

#endif
