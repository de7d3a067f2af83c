/* The integrators: how a body alternates flows and kicks. */
#include "track/lower.h"
#include "track/yoshida.h"

#include <math.h>

static bool has_field(const shoal_line *line, const shoal_element *element)
{
    const shoal_pair *strengths = shoal_line_pairs(line, element->pairs);
    bool found = element->magnet.curvature != 0;
    for (size_t n = 0; n < SHOAL_MAIN_ORDERS; n++)
        found = found || element->magnet.normal[n] != 0 || element->magnet.skew[n] != 0;
    for (size_t n = 0; n < element->pairs.count; n++)
        found = found || strengths[n].first != 0 || strengths[n].second != 0;
    return found;
}

/* Xtrack's choice, down to its value of pi, since the result is rounded down. */
static double usual_kicks(const shoal_line *line, const shoal_element *element)
{
    if (element->kind == SHOAL_ELEMENT_DRIFT || element->integrator == SHOAL_INTEGRATOR_EQUAL_FLOWS) return 0;
    if (element->kind == SHOAL_ELEMENT_RF) return 1;
    if (!has_field(line, element)) return 0;
    const double circle = 2 * 3.14159 / fabs(element->magnet.curvature);
    return fmax(1, floor(fabs(element->body_length) / circle / 0.5e-3));
}

typedef struct {
    shoal_integrator integrator;
    shoal_round round;
    int kicks;
} scheme;

static scheme choose_scheme(const shoal_line *line, const shoal_element *element)
{
    const double asked = element->kicks ? element->kicks : usual_kicks(line, element);
    const shoal_round round = shoal_yoshida_round(element->integrator);
    return (scheme){element->integrator, round,
                    round.kicks * (int)ceil(fmin(asked, SHOAL_MOST_STEPS) / round.kicks)};
}

/* 0 before the first kick and after the last. */
static double kick_weight(scheme s, int kick)
{
    if (kick < 0 || kick >= s.kicks) return 0;
    return s.round.weights[kick % s.round.kicks] * s.round.kicks / s.kicks;
}

static double flow_before_kick(scheme s, int kick)
{
    const double kicks = s.kicks;
    if (s.integrator == SHOAL_INTEGRATOR_EQUAL_FLOWS || kicks == 0) return 1 / (kicks + 1);
    if (s.integrator != SHOAL_INTEGRATOR_TEAPOT || kicks == 1)
        return (kick_weight(s, kick - 1) + kick_weight(s, kick)) / 2;
    return kick == 0 || kick == s.kicks ? 1 / (2 * kicks + 2) : kicks / (kicks * kicks - 1);
}

static void add_kick(const shoal_lowering *l, const shoal_element *element, double weight,
                     shoal_folding folded)
{
    if (element->kind == SHOAL_ELEMENT_RF)
        shoal_lower_rf(l, element, weight);
    else
        shoal_lower_multipole(l, element, weight, folded);
}

/* Tries a kick out, and takes it back. */
static bool kicks_do_nothing(const shoal_lowering *l, const shoal_element *element)
{
    const size_t steps = l->steps->list.count, pairs = l->steps->tables.count;
    add_kick(l, element, 1, (shoal_folding){0});
    const bool added_none = l->steps->list.count == steps;
    l->steps->list.count = steps;
    l->steps->tables.count = pairs;
    return added_none;
}

/* Half of each kick's flow lies on either side of it, and a flow that does not compose must stay in two. */
static void add_flow_before_kick(const shoal_lowering *l, const shoal_element *element, scheme s, int kick)
{
    const bool joins_rounds =
        s.integrator != SHOAL_INTEGRATOR_TEAPOT && kick > 0 && kick < s.kicks && kick % s.round.kicks == 0;
    const int pieces = joins_rounds && !shoal_lower_flow_composes(element) ? 2 : 1;
    for (int piece = 0; piece < pieces; piece++)
        shoal_lower_flow(element, flow_before_kick(s, kick) / pieces * element->body_length, l->steps);
}

void shoal_lower_body(const shoal_lowering *l, const shoal_element *element, shoal_folding folded)
{
    if (element->flow == SHOAL_FLOW_NONE) {
        add_kick(l, element, 1, folded);
        return;
    }
    scheme s = choose_scheme(l->line, element);
    if (s.kicks > 0 && shoal_lower_flow_composes(element) && kicks_do_nothing(l, element)) s.kicks = 0;
    for (int kick = 0; kick <= s.kicks && shoal_steps_have_room(l->steps); kick++) {
        add_flow_before_kick(l, element, s, kick);
        if (kick < s.kicks) add_kick(l, element, kick_weight(s, kick), folded);
    }
    /* A straight body is shorter than the orbit that s follows. */
    if (element->body_length != element->length)
        shoal_steps_add(l->steps, SHOAL_STEP(DELAY, element->body_length - element->length));
}
