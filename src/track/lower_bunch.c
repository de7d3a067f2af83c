/* Beam-beam and space charge. */
#include "track/lower.h"

#include <math.h>

/* e / (2 pi epsilon0) in volt metres, with the constants that Xtrack has kept. */
static const double field_constant = 1.60217662e-19 / (2 * M_PI * 8.854187817620e-12);

static shoal_beam_lens make_lens(shoal_bunch bunch, double strength)
{
    const double mean = (bunch.sigma_x + bunch.sigma_y) / 2, gap = fabs(bunch.sigma_x - bunch.sigma_y);
    const bool is_round = gap < bunch.least_sigma_gap || gap == 0;
    const double x = is_round ? mean : bunch.sigma_x, y = is_round ? mean : bunch.sigma_y;
    return (shoal_beam_lens){bunch.x,       bunch.y, strength, 0.5 / (x * x),
                             0.5 / (y * y), y / x,   x / y,    is_round ? 0 : 0.5 / sqrt(gap * mean)};
}

static void add_space_charge(const shoal_lowering *l, const shoal_element *element)
{
    const shoal_reference *reference = &l->line->reference;
    const double strength = field_constant * reference->q0 * reference->q0 * element->body_length *
                            element->space_charge.peak_density /
                            (reference->p0c * l->beta0 * l->gamma0 * l->gamma0);
    if (strength == 0) return;
    const shoal_beam_lens lens = make_lens(element->space_charge.bunch, strength);
    shoal_step step = {.kind = SHOAL_STEP_SPACE_CHARGE};
    shoal_steps_extend_table(l->steps, &step, &lens, sizeof lens);
    shoal_steps_extend_table(l->steps, &step, &element->space_charge.profile, sizeof(shoal_line_density));
    shoal_steps_add(l->steps, step);
}

static void add_other_beam(const shoal_lowering *l, const shoal_element *element)
{
    const double strength =
        field_constant * l->line->reference.q0 * element->other_beam.charge / l->line->reference.p0c;
    const double beta = element->other_beam.beta, dpx = element->other_beam.kick_x,
                 dpy = element->other_beam.kick_y;
    shoal_step step = SHOAL_STEP(BEAM_LENS, dpx, dpy);
    if (element->kind == SHOAL_ELEMENT_CROSSING) {
        step = SHOAL_STEP(CROSSING, 0, strength);
        shoal_steps_extend_table(l->steps, &step, shoal_line_pairs(l->line, element->pairs),
                                 element->pairs.count * sizeof(shoal_pair));
    } else if (strength != 0) {
        const shoal_beam_lens lens =
            make_lens(element->other_beam.bunch, strength * (1 + l->beta0 * beta) / (l->beta0 + beta));
        shoal_steps_extend_table(l->steps, &step, &lens, sizeof lens);
    } else {
        if (dpx == 0 && dpy == 0) return;
        step = (shoal_step){.kind = SHOAL_STEP_MULTIPOLE};
        shoal_steps_extend_table(l->steps, &step, &(shoal_pair){-dpx, dpy}, sizeof(shoal_pair));
    }
    shoal_steps_add(l->steps, step);
}

void shoal_lower_bunch(const shoal_lowering *l, const shoal_element *element)
{
    (element->kind == SHOAL_ELEMENT_SPACE_CHARGE ? add_space_charge : add_other_beam)(l, element);
}
