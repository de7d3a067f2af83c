/* Kicks from a bunch that does not change: the other beam in two dimensions, or frozen space charge. */
#ifndef SHOAL_BEAM_LENS_CL
#define SHOAL_BEAM_LENS_CL

#include "track/bunches.h"
#include "track/gaussian_field.cl"

INLINE void kick_by_lens(motion *m, global const shoal_beam_lens *lens, real weight, double2 offset,
                         constants k)
{
    const bunch_shape shape = {lens->decay_x, lens->decay_y, lens->aspect, lens->inverse_aspect,
                               lens->inverse_focus};
    const bunch_field e = gaussian_field(FMA(k.unit, m->x, -lens->x), FMA(k.unit, m->y, -lens->y), shape);
    const real strength = weight * lens->strength;
    kick(m, FMA(strength, e.x, offset.x), FMA(strength, e.y, offset.y));
}

INLINE void beam_lens(motion *m, double2 offset, global const double2 *words, constants k)
{
    kick_by_lens(m, (global const shoal_beam_lens *)words, 1, offset, k);
}

INLINE void space_charge(motion *m, double length, global const double2 *words, constants k)
{
    global const shoal_beam_lens *lens = (global const shoal_beam_lens *)words;
    global const shoal_line_density *line = (global const shoal_line_density *)(lens + 1);
    settle(m, length, k);
    real exponent = -line->decay * (m->zeta - line->centre) * (m->zeta - line->centre);
    if (line->one_minus_q != 0) exponent = log1p(line->one_minus_q * exponent) / line->one_minus_q;
    kick_by_lens(m, lens, m->zeta > line->min && m->zeta < line->max ? exp(exponent) : 0, 0, k);
}

#endif
