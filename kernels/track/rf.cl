/* The maps of fields that swing with time, and so change a particle's energy. */
#ifndef SHOAL_RF_CL
#define SHOAL_RF_CL

#include "track/maps.cl"

/* Adds to ptau, and leaves px and py as they were. */
INLINE void gain_energy(motion *m, real gain, real slowness, constants k)
{
    const real momentum = 1 + m->delta, energy = slowness * momentum * k.inverse_beta0; /* over p0c */
    set_momentum(m, fma(gain, FMA(2, energy, gain), momentum_squared_excess(m)));
    m->slope_x *= momentum * m->inverse_momentum;
    m->slope_y *= momentum * m->inverse_momentum;
    restart_path(m);
}

INLINE void cavity(motion *m, double length, double amplitude, double2 wave, constants k)
{
    const real slowness = settle(m, length, k);
    gain_energy(m, amplitude * lane_sin(FMA(-wave.x, m->zeta, wave.y)), slowness, k);
}

INLINE field blend(real weight, field one, real other_weight, field other)
{
    return (field){fma(weight, one.re, other_weight * other.re),
                   fma(weight, one.im, other_weight * other.im)};
}

INLINE void rf_multipole(motion *m, double length, global const double2 *words, uint word_count, constants k)
{
    const uint terms = word_count / 2;
    const real slowness = settle(m, length, k), phase = words[0].x * m->zeta;
    const real cosine = lane_cos(phase), sine = lane_sin(phase);
    const field in_phase = polynomial(m, words + 1, terms), lagging = polynomial(m, words + 1 + terms, terms);
    const field now = blend(cosine, in_phase, sine, lagging), rate = blend(sine, in_phase, -cosine, lagging);
    kick(m, -now.re, now.im);
    gain_energy(m, words[0].y * raised_real(rate, m), slowness, k);
}

#endif
