/* A particle within a turn, and how it is formed from, and returns to, the stored coordinates. */
#ifndef SHOAL_MOTION_CL
#define SHOAL_MOTION_CL

#include "device/lanes.cl"

typedef struct {
    real x, px, y, py, zeta, delta;
} coordinates;

typedef struct {
    double unit; /* of length within a turn, in metres: a power of two */
    double inverse_beta0, inverse_gamma0_squared;
} constants;

/* Drifts keep no account of the path. By parts, the integral of x'^2 / 2 along them is the change in
 * x x' / 2, less half the sum of x times each change in x'. So since zeta was last settled, the particle has
 * gone further than the reference by  detour + (x x' + y y' - virial / momentum) / 2. */
typedef struct {
    real x, y, slope_x, slope_y; /* slopes are px / momentum and py / momentum */
    real delta, inverse_momentum;
    real virial; /* sum of x dpx + y dpy over the kicks */
    real detour;
    real zeta;
    whole alarm; /* see ALARM_BIT */
} motion;

/* This bit of a double is set just when its size is 2 or more, or it is NaN. The host chooses the unit so
 * that 2 lies within the global limit; watching the limit then costs one bitwise OR a step. */
#define ALARM_BIT (1L << 62)

INLINE void watch(motion *m, real position)
{
#if WATCH_LIMIT
    m->alarm |= as_whole(position);
#endif
}

INLINE void alarm_unless(motion *m, mask inside)
{
    m->alarm = inside ? m->alarm : (whole)ALARM_BIT;
}

INLINE mask is_alarmed(const motion *m)
{
    return (m->alarm & ALARM_BIT) != 0;
}

INLINE real position_dot_slope(const motion *m)
{
    return fma(m->x, m->slope_x, m->y * m->slope_y);
}

/* Ends a map that kept its own account of the path, and began when position_dot_slope was dot_before. */
INLINE void end_map(motion *m, real extra_path, real dot_before)
{
    m->detour += FMA(0.5, dot_before - position_dot_slope(m), extra_path);
    watch(m, m->x);
    watch(m, m->y);
}

INLINE void restart_path(motion *m)
{
    m->virial = 0;
    m->detour = -0.5 * position_dot_slope(m);
}

/* (1 + delta)^2 - 1, without the cancellation. */
INLINE real momentum_squared_excess(const motion *m)
{
    return fma(m->delta, m->delta, m->delta + m->delta);
}

/* Brings zeta up to date, length metres after it last was. Returns beta0 / beta. */
INLINE real settle(motion *m, double length, constants k)
{
    const real gain = momentum_squared_excess(m) * (m->inverse_momentum * m->inverse_momentum) *
                      k.inverse_gamma0_squared; /* 1 - slowness^2 */
    const real slowness = sqrt(1 - gain);
    const real extra_path = FMA(0.5, fma(-m->virial, m->inverse_momentum, position_dot_slope(m)), m->detour);
    m->zeta += fma(-slowness * k.unit, extra_path, length * gain / (1 + slowness));
    restart_path(m);
    return slowness;
}

INLINE real pzeta_of(const motion *m, real slowness)
{
    return momentum_squared_excess(m) / FMA(slowness, 1 + m->delta, 1);
}

/* Once zeta is settled. The slopes are left as they were. */
INLINE void set_momentum(motion *m, real squared_excess)
{
    m->delta = squared_excess / (1 + sqrt(1 + squared_excess));
    m->inverse_momentum = 1 / (1 + m->delta);
}

INLINE motion start_motion(const volatile coordinates *c, constants k)
{
    motion m;
    m.x = c->x * (1 / k.unit);
    m.y = c->y * (1 / k.unit);
    m.delta = c->delta;
    m.inverse_momentum = 1 / (1 + m.delta);
    m.slope_x = c->px * m.inverse_momentum;
    m.slope_y = c->py * m.inverse_momentum;
    m.zeta = c->zeta;
    m.alarm = 0;
    restart_path(&m);
    watch(&m, m.x);
    watch(&m, m.y);
    return m;
}

/* Once zeta is settled. */
INLINE coordinates coordinates_of(const motion *m, constants k)
{
    return (coordinates){m->x * k.unit, fma(m->slope_x, m->delta, m->slope_x),
                         m->y * k.unit, fma(m->slope_y, m->delta, m->slope_y),
                         m->zeta,       m->delta};
}

/* Where taken, the coordinates of m replace c. */
INLINE void take_coordinates(volatile coordinates *c, const motion *m, mask taken, constants k)
{
    const coordinates now = coordinates_of(m, k);
    c->x = taken ? now.x : c->x;
    c->y = taken ? now.y : c->y;
    c->px = taken ? now.px : c->px;
    c->py = taken ? now.py : c->py;
    c->zeta = taken ? now.zeta : c->zeta;
    c->delta = taken ? now.delta : c->delta;
}

#endif
