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
    for (size_t n = 0; n < field->count; n++) field->terms[n] *= cexp(-I * ((double)(n + 1) * roll));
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
    shoal_steps_add(steps,
                    (shoal_step){.kind = SHOAL_STEP_MULTIPOLE, .table = {steps->tables.count, field->count}});
    for (size_t n = field->count; n-- > 0;) {
        const shoal_pair term = {creal(field->terms[n]), cimag(field->terms[n])};
        SHOAL_VECTOR_PUSH(&steps->tables, &term);
    }
}

void shoal_lower_multipole(const shoal_line *line, const shoal_element *element, double weight,
                           shoal_alignment folded, shoal_steps *steps)
{
    const shoal_pair *strengths = shoal_line_pairs(line, element);
    polynomial field;
    double factorial = 1;
    field.count = element->pairs.count;
    field.terms[0] = field.terms[1] = 0;
    for (size_t n = 0; n < field.count; factorial *= (double)++n)
        field.terms[n] = weight * (strengths[n].first + I * strengths[n].second) / factorial;

    const double angle = weight * element->multipole.angle, curvature = element->multipole.curvature;
    if (angle != 0) {
        /* The dipole goes with the bend, where it all but cancels the turning of the frame. */
        const double dipole = creal(field.terms[0]);
        field.terms[0] -= dipole;
        shoal_steps_add(steps, SHOAL_STEP(BEND, angle, -curvature * dipole, angle - dipole));
        shoal_steps_add(steps, SHOAL_STEP(CURVED_GRADIENT, curvature * creal(field.terms[1])));
    }
    drop_zero_terms(&field);
    fold_roll(&field, folded.roll);
    fold_shift(&field, folded.shift_x + I * folded.shift_y);
    add_kick(&field, steps);
}
