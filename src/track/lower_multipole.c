#include "track/lower.h"

#include <complex.h>

/* px - i py -= the sum of terms[n] (x + i y)^n */
typedef struct {
    double complex terms[SHOAL_HIGHEST_ORDER + 1];
    size_t count;
} polynomial;

static void drop_zero_terms(polynomial *field)
{
    while (field->count > 0 && field->terms[field->count - 1] == 0) field->count--;
}

static void fold_roll(polynomial *field, double roll)
{
    for (size_t n = 0; roll != 0 && n < field->count; n++)
        field->terms[n] *= cexp(-I * ((double)(n + 1) * roll));
}

/* Expands about the origin a field that is centred elsewhere, by repeated synthetic division. */
static void fold_shift(polynomial *field, double complex centre)
{
    for (size_t settled = 1; settled < field->count; settled++)
        for (size_t n = field->count - 1; n >= settled; n--) field->terms[n - 1] -= centre * field->terms[n];
}

static bool is_one_normal_term(const polynomial *field)
{
    for (size_t n = 0; n + 1 < field->count; n++)
        if (field->terms[n] != 0) return false;
    return cimag(field->terms[field->count - 1]) == 0;
}

/* The cheapest step that gives this kick. */
static void add_kick(const polynomial *field, shoal_steps *steps)
{
    if (field->count == 0) return;
    if (field->count <= 3 && is_one_normal_term(field)) {
        const double k = creal(field->terms[field->count - 1]);
        const shoal_step by_order[] = {SHOAL_STEP(BEND, 0, 0, -k), SHOAL_STEP(LENS, -k, k),
                                       SHOAL_STEP(SEXTUPOLE, -k, 2 * k)};
        shoal_steps_add(steps, by_order[field->count - 1]);
        return;
    }
    shoal_step step = {.kind = SHOAL_STEP_MULTIPOLE};
    for (size_t n = field->count; n-- > 0;)
        shoal_steps_extend_table(steps, &step, &field->terms[n], sizeof *field->terms);
    shoal_steps_add(steps, step);
}

/* What of a magnet its flow has dealt with. */
typedef struct {
    bool turning, k0, k0_focusing, k1;
} held;

static held held_by_flow(const shoal_element *element)
{
    const bool is_straightened = shoal_lower_choose_flow(element) == SHOAL_FLOW_EXACT;
    switch (element->flow) {
    case SHOAL_FLOW_MATRIX: return (held){true, true, true, true};
    case SHOAL_FLOW_ARC: return (held){true, true, true};
    case SHOAL_FLOW_POLAR: return (held){!is_straightened};
    case SHOAL_FLOW_POLAR_4:
    case SHOAL_FLOW_POLAR_6: return (held){!is_straightened, !is_straightened};
    default: return (held){0};
    }
}

void shoal_lower_multipole(const shoal_lowering *l, const shoal_element *element, double weight,
                           shoal_folding folded)
{
    const shoal_magnet *magnet = &element->magnet;
    const shoal_pair *strengths = shoal_line_pairs(l->line, element->pairs);
    const held by_flow = held_by_flow(element);
    const double length = weight * element->body_length;
    polynomial field;
    double factorial = 1;
    field.count = shoal_max(element->pairs.count, SHOAL_MAIN_ORDERS);
    for (size_t n = 0; n < field.count; factorial *= (double)++n) {
        const bool is_held = (n == 0 && by_flow.k0) || (n == 1 && by_flow.k1);
        double complex term = n < element->pairs.count
                                  ? weight * element->weight * (strengths[n].first + I * strengths[n].second)
                                  : 0;
        if (n < SHOAL_MAIN_ORDERS) term += length * ((is_held ? 0 : magnet->normal[n]) + I * magnet->skew[n]);
        field.terms[n] = term / factorial;
    }

    const double angle = by_flow.turning ? 0 : magnet->curvature * length + weight * magnet->kick_angle;
    const double curvature =
        magnet->curvature + (length != 0 ? magnet->kick_angle / element->body_length : 0);
    const double dipole = creal(field.terms[0]);
    const double focusing =
        -curvature * (dipole + (by_flow.k0 && !by_flow.k0_focusing ? length * magnet->normal[0] : 0));
    const double gradient =
        curvature * (creal(field.terms[1]) + (by_flow.k1 ? length * magnet->normal[1] : 0));
    if (angle != 0 || focusing != 0) {
        /* The dipole goes with the bend, where it all but cancels the turning of the frame. */
        field.terms[0] -= dipole;
        shoal_steps_add(l->steps, SHOAL_STEP(BEND, angle, focusing, angle - dipole));
    }
    if (gradient != 0) shoal_steps_add(l->steps, SHOAL_STEP(CURVED_GRADIENT, gradient));
    drop_zero_terms(&field);
    fold_roll(&field, folded.roll);
    fold_shift(&field, folded.x + I * folded.y);
    add_kick(&field, l->steps);
}
