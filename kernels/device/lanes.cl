/* The types that hot kernels are written over: LANES is 1 on a GPU and the vector width on a CPU.
 * Results must not depend on that width, so nothing is fused unless it says fma. */
#ifndef SHOAL_LANES_CL
#define SHOAL_LANES_CL

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define PASTE(a, b) a##b
#define WIDEN(name, lanes) PASTE(name, lanes)

/* A mask is what comparing gives. Use it only with && || | ! ?: and any_lane, where scalars and vectors
 * agree.
 */
#if LANES == 1
typedef double real;
typedef long whole;
typedef bool mask;
#define as_whole as_long
#define as_real as_double
#define any_lane(lanes) (lanes)
#else
typedef WIDEN(double, LANES) real;
typedef WIDEN(long, LANES) whole;
typedef whole mask;
#define as_whole WIDEN(as_long, LANES)
#define as_real WIDEN(as_double, LANES)
#define any_lane any
#endif

#define INLINE static inline __attribute__((always_inline))

/* Unlike the built-in, this takes scalars beside vectors. */
#define FMA(a, b, c) fma((real)(a), (real)(b), (real)(c))

typedef union {
    whole all;
    long each[LANES];
} lane_array;

INLINE whole lane_numbers(void)
{
    lane_array numbers;
    for (int lane = 0; lane < LANES; lane++) numbers.each[lane] = lane;
    return numbers.all;
}

/* A lane whose slot is negative loads 0 and stores nothing. */
INLINE whole load_lanes(global const long *column, whole slots)
{
    lane_array values = {slots};
    for (int lane = 0; lane < LANES; lane++)
        values.each[lane] = values.each[lane] >= 0 ? column[values.each[lane]] : 0;
    return values.all;
}

INLINE void store_lanes(global long *column, whole slots, whole values)
{
    const lane_array where = {slots}, what = {values};
#if LANES > 1
    /* Single stores that miss the cache would fill a CPU's queue for them. */
    if (slots.s0 >= 0 && all(slots == slots.s0 + lane_numbers())) {
        WIDEN(vstore, LANES)(values, 0, column + slots.s0);
        return;
    }
#endif
    for (int lane = 0; lane < LANES; lane++)
        if (where.each[lane] >= 0) column[where.each[lane]] = what.each[lane];
}

/* A driver's vector sine may choose its method by all lanes at once, so that a lane's last bit depends on
 * its neighbours. This one is within two units in the last place for angles up to 1e9. */
INLINE real lane_sin(real angle)
{
    const double rounder = 0x1.8p52, pi_remainder = 1.2246467991473532e-16;
    const real rounded = FMA(angle, M_1_PI, rounder), half_turns = rounded - rounder;
    const real x = FMA(half_turns, -pi_remainder, FMA(half_turns, -M_PI, angle)), square = x * x;
    real series = 1 / 51090942171709440000.0; /* Taylor's, from 21! down */
    series = FMA(series, square, -1 / 121645100408832000.0);
    series = FMA(series, square, 1 / 355687428096000.0);
    series = FMA(series, square, -1 / 1307674368000.0);
    series = FMA(series, square, 1 / 6227020800.0);
    series = FMA(series, square, -1 / 39916800.0);
    series = FMA(series, square, 1 / 362880.0);
    series = FMA(series, square, -1 / 5040.0);
    series = FMA(series, square, 1 / 120.0);
    series = FMA(series, square, -1 / 6.0);
    /* The last bit of rounded says whether half_turns is odd, and so gives the sign. */
    return as_real(as_whole(FMA(series * square, x, x)) ^ (as_whole(rounded) << 63));
}

INLINE real lane_cos(real angle)
{
    return lane_sin(M_PI_2 - angle);
}

#endif
