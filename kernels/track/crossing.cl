/* Hirata's beam-beam map in six dimensions: boost until the beams meet head on, and pass each slice. */
#ifndef SHOAL_CROSSING_CL
#define SHOAL_CROSSING_CL

#include "track/bunches.h"
#include "track/gaussian_field.cl"

typedef struct {
    real x, px, y, py, zeta, pzeta;
} canonical;

/* The longitudinal momentum, and what it lacks of the whole. */
typedef struct {
    real forward, deficit;
} heading;

INLINE heading heading_of(const canonical *c)
{
    const real whole_momentum = 1 + c->pzeta, across = fma(c->px, c->px, c->py * c->py);
    const real forward = sqrt(fma(whole_momentum, whole_momentum, -across));
    return (heading){forward, across / (whole_momentum + forward)};
}

INLINE real in_plane(real x, real y, global const shoal_crossing *crossing)
{
    return FMA(crossing->plane_x, x, crossing->plane_y * y);
}

INLINE void boost(canonical *c, global const shoal_crossing *crossing)
{
    const real tilt = heading_of(c).deficit * crossing->tangent, sweep = c->zeta * crossing->tangent;
    c->pzeta = FMA(crossing->tangent, tilt - in_plane(c->px, c->py, crossing), c->pzeta);
    c->px = FMA(-crossing->plane_x, tilt, c->px) / crossing->cosine;
    c->py = FMA(-crossing->plane_y, tilt, c->py) / crossing->cosine;
    const heading boosted = heading_of(c);
    const real flight = in_plane(c->x, c->y, crossing) * crossing->sine / boosted.forward;
    c->x += FMA(crossing->plane_x, sweep, flight * c->px);
    c->y += FMA(crossing->plane_y, sweep, flight * c->py);
    c->zeta = fma(-flight, boosted.deficit, c->zeta / crossing->cosine);
}

INLINE void unboost(canonical *c, global const shoal_crossing *crossing)
{
    const heading boosted = heading_of(c);
    const double sine = crossing->sine, cosine = crossing->cosine;
    const real flight =
        sine * FMA(-sine, c->zeta, in_plane(c->x, c->y, crossing)) /
        FMA(sine, FMA(sine, boosted.deficit, in_plane(c->px, c->py, crossing)), boosted.forward);
    c->zeta = cosine * fma(flight, boosted.deficit, c->zeta);
    const real sweep = c->zeta * crossing->tangent, tilt = boosted.deficit * (cosine * sine);
    c->x -= FMA(crossing->plane_x, sweep, flight * c->px);
    c->y -= FMA(crossing->plane_y, sweep, flight * c->py);
    c->px = FMA(cosine, c->px, crossing->plane_x * tilt);
    c->py = FMA(cosine, c->py, crossing->plane_y * tilt);
    c->pzeta = FMA(crossing->tangent, in_plane(c->px, c->py, crossing) - tilt, c->pzeta);
}

/* A slice's principal axes where it meets the particle. Rates are along s. */
typedef struct {
    real cosine, sine, turning_rate;
    real sum, gap, sum_rate, gap_rate; /* of its two variances */
} principal_axes;

INLINE principal_axes find_axes(global const shoal_bunch_slice *slice, real s, double singular)
{
    const real xx = fma(s, FMA(slice->pxpx, s, 2 * slice->xpx), (real)slice->xx);
    const real yy = fma(s, FMA(slice->pypy, s, 2 * slice->ypy), (real)slice->yy);
    const real skew = 2 * fma(s, FMA(slice->pxpy, s, slice->xpy + slice->pxy), (real)slice->xy);
    const real xx_rate = 2 * FMA(slice->pxpx, s, slice->xpx), yy_rate = 2 * FMA(slice->pypy, s, slice->ypy);
    const real skew_rate = 2 * FMA(2 * slice->pxpy, s, slice->xpy + slice->pxy);
    const real upright = xx - yy, upright_rate = xx_rate - yy_rate;

    /* A round slice has no axes but those along which it is growing. */
    const mask is_round = fma(upright, upright, skew * skew) < singular;
    const real u = is_round ? upright_rate : upright, v = is_round ? skew_rate : skew;
    const real size = sqrt(fma(u, u, v * v)), signed_size = u < 0 ? -size : size;
    const mask has_axes = size > 0 && !(is_round && size * size * size < 8 * singular);
    const real cosine_2 = has_axes ? u / signed_size : 1, sine_2 = has_axes ? v / signed_size : 0;
    principal_axes axes = {.sum = xx + yy, .sum_rate = xx_rate + yy_rate, .gap = is_round ? 0 : signed_size};
    axes.cosine = sqrt(FMA(0.5, cosine_2, 0.5));
    axes.sine = 0.5 * sine_2 / axes.cosine;
    axes.gap_rate = has_axes ? fma(cosine_2, upright_rate, sine_2 * skew_rate) : 0;
    axes.turning_rate = axes.gap != 0 ? 0.5 * fma(cosine_2, skew_rate, -sine_2 * upright_rate) / axes.gap : 0;
    return axes;
}

INLINE bunch_shape shape_of(principal_axes axes, double least_sigma_gap)
{
    const real sigma_x = sqrt(0.5 * (axes.sum + axes.gap)), sigma_y = sqrt(0.5 * (axes.sum - axes.gap));
    const mask is_round = fabs(sigma_x - sigma_y) < least_sigma_gap || axes.gap == 0;
    const real mean = 0.5 * (sigma_x + sigma_y);
    const real inverse_x = 1 / (is_round ? mean : sigma_x), inverse_y = 1 / (is_round ? mean : sigma_y);
    return (bunch_shape){0.5 * inverse_x * inverse_x, 0.5 * inverse_y * inverse_y, sigma_y * inverse_x,
                         sigma_x * inverse_y, is_round ? 0 : 1 / sqrt(2 * fabs(axes.gap))};
}

/* How the potential changes along s, because the variances do. */
INLINE real swelling_force(real x, real y, bunch_field e, bunch_shape shape, principal_axes axes)
{
    const double on_axis = 1e-14;
    const real x_rate = axes.sum_rate + axes.gap_rate, y_rate = axes.sum_rate - axes.gap_rate; /* doubled */
    const real square = fma(x, x, y * y), peak = 2 * shape.decay_x * e.density;
    const real round =
        fma(fma(y, e.y, -x * e.x), 2 * axes.gap_rate, peak * fma(x * x, x_rate, y * y * y_rate));
    const real shared = fma(x, e.x, FMA(y, e.y, -1));
    const real elliptical = fma(fma(shape.inverse_aspect, e.density, shared), y_rate,
                                -fma(shape.aspect, e.density, shared) * x_rate);
    const mask is_round = shape.inverse_focus == 0;
    const real force = 0.25 * (is_round ? round : elliptical) / (is_round ? square : axes.gap);
    return is_round && square < on_axis ? 0.5 * shape.decay_x * axes.sum_rate : force;
}

INLINE void pass_slice(canonical *c, global const shoal_bunch_slice *slice,
                       global const shoal_crossing *crossing, double strength)
{
    const real s = 0.5 * (c->zeta - slice->zeta), px = c->px - slice->px, py = c->py - slice->py;
    const principal_axes axes = find_axes(slice, s, crossing->singular);
    const bunch_shape shape = shape_of(axes, crossing->least_sigma_gap);
    real x = fma(s, px, c->x - slice->x), y = fma(s, py, c->y - slice->y);
    turn_pair(&x, &y, axes.cosine, axes.sine);
    const bunch_field e = gaussian_field(x, y, shape);
    const real along = fma(axes.turning_rate, fma(e.x, y, -e.y * x), swelling_force(x, y, e, shape, axes));

    real dpx = strength * e.x, dpy = strength * e.y;
    turn_pair(&dpx, &dpy, axes.cosine, -axes.sine);
    c->pzeta += 0.5 * FMA(strength, along, fma(dpx, FMA(0.5, dpx, px), dpy * FMA(0.5, dpy, py)));
    c->x = fma(-s, dpx, c->x);
    c->y = fma(-s, dpy, c->y);
    c->px += dpx;
    c->py += dpy;
}

INLINE void displace(canonical *c, double sign, global const double *by)
{
    *c = (canonical){c->x + sign * by[0],  c->px + sign * by[1],   c->y + sign * by[2],
                     c->py + sign * by[3], c->zeta + sign * by[4], c->pzeta + sign * by[5]};
}

INLINE void cross_bunch(motion *m, double2 operands, global const double2 *words, uint word_count,
                        constants k)
{
    global const shoal_crossing *crossing = (global const shoal_crossing *)words;
    global const shoal_bunch_slice *end = (global const shoal_bunch_slice *)(words + word_count);
    const real pzeta = pzeta_of(m, settle(m, operands.x, k)), momentum = 1 + m->delta;
    canonical c = {m->x * k.unit, m->slope_x * momentum, m->y * k.unit, m->slope_y * momentum, m->zeta,
                   pzeta};
    displace(&c, -1, crossing->centre);
    boost(&c, crossing);
    for (global const shoal_bunch_slice *slice = (global const shoal_bunch_slice *)(crossing + 1);
         slice < end; slice++)
        pass_slice(&c, slice, crossing, operands.y * slice->particles);
    unboost(&c, crossing);
    displace(&c, 1, crossing->offset);

    set_momentum(m, c.pzeta * FMA(1 - k.inverse_gamma0_squared, c.pzeta, 2));
    m->x = c.x * (1 / k.unit);
    m->y = c.y * (1 / k.unit);
    m->slope_x = c.px * m->inverse_momentum;
    m->slope_y = c.py * m->inverse_momentum;
    m->zeta = c.zeta;
    restart_path(m);
    watch(m, m->x);
    watch(m, m->y);
}

#endif
