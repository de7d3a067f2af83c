/* Drifts, kicks and changes of frame. step_kinds.h says what their operands are. */
#ifndef SHOAL_MAPS_CL
#define SHOAL_MAPS_CL

#include "track/motion.cl"

INLINE void drift_x(motion *m, double length)
{
    m->x = FMA(length, m->slope_x, m->x);
    watch(m, m->x);
}

INLINE void drift(motion *m, double2 lengths)
{
    drift_x(m, lengths.x);
    m->y = FMA(lengths.y, m->slope_y, m->y);
    watch(m, m->y);
}

INLINE real slope_squared(const motion *m)
{
    return fma(m->slope_x, m->slope_x, m->slope_y * m->slope_y);
}

INLINE void exact_drift(motion *m, double length)
{
    const real slope = slope_squared(m), path = length * rsqrt(1 - slope);
    m->x = fma(path, m->slope_x, m->x);
    m->y = fma(path, m->slope_y, m->y);
    m->detour += fma(-0.5 * slope, path, path - length);
    watch(m, m->x);
    watch(m, m->y);
}

INLINE void kick_x(motion *m, real dpx)
{
    m->slope_x = fma(dpx, m->inverse_momentum, m->slope_x);
    m->virial = fma(dpx, m->x, m->virial);
}

INLINE void kick(motion *m, real dpx, real dpy)
{
    kick_x(m, dpx);
    m->slope_y = fma(dpy, m->inverse_momentum, m->slope_y);
    m->virial = fma(dpy, m->y, m->virial);
}

INLINE void bend(motion *m, double angle, double focusing, double offset)
{
    kick_x(m, FMA(focusing, m->x, FMA(angle, m->delta, offset)));
    m->detour = FMA(angle, m->x, m->detour);
}

INLINE void lens(motion *m, double2 strength)
{
    kick(m, strength.x * m->x, strength.y * m->y);
}

INLINE void sextupole(motion *m, double2 strength)
{
    kick(m, strength.x * fma(m->x, m->x, -m->y * m->y), strength.y * m->y * m->x);
}

INLINE void curved_gradient(motion *m, double strength)
{
    kick(m, strength * fma(0.5 * m->y, m->y, -m->x * m->x), strength * m->y * m->x);
}

typedef struct {
    real re, im;
} field;

/* One round of Horner's rule in x + i y. */
INLINE field next_order(field sum, const motion *m, double2 coefficient)
{
    field next;
    next.re = fma(sum.re, m->x, FMA(-sum.im, m->y, coefficient.x));
    next.im = fma(sum.re, m->y, FMA(sum.im, m->x, coefficient.y));
    return next;
}

INLINE field polynomial(const motion *m, global const double2 *coefficients, uint count)
{
    field sum = {coefficients[0].x, coefficients[0].y};
    for (uint n = 1; n < count; n++) sum = next_order(sum, m, coefficients[n]);
    return sum;
}

/* The real part of sum times x + i y. */
INLINE real raised_real(field sum, const motion *m)
{
    return fma(sum.re, m->x, -sum.im * m->y);
}

INLINE void shift(motion *m, double2 by)
{
    m->x -= by.x;
    m->y -= by.y;
    m->detour = FMA(0.5 * by.x, m->slope_x, FMA(0.5 * by.y, m->slope_y, m->detour));
    watch(m, m->x);
    watch(m, m->y);
}

INLINE void turn_pair(real *u, real *v, real cosine, real sine)
{
    const real turned = fma(cosine, *u, sine * *v);
    *v = fma(cosine, *v, -sine * *u);
    *u = turned;
}

INLINE void roll(motion *m, double cosine, double sine)
{
    turn_pair(&m->x, &m->y, cosine, sine);
    turn_pair(&m->slope_x, &m->slope_y, cosine, sine);
    watch(m, m->x);
    watch(m, m->y);
}

/* Turns the frame about y, and carries the particle along its line to the new plane. */
INLINE void yaw(motion *m, double cosine, double sine)
{
    const real before = position_dot_slope(m), slope_s = sqrt(1 - slope_squared(m));
    real turned_s = slope_s;
    turn_pair(&turned_s, &m->slope_x, cosine, sine);
    const real reach = m->x / turned_s, path = -sine * reach;
    m->x = reach * slope_s;
    m->y = fma(path, m->slope_y, m->y);
    end_map(m, path, before);
}

#endif
