/* The transverse field of a Gaussian bunch, scaled so that far away it is one over the distance. */
#ifndef SHOAL_GAUSSIAN_FIELD_CL
#define SHOAL_GAUSSIAN_FIELD_CL

#include "track/maps.cl"

/* Weideman's series (SIAM J. Numer. Anal. 31, 1497): the coefficients of cos(n a), for n from 1, in
 * (L^2 + t^2) exp(-t^2) with t = L tan(a / 2), halved. These give the Faddeeva function to 3e-15. */
#define WEIDEMAN_L 5.25
#define WEIDEMAN_TERMS 38
constant double weideman[WEIDEMAN_TERMS] = {
    2.85990672909694,        2.573457672478439,       2.1560489498920354,     1.6789676334905872,
    1.2121771621268824,      0.8084788326252634,      0.4956546519068288,     0.2773731562042197,
    0.1402747672735649,      0.06315414557020949,     0.0247026431761063,     0.008024306536575637,
    0.0019458680390158118,   0.00022106145436890116,  -7.530715770848638e-05, -5.064271089191569e-05,
    -1.1927525659376595e-05, 8.490863600615002e-07,   1.52968706799112e-06,   3.840530636133097e-07,
    -6.037362775925728e-08,  -6.094145692070631e-08,  -8.063831563244145e-09, 5.6469467404948225e-09,
    2.2322996683742404e-09,  -2.9681961186648795e-10, -3.514589441751138e-10, -1.6679263675652193e-11,
    4.673864474171419e-11,   8.525517190743392e-12,   -5.835860271952225e-12, -1.8625934299121915e-12,
    7.241730986627648e-13,   3.411853927155721e-13,   -9.373696361085147e-14, -5.90041943920336e-14,
    1.3299733091059948e-14,  1.0040790099855603e-14};

/* w(x + i y), for y of at least 0. */
INLINE field faddeeva(real x, real y)
{
    const real height = WEIDEMAN_L + y, scale = 1 / fma(height, height, x * x);
    const field pole = {height * scale, x * scale}; /* 1 / (L - i z) */
    const field mapped = {FMA(2 * WEIDEMAN_L, pole.re, -1), 2 * WEIDEMAN_L * pole.im};
    /* Real coefficients allow a real recurrence, at half the cost of Horner's rule. */
    const real trace = 2 * mapped.re, norm = fma(mapped.re, mapped.re, mapped.im * mapped.im);
    real last = weideman[WEIDEMAN_TERMS - 1], earlier = 0;
#pragma unroll
    for (int n = WEIDEMAN_TERMS - 2; n > 0; n--) {
        const real next = fma(trace, last, FMA(-norm, earlier, weideman[n]));
        earlier = last;
        last = next;
    }
    const field sum = {fma(trace, last, 2 * FMA(-norm, earlier, weideman[0])), 2 * mapped.im * last};
    const field factor = {fma(sum.re, pole.re, FMA(-sum.im, pole.im, M_2_SQRTPI / 2)),
                          fma(sum.re, pole.im, sum.im * pole.re)};
    return (field){fma(factor.re, pole.re, -factor.im * pole.im),
                   fma(factor.re, pole.im, factor.im * pole.re)};
}

typedef struct {
    real x, y;
    real density; /* over that at the centre */
} bunch_field;

/* As in shoal_beam_lens. */
typedef struct {
    real decay_x, decay_y, aspect, inverse_aspect, inverse_focus;
} bunch_shape;

INLINE bunch_field round_field(real x, real y, real decay)
{
    const real square = fma(x, x, y * y), outside = expm1(-decay * square);
    const real gradient = square > 0 ? -outside / square : 0;
    return (bunch_field){gradient * x, gradient * y, 1 + outside};
}

INLINE real with_sign_of(real value, real coordinate)
{
    return coordinate > 0 ? value : coordinate < 0 ? -value : 0;
}

/* After Bassetti and Erskine. */
INLINE bunch_field elliptical_field(real x, real y, bunch_shape shape)
{
    const double negligible = -40; /* long-range encounters are spared half the work */
    const real exponent = -fma(shape.decay_x * x, x, shape.decay_y * y * y);
    const real u = fabs(x) * shape.inverse_focus, v = fabs(y) * shape.inverse_focus;
    const mask is_tall = shape.aspect > 1, is_near = exponent > negligible;
    field w = faddeeva(is_tall ? v : u, is_tall ? u : v);
    real density = 0;
    if (any_lane(is_near)) {
        const real inner_u = u * shape.aspect, inner_v = v * shape.inverse_aspect;
        const field inner = faddeeva(is_tall ? inner_v : inner_u, is_tall ? inner_u : inner_v);
        density = is_near ? exp(exponent) : 0;
        w.re = is_near ? fma(-density, inner.re, w.re) : w.re;
        w.im = is_near ? fma(-density, inner.im, w.im) : w.im;
    }
    const real scale = 2 / M_2_SQRTPI * shape.inverse_focus;
    return (bunch_field){with_sign_of(scale * (is_tall ? w.re : w.im), x),
                         with_sign_of(scale * (is_tall ? w.im : w.re), y), density};
}

INLINE bunch_field gaussian_field(real x, real y, bunch_shape shape)
{
    const mask is_round = shape.inverse_focus == 0;
    bunch_field e = {0, 0, 0};
    if (any_lane(!is_round)) e = elliptical_field(x, y, shape);
    if (any_lane(is_round)) {
        const bunch_field round = round_field(x, y, shape.decay_x);
        e = (bunch_field){is_round ? round.x : e.x, is_round ? round.y : e.y,
                          is_round ? round.density : e.density};
    }
    return e;
}

#endif
