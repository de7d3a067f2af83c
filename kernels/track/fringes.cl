/* The hard-edged fringe fields of magnets, after Forest. */
#ifndef SHOAL_FRINGES_CL
#define SHOAL_FRINGES_CL

#include "track/maps.cl"

/* The kick is -lens y, and the lens's derivatives by the momenta give the rest of the map. */
INLINE void dipole_fringe(motion *m, double k, double depth, double softness)
{
    const real before = position_dot_slope(m), bending = k * m->inverse_momentum;
    const real secant = 1 / sqrt(1 - slope_squared(m)), u = m->slope_x * secant, v = m->slope_y * secant;
    const real spread = FMA(v, v, 1), incidence = u / spread, lag_scale = bending * depth * secant;
    const real lag = lag_scale * FMA(u * u, 1 + spread, 1);
    const real lag_tangent = lane_sin(lag) / lane_cos(lag);
    const real tangent = (incidence - lag_tangent) / FMA(incidence, lag_tangent, 1);

    const real steepness = bending * FMA(tangent, tangent, 1) * secant;
    const real incidence_rate = 1 / (FMA(incidence, incidence, 1) * spread);
    const real by_u = steepness * fma(-2 * lag_scale * u, 1 + spread, incidence_rate);
    const real by_v = -2 * steepness * v * fma(lag_scale * u, u, incidence_rate * incidence);
    const real by_lower_momentum = secant * fma(by_u, u, fma(by_v, v, -steepness * lag));
    const real by_slope_x = fma(by_lower_momentum, m->slope_x, by_u),
               by_slope_y = fma(by_lower_momentum, m->slope_y, by_v);

    const real y = m->y = 2 * m->y / (1 + sqrt(FMA(-2 * by_slope_y, m->y, 1))), square = y * y;
    const real octupole = bending * bending * softness * square;
    m->x = fma(0.5 * by_slope_x, square, m->x);
    m->slope_y = fma(-y, FMA(4, octupole, bending * tangent), m->slope_y);
    end_map(m, square * FMA(0.5, by_lower_momentum, octupole), before);
}

/* With z = x + i y, the polynomials are P, Q and the derivatives of z P and z Q. The particle moves by
 * -(Re(z P) - i Im(z Q)) z over its momentum, and the slopes follow from the map being symplectic. */
INLINE void multipole_fringe(motion *m, global const double2 *words, uint word_count)
{
    const uint terms = word_count / 4;
    global const double2 *derivatives = words + word_count / 2;
    const field p = polynomial(m, words, terms), q = polynomial(m, words + terms, terms);
    const field dp = polynomial(m, derivatives, terms), dq = polynomial(m, derivatives + terms, terms);
    const real before = position_dot_slope(m), x = m->x, y = m->y, softening = m->inverse_momentum;
    const real radial = raised_real(p, m), around = fma(q.re, y, q.im * x);
    const real dx = softening * fma(radial, x, around * y), dy = softening * fma(radial, y, -around * x);

    const real x_by_x = FMA(-softening, fma(dp.re, x, fma(dq.im, y, radial)), 1);
    const real y_by_y = FMA(-softening, fma(-dp.im, y, fma(-dq.re, x, radial)), 1);
    const real x_by_y = -softening * fma(-dp.im, x, fma(dq.re, y, around));
    const real y_by_x = -softening * fma(dp.re, y, fma(-dq.im, x, -around));
    const real scale = 1 / fma(x_by_x, y_by_y, -x_by_y * y_by_x);
    const real slope_x = scale * fma(y_by_y, m->slope_x, -y_by_x * m->slope_y);
    m->slope_y = scale * fma(x_by_x, m->slope_y, -x_by_y * m->slope_x);
    m->slope_x = slope_x;
    m->x -= dx;
    m->y -= dy;
    end_map(m, -fma(m->slope_x, dx, m->slope_y * dy), before);
}

#endif
