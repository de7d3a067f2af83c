#include "track/lower.h"

#include <math.h>

enum { MOST_STEPS = 20000000, MOST_TABLE_PAIRS = 50000000, YOSHIDA_KICKS = 7 };

static const double speed_of_light = 299792458;

typedef struct {
    const shoal_line *line;
    shoal_steps *steps;
    double circumference, beta0;
} lowering;

static void add_drift(const lowering *l, const shoal_element *element, double fraction)
{
    const double length = fraction * element->length;
    shoal_steps_add(l->steps,
                    element->drifts_exact ? SHOAL_STEP(EXACT_DRIFT, length) : shoal_step_drift(length));
}

static void add_cavity(const lowering *l, const shoal_element *element, double weight)
{
    const shoal_reference *reference = &l->line->reference;
    const double gain = weight * fabs(reference->q0) * element->cavity.voltage / reference->p0c;
    double waves_a_metre = element->cavity.frequency / (l->beta0 * speed_of_light);
    if (element->cavity.harmonic != 0) waves_a_metre += element->cavity.harmonic / l->circumference;
    shoal_steps_add(l->steps, SHOAL_STEP(CAVITY, 0, gain, 2 * M_PI * waves_a_metre, element->cavity.phase));
}

static void add_edge(const lowering *l, const shoal_element *element)
{
    const double k = element->edge.k, angle = element->edge.face_angle + element->edge.feed_down_angle;
    const double fringe = 2 * k * element->edge.half_gap * element->edge.fringe_integral *
                          (1 + sin(angle) * sin(angle)) / cos(angle);
    shoal_steps_add(l->steps, SHOAL_STEP(LENS, k * tan(element->edge.face_angle), -k * tan(angle - fringe)));
}

static unsigned count_kicks(const shoal_element *element)
{
    if (element->integrator != SHOAL_INTEGRATOR_YOSHIDA) return element->kicks;
    return YOSHIDA_KICKS * (unsigned)shoal_divide_up(element->kicks, YOSHIDA_KICKS);
}

/* 0 before the first kick and after the last. */
static double kick_weight(const shoal_element *element, int kick)
{
    /* Yoshida's sixth-order scheme, solution A. */
    const double a = 0.78451361047755996, b = 0.23557321335935699, c = -1.1776799841788701;
    const double yoshida[YOSHIDA_KICKS] = {a, b, c, 1 - 2 * (a + b + c), c, b, a};
    const int kicks = (int)count_kicks(element);
    if (kick < 0 || kick >= kicks) return 0;
    if (element->integrator != SHOAL_INTEGRATOR_YOSHIDA) return 1.0 / kicks;
    return yoshida[kick % YOSHIDA_KICKS] * YOSHIDA_KICKS / kicks;
}

static double drift_before_kick(const shoal_element *element, int kick)
{
    const double kicks = count_kicks(element);
    if (element->integrator != SHOAL_INTEGRATOR_TEAPOT || kicks == 1)
        return (kick_weight(element, kick - 1) + kick_weight(element, kick)) / 2;
    return kick == 0 || kick == kicks ? 1 / (2 * kicks + 2) : kicks / (kicks * kicks - 1);
}

static void add_drifts_and_kicks(const lowering *l, const shoal_element *element, shoal_alignment folded)
{
    const int kicks = (int)count_kicks(element);
    for (int kick = 0; kick < kicks; kick++) {
        add_drift(l, element, drift_before_kick(element, kick));
        if (element->kind == SHOAL_ELEMENT_CAVITY)
            add_cavity(l, element, kick_weight(element, kick));
        else
            shoal_lower_multipole(l->line, element, kick_weight(element, kick), folded, l->steps);
    }
    add_drift(l, element, drift_before_kick(element, kicks));
}

static void add_body(const lowering *l, const shoal_element *element, shoal_alignment folded)
{
    switch (element->kind) {
    case SHOAL_ELEMENT_MARKER: break;
    case SHOAL_ELEMENT_DRIFT: add_drift(l, element, 1); break;
    case SHOAL_ELEMENT_MULTIPOLE:
    case SHOAL_ELEMENT_CAVITY: add_drifts_and_kicks(l, element, folded); break;
    case SHOAL_ELEMENT_DIPOLE_EDGE: add_edge(l, element); break;
    case SHOAL_ELEMENT_FRAME: shoal_lower_frame(element, l->steps); break;
    case SHOAL_ELEMENT_APERTURE: shoal_lower_aperture(element, l->steps); break;
    case SHOAL_ELEMENT_POLYGON:
        shoal_lower_polygon(shoal_line_pairs(l->line, element), element->pairs.count, l->steps);
        break;
    case SHOAL_ELEMENT_ZETA_CUT:
        shoal_steps_add(l->steps, SHOAL_STEP(ZETA_BOX, 0, 0, element->cut.zeta.min, element->cut.zeta.max,
                                             element->cut.pzeta.min, element->cut.pzeta.max));
        break;
    }
}

/* How an element can lose a particle, or SHOAL_ALIVE if it cannot. */
static int loss_state(const shoal_line *line, const shoal_element *element)
{
    switch (element->kind) {
    case SHOAL_ELEMENT_DRIFT:
    case SHOAL_ELEMENT_CAVITY: return isfinite(line->global_limit) ? SHOAL_LOST_ON_LIMIT : SHOAL_ALIVE;
    case SHOAL_ELEMENT_APERTURE:
    case SHOAL_ELEMENT_POLYGON: return SHOAL_LOST_ON_APERTURE;
    case SHOAL_ELEMENT_ZETA_CUT: return SHOAL_LOST_ON_ZETA_CUT;
    default: return SHOAL_ALIVE;
    }
}

static void add_element(const lowering *l, const shoal_element *element, size_t index)
{
    const shoal_alignment none = {0}, place = element->alignment;
    const bool folds = element->kind == SHOAL_ELEMENT_MULTIPOLE && element->multipole.angle == 0 &&
                       place.shift_s == 0 && place.yaw == 0 && place.pitch == 0;
    shoal_lower_entry(folds ? none : place, l->steps);
    add_body(l, element, folds ? place : none);
    shoal_lower_exit(folds ? none : place, element->length, l->steps);
    const int state = loss_state(l->line, element);
    if (state != SHOAL_ALIVE)
        shoal_steps_add(l->steps, SHOAL_STEP(VERDICT, 0, (double)index, state, l->line->global_limit));
}

shoal_status shoal_lower_line(const shoal_line *line, shoal_steps *steps, shoal_error *err)
{
    const shoal_element *elements = line->elements.items;
    const shoal_reference *reference = &line->reference;
    long double circumference = 0;
    for (size_t i = 0; i < line->elements.count; i++) circumference += elements[i].length;
    const lowering l = {line, steps, (double)circumference,
                        reference->p0c / hypot(reference->p0c, reference->mass0)};

    for (size_t i = 0; i < line->elements.count; i++) {
        if (elements[i].kind == SHOAL_ELEMENT_CAVITY && elements[i].cavity.harmonic != 0 &&
            circumference == 0)
            return SHOAL_FAIL(
                err, SHOAL_EINPUT,
                "element %zu has a harmonic number, but the line has no length; give a frequency", i);
        add_element(&l, &elements[i], i);
        if (steps->list.count > MOST_STEPS || steps->tables.count > MOST_TABLE_PAIRS)
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "by element %zu the line is past the limit of %d steps or %d coefficients", i,
                              MOST_STEPS, MOST_TABLE_PAIRS);
    }
    shoal_steps_add(steps, SHOAL_STEP(SETTLE, 0));
    return steps->list.out_of_memory || steps->tables.out_of_memory ? SHOAL_NO_MEMORY(err, "the lattice")
                                                                    : SHOAL_OK;
}
