/* The motion between a body's kicks. */
#include "track/lower.h"
#include "track/yoshida.h"

#include <math.h>

/* Below these, Xtrack takes a curvature, a dipole or a solenoid to be absent. */
static const double least_curvature = 1e-8, least_solenoid = 2e-9;

shoal_flow shoal_lower_choose_flow(const shoal_element *element)
{
    static const shoal_magnet no_field;
    const shoal_magnet *magnet = element->kind == SHOAL_ELEMENT_MAGNET ? &element->magnet : &no_field;
    const bool is_straight = fabs(magnet->curvature) < least_curvature;
    switch (element->flow) {
    case SHOAL_FLOW_MATRIX:
        return magnet->curvature == 0 && magnet->normal[0] == 0 && magnet->normal[1] == 0
                   ? SHOAL_FLOW_PARAXIAL
                   : SHOAL_FLOW_MATRIX;
    case SHOAL_FLOW_ARC:
        if (fabs(magnet->normal[0]) >= least_curvature) return SHOAL_FLOW_ARC;
        return is_straight ? SHOAL_FLOW_EXACT : SHOAL_FLOW_POLAR;
    case SHOAL_FLOW_POLAR:
    case SHOAL_FLOW_POLAR_4:
    case SHOAL_FLOW_POLAR_6: return is_straight ? SHOAL_FLOW_EXACT : element->flow;
    case SHOAL_FLOW_SOLENOID:
        return fabs(magnet->solenoid) < least_solenoid ? SHOAL_FLOW_EXACT : SHOAL_FLOW_SOLENOID;
    default: return element->flow;
    }
}

static double horizontal_focusing(const shoal_magnet *magnet)
{
    return magnet->normal[0] * magnet->curvature + magnet->normal[1];
}

bool shoal_lower_flow_composes(const shoal_element *element)
{
    const shoal_flow flow = shoal_lower_choose_flow(element);
    if (flow == SHOAL_FLOW_MATRIX) return horizontal_focusing(&element->magnet) != 0;
    /* One straight line could not cross a wide sector. */
    return flow != SHOAL_FLOW_POLAR && flow != SHOAL_FLOW_POLAR_4 && flow != SHOAL_FLOW_POLAR_6;
}

static void add_gradient(const shoal_magnet *magnet, double length, shoal_steps *steps)
{
    const double most_phase = 0.5; /* the kernel's series are then exact down to a quarter of the momentum */
    const double h = magnet->curvature, focusing = horizontal_focusing(magnet), k1 = magnet->normal[1];
    const double phase = fabs(length) * sqrt(fmax(fabs(focusing), fabs(k1)));
    const int pieces = (int)fmin(ceil(fmax(phase / most_phase, 1)), SHOAL_MOST_STEPS + 1);
    /* With no focusing, Xtrack leaves the bending out of the path. */
    for (int piece = 0; piece < pieces && shoal_steps_have_room(steps); piece++)
        shoal_steps_add(steps, SHOAL_STEP(GRADIENT, length / pieces, h, h - magnet->normal[0], focusing, -k1,
                                          focusing == 0));
}

static double versine(double angle)
{
    return 2 * sin(angle / 2) * sin(angle / 2);
}

shoal_step shoal_lower_arc(double length, double k0, double angle)
{
    const double radius = angle != 0 ? length / angle : 0;
    return SHOAL_STEP(ARC, length, k0, versine(angle), sin(angle), radius * versine(angle),
                      angle != 0 ? radius * sin(angle) : length, angle);
}

/* Kicks by k0, of the given weights, with straight lines between them. */
static void add_sector(const shoal_magnet *magnet, double length, shoal_round round, shoal_steps *steps)
{
    const double *weights = round.weights;
    const int kicks = round.kicks;
    const double h = magnet->curvature;
    shoal_step step = SHOAL_STEP(SECTOR, length, h);
    for (int i = 0; i <= kicks; i++) {
        const double weight = i < kicks ? weights[i] : 0, earlier = i > 0 ? weights[i - 1] : 0;
        const double angle = h * length * (kicks ? (earlier + weight) / 2 : 1);
        const double wedge[] = {
            cos(angle), sin(angle), versine(angle) / h, sin(angle) / h, -weight * magnet->normal[0] * length,
            0};
        shoal_steps_extend_table(steps, &step, wedge, sizeof wedge);
    }
    shoal_steps_add(steps, step);
}

void shoal_lower_flow(const shoal_element *element, double length, shoal_steps *steps)
{
    const shoal_magnet *magnet = &element->magnet;
    if (length == 0) return;
    switch (shoal_lower_choose_flow(element)) {
    case SHOAL_FLOW_NONE: break;
    case SHOAL_FLOW_PARAXIAL: shoal_steps_add(steps, shoal_step_drift(length)); break;
    case SHOAL_FLOW_EXACT: shoal_steps_add(steps, SHOAL_STEP(EXACT_DRIFT, length)); break;
    case SHOAL_FLOW_MATRIX: add_gradient(magnet, length, steps); break;
    case SHOAL_FLOW_ARC:
        shoal_steps_add(
            steps,
            shoal_lower_arc(length, magnet->normal[0],
                            fabs(magnet->curvature) < least_curvature ? 0 : magnet->curvature * length));
        break;
    case SHOAL_FLOW_POLAR: add_sector(magnet, length, (shoal_round){0}, steps); break;
    case SHOAL_FLOW_POLAR_4:
        add_sector(magnet, length, shoal_yoshida_round(SHOAL_INTEGRATOR_YOSHIDA_4), steps);
        break;
    case SHOAL_FLOW_POLAR_6:
        add_sector(magnet, length, shoal_yoshida_round(SHOAL_INTEGRATOR_YOSHIDA_6), steps);
        break;
    case SHOAL_FLOW_SOLENOID:
        shoal_lower_shift(magnet->solenoid_x, magnet->solenoid_y, steps);
        shoal_steps_add(steps, SHOAL_STEP(SOLENOID, length, magnet->solenoid / 2));
        shoal_lower_shift(-magnet->solenoid_x, -magnet->solenoid_y, steps);
        break;
    }
}
