/* The motion within a magnet's body. step_kinds.h says what the operands are. Of an arc of the reference
 * orbit, the sagitta is radius (1 - cosine) and the half chord is radius times sine. */
#ifndef SHOAL_FLOWS_CL
#define SHOAL_FLOWS_CL

#include "track/maps.cl"

/* Within a sector, x and the path so far are fractions over one denominator, so that it divides once. */
typedef struct {
    real x, path, denominator;
    real slope_y_squared;
} fractions;

INLINE fractions enter_sector(motion *m)
{
    m->detour = FMA(0.5, position_dot_slope(m), m->detour);
    return (fractions){m->x, 0, 1, m->slope_y * m->slope_y};
}

/* Below this squared slope, the series is as exact as a square root. */
#define GENTLE 2.5e-3

INLINE real gentle_slope_s(real square)
{
    const real tail = FMA(square, FMA(square, -7.0 / 256, -5.0 / 128), -1.0 / 16);
    return FMA(square, FMA(square, FMA(square, tail, -1.0 / 8), -0.5), 1);
}

/* A straight line to the next radial plane, and a kick there. */
INLINE void cross_wedge(motion *m, fractions *f, real slope_s, double curvature, double2 turn, double2 arc,
                        double dpx)
{
    const real offset = FMA(arc.x, slope_s, arc.y * m->slope_x), turned_s = FMA(-curvature, offset, slope_s);
    f->path = fma(f->path, turned_s, FMA(turn.y, f->x, arc.y * f->denominator));
    f->x = fma(f->x, slope_s, offset * f->denominator);
    f->denominator *= turned_s;
    m->slope_x = FMA(turn.x, m->slope_x, FMA(turn.y, slope_s, dpx * m->inverse_momentum));
}

INLINE void leave_sector(motion *m, fractions f, double length, double2 c01, double2 c23, double2 c45)
{
    const real share = 1 / f.denominator;
    const real x = m->x = f.x * share, y = m->y = fma(f.path * share, m->slope_y, m->y);
    const real dpx = fma(FMA(c23.x, x, c01.y), x, FMA(c23.y * y, y, c01.x));
    m->slope_x = fma(dpx, m->inverse_momentum, m->slope_x);
    m->slope_y = fma(FMA(c45.y, x, c45.x) * y, m->inverse_momentum, m->slope_y);
    end_map(m, FMA(f.path, share, -length), 0);
}

/* The sum over j of (-z)^j / (2 j + order)!. The host keeps z small by cutting magnets into pieces. */
INLINE real stumpff(real z, int order)
{
    double term = order == 2 ? 1 / 20922789888000.0 : 1 / 355687428096000.0; /* j = 7 */
    real sum = term;
#pragma unroll
    for (int j = 7; j > 0; j--) {
        term *= (2 * j + order) * (2 * j + order - 1);
        sum = FMA(-z, sum, term);
    }
    return sum;
}

/* Solves u'' = force - focusing u, and gives the integral of u. Returns what the path exceeds the length by,
 * which follows by parts from the conserved u'^2 + focusing u^2 - 2 force u. */
INLINE real oscillate(real *u, real *slope, real focusing, real force, double length, real *integral)
{
    const double square = length * length;
    const real second = square * stumpff(focusing * square, 2);
    const real third = square * length * stumpff(focusing * square, 3), first = FMA(-focusing, third, length);
    const real pull = fma(-focusing, *u, force), dot_before = *u * *slope;
    const real conserved = fma(*slope, *slope, -*u * (pull + force));
    *integral = FMA(length, *u, fma(*slope, second, pull * third));
    *u += fma(*slope, first, pull * second);
    *slope += fma(pull, first, -focusing * second * *slope);
    return 0.25 * FMA(length, conserved, fma(force, *integral, fma(*u, *slope, -dot_before)));
}

INLINE void gradient(motion *m, double length, double curvature, double2 horizontal, double2 vertical)
{
    const real before = position_dot_slope(m), drift_path = 0.5 * length * m->slope_x * m->slope_x;
    const real force = FMA(curvature, m->delta, horizontal.x) * m->inverse_momentum;
    real x_integral, y_integral;
    const real x_path =
        oscillate(&m->x, &m->slope_x, horizontal.y * m->inverse_momentum, force, length, &x_integral);
    const real y_path =
        oscillate(&m->y, &m->slope_y, vertical.x * m->inverse_momentum, 0, length, &y_integral);
    end_map(m, FMA(curvature, x_integral, (vertical.y != 0 ? drift_path : x_path) + y_path), before);
}

/* The helix in a uniform vertical field, from one radial plane to another. */
INLINE void arc(motion *m, double length, double k0, double2 turn, double2 chord, double angle)
{
    const real before = position_dot_slope(m), bending = k0 * m->inverse_momentum, radius = 1 / bending;
    const real level = FMA(-m->slope_y, m->slope_y, 1), slope = m->slope_x;
    const real slope_s = sqrt(fma(-slope, slope, level)), lever = fma(-bending, m->x, slope_s);
    const real change = FMA(-turn.x, slope, FMA(turn.y, lever, -chord.y * bending));
    m->slope_x += change;
    const real half_tangent = change / (slope_s + sqrt(fma(-m->slope_x, m->slope_x, level)));
    const real turning = FMA(turn.x, lever, FMA(turn.y, slope, -chord.x * bending));
    const real path = FMA(-2, atan(half_tangent), angle) * radius;
    m->x = fma(fma(-half_tangent, slope + m->slope_x, turning), radius, m->x);
    m->y = fma(path, m->slope_y, m->y);
    end_map(m, path - length, before);
}

INLINE void focus(real *u, real *slope, real cosine, real reach, real pull)
{
    const real moved = fma(cosine, *u, reach * *slope);
    *slope = fma(cosine, *slope, -pull * *u);
    *u = moved;
}

INLINE void solenoid(motion *m, double length, double half_ks)
{
    const real before = position_dot_slope(m), rate = half_ks * m->inverse_momentum;
    const real true_x = fma(rate, m->y, m->slope_x), true_y = fma(-rate, m->x, m->slope_y);
    const real path = length / sqrt(fma(-true_x, true_x, FMA(-true_y, true_y, 1)));
    const real cosine = lane_cos(rate * path), sine = lane_sin(rate * path), reach = sine / rate;
    turn_pair(&m->x, &m->y, cosine, sine);
    turn_pair(&m->slope_x, &m->slope_y, cosine, sine);
    focus(&m->x, &m->slope_x, cosine, reach, rate * sine);
    focus(&m->y, &m->slope_y, cosine, reach, rate * sine);
    end_map(m, path - length, before);
}

#endif
