#include "track/lower.h"

#include <math.h>

static const double speed_of_light = 299792458;

/* Each order has its strengths, and then their phases. */
static void add_multipole(const shoal_lowering *l, const shoal_element *element, double scale,
                          double wave_number)
{
    const shoal_pair *pairs = shoal_line_pairs(l->line, element->pairs);
    size_t count = element->pairs.count / 2;
    while (count > 0 && pairs[2 * count - 2].first == 0 && pairs[2 * count - 2].second == 0) count--;
    if (count == 0) return;
    const double gain = l->options.holds_energy ? 0 : fabs(l->line->reference.q0) * l->beta0 * wave_number;
    shoal_step step = SHOAL_STEP(RF_MULTIPOLE, 0, 0, wave_number, gain);
    double (*const waves[])(double) = {cos, sin};
    for (size_t part = 0; part < SHOAL_LEN(waves); part++) {
        for (size_t n = count; n-- > 0;) {
            const shoal_pair strength = pairs[2 * n], phase = pairs[2 * n + 1];
            const double size = scale / tgamma((double)n + 1);
            const shoal_pair term = {size * strength.first * waves[part](phase.first),
                                     size * strength.second * waves[part](phase.second)};
            shoal_steps_extend_table(l->steps, &step, &term, sizeof term);
        }
    }
    shoal_steps_add(l->steps, step);
}

void shoal_lower_rf(const shoal_lowering *l, const shoal_element *element, double weight)
{
    const shoal_reference *reference = &l->line->reference;
    const double share = weight * element->weight;
    double waves_a_metre = element->rf.frequency / (l->beta0 * speed_of_light);
    if (element->rf.harmonic != 0) waves_a_metre += element->rf.harmonic / l->line->length;
    add_multipole(l, element, element->rf.is_crab ? share / reference->p0c : share, 2 * M_PI * waves_a_metre);
    const double gain = share * fabs(reference->q0) * element->rf.voltage / reference->p0c;
    if (gain != 0 && !l->options.holds_energy)
        shoal_steps_add(l->steps, SHOAL_STEP(CAVITY, 0, gain, 2 * M_PI * waves_a_metre, element->rf.phase));
}
