/* The tests that raise a particle's alarm. Boundaries are inside, and NaN is outside. */
#ifndef SHOAL_APERTURES_CL
#define SHOAL_APERTURES_CL

#include "track/motion.cl"

INLINE mask is_between(real value, double2 bounds)
{
    return value >= bounds.x && value <= bounds.y;
}

INLINE mask is_in_centred_box(const motion *m, double2 half_size)
{
    return fabs(m->x) <= half_size.x && fabs(m->y) <= half_size.y;
}

INLINE mask is_in_ellipse(real x, real y, double2 weights, double bound)
{
    return FMA(x * x, weights.x, y * y * weights.y) <= bound;
}

INLINE real distance_beyond(real value, double2 bounds)
{
    return value > bounds.y ? value - bounds.y : bounds.x - value;
}

INLINE mask is_within_corners(const motion *m, double2 centres_x, double2 centres_y, double2 weights)
{
    const real dx = distance_beyond(m->x, centres_x), dy = distance_beyond(m->y, centres_y);
    return dx <= 0 || dy <= 0 || is_in_ellipse(dx, dy, weights, weights.x * weights.y);
}

/* The even-odd rule, which most particles are spared by lying within the circle. */
INLINE mask is_in_polygon(const motion *m, double radius_squared, global const double2 *edges, uint words)
{
    const mask in_circle = fma(m->x, m->x, m->y * m->y) < radius_squared;
    if (!any_lane(!in_circle)) return in_circle;
    mask odd = 0;
    for (uint i = 0; i < words; i += 2) {
        const double2 vertex = edges[i], edge = edges[i + 1];
        const mask spans = (vertex.y > m->y) != (edge.y > m->y);
        odd = odd != (spans && m->x < FMA(edge.x, m->y - vertex.y, vertex.x));
    }
    return in_circle || odd;
}

INLINE void zeta_box(motion *m, double length, double2 zeta_bounds, double2 pzeta_bounds, constants k)
{
    const real pzeta = pzeta_of(m, settle(m, length, k));
    alarm_unless(m, is_between(m->zeta, zeta_bounds) && is_between(pzeta, pzeta_bounds));
}

#endif
