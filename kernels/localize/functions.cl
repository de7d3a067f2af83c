/* Elementary functions of packs, good to about 1e-6. A GPU has instructions for them; a CPU driver's own take
 * ten times as long as these series. Part of packs.cl. */
#if IS_GPU
#define lanes_exp2 native_exp2
#define lanes_log2 native_log2
#define lanes_sqrt native_sqrt
#define lanes_rsqrt native_rsqrt

INLINE floats lanes_sincos(floats angle, floats *cosine)
{
    *cosine = native_cos(angle);
    return native_sin(angle);
}
#else
#define lanes_sqrt sqrt
#define lanes_rsqrt(value) (1 / sqrt(value))

/* No less than 2^-60, whose square is still a normal float. */
INLINE floats lanes_exp2(floats power)
{
    power = power > -60 ? power : (floats)-60;
    const floats rounded = power + ROUNDER, x = (power - (rounded - ROUNDER)) * M_LN2_F;
    floats series = 1;
#pragma unroll
    for (int order = 6; order > 0; order--) series = FMA(series, x * (1.0F / (float)order), 1);
    return LANED(as_float)(LANED(as_uint)(series) + (LANED(as_uint)(rounded) << 23));
}

/* Of a positive normal float, by the series of the inverse hyperbolic tangent. */
INLINE floats lanes_log2(floats value)
{
    const ints exponent = (LANED(as_int)(value) - as_int(M_SQRT1_2_F)) >> 23;
    const floats mantissa = LANED(as_float)(LANED(as_int)(value) - exponent * (1 << 23));
    const floats x = (mantissa - 1) / (mantissa + 1), square = x * x;
    const floats series = FMA(FMA(FMA(square, 1.0F / 7, 1.0F / 5), square, 1.0F / 3), square, 1);
    return FMA(series, x * (2 * M_LOG2E_F), LANED(convert_float)(exponent));
}

INLINE floats lanes_sincos(floats angle, floats *cosine)
{
    const floats rounded = FMA(angle, M_1_PI_F, ROUNDER), x = FMA(rounded - ROUNDER, -M_PI_F, angle),
                 square = x * x;
    floats odd = 1, even = 1;
#pragma unroll
    for (int order = 10; order > 0; order -= 2) {
        odd = FMA(odd, square * (-1.0F / (float)(order * (order + 1))), 1);
        even = FMA(even, square * (-1.0F / (float)(order * (order - 1))), 1);
    }
    /* The last bit of rounded says whether the half turns are odd. */
    const uints sign = LANED(as_uint)(rounded) << 31;
    *cosine = LANED(as_float)(LANED(as_uint)(even) ^ sign);
    return LANED(as_float)(LANED(as_uint)(odd * x) ^ sign);
}
#endif
