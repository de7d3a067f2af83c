#include "track/lower.h"

#include <math.h>

/* Drifts commute with a shift and a roll, so those can go into the kicks between them. */
static bool can_fold_alignment(const shoal_element *element)
{
    const shoal_alignment place = element->alignment;
    if (element->kind != SHOAL_ELEMENT_MAGNET || shoal_lower_choose_flow(element) > SHOAL_FLOW_EXACT)
        return false;
    const shoal_magnet *magnet = &element->magnet;
    return place.shift_s == 0 && place.yaw == 0 && place.pitch == 0 && place.curvature == 0 &&
           magnet->kick_angle == 0 && magnet->edges[SHOAL_ENTRY].model == SHOAL_EDGE_NONE &&
           magnet->edges[SHOAL_EXIT].model == SHOAL_EDGE_NONE;
}

static void add_in_own_frame(const shoal_lowering *l, const shoal_element *element, shoal_folding folded)
{
    switch (element->kind) {
    case SHOAL_ELEMENT_MARKER: break;
    case SHOAL_ELEMENT_DRIFT:
    case SHOAL_ELEMENT_RF: shoal_lower_body(l, element, folded); break;
    case SHOAL_ELEMENT_MAGNET:
        shoal_lower_edge(l, &element->magnet, SHOAL_ENTRY);
        shoal_lower_body(l, element, folded);
        shoal_lower_edge(l, &element->magnet, SHOAL_EXIT);
        break;
    case SHOAL_ELEMENT_FRAME: shoal_lower_frame(element, l->steps); break;
    case SHOAL_ELEMENT_APERTURE: shoal_lower_aperture(element, l->steps); break;
    case SHOAL_ELEMENT_POLYGON:
        shoal_lower_polygon(shoal_line_pairs(l->line, element->pairs), element->pairs.count, l->steps);
        break;
    case SHOAL_ELEMENT_ZETA_CUT:
        shoal_steps_add(l->steps, SHOAL_STEP(ZETA_BOX, 0, 0, element->cut.zeta.min, element->cut.zeta.max,
                                             element->cut.pzeta.min, element->cut.pzeta.max));
        break;
    case SHOAL_ELEMENT_BEAM_BEAM:
    case SHOAL_ELEMENT_CROSSING:
    case SHOAL_ELEMENT_SPACE_CHARGE: shoal_lower_bunch(l, element); break;
    }
}

/* How an element can lose a particle, or SHOAL_ALIVE if it cannot. */
static int loss_state(const shoal_line *line, const shoal_element *element)
{
    switch (element->kind) {
    case SHOAL_ELEMENT_APERTURE:
    case SHOAL_ELEMENT_POLYGON: return SHOAL_LOST_ON_APERTURE;
    case SHOAL_ELEMENT_ZETA_CUT: return SHOAL_LOST_ON_ZETA_CUT;
    default: return element->tests_limit && isfinite(line->global_limit) ? SHOAL_LOST_ON_LIMIT : SHOAL_ALIVE;
    }
}

static void add_element(const shoal_lowering *l, const shoal_element *element, size_t index)
{
    const shoal_alignment place = element->alignment;
    const int state = loss_state(l->line, element);
    if (l->options.ignores_losses && state != SHOAL_ALIVE && state != SHOAL_LOST_ON_LIMIT) return;
    if (can_fold_alignment(element)) {
        add_in_own_frame(l, element, (shoal_folding){place.shift_x, place.shift_y, place.roll + place.tilt});
    } else {
        shoal_lower_entry(place, l->steps);
        add_in_own_frame(l, element, (shoal_folding){0});
        shoal_lower_exit(place, l->steps);
    }
    if (state != SHOAL_ALIVE)
        shoal_steps_add(l->steps, SHOAL_STEP(VERDICT, 0, (double)index, state, l->line->global_limit));
}

static shoal_status check_element(const shoal_lowering *l, size_t index, shoal_error *err)
{
    const shoal_element *element = shoal_line_element(l->line, index);
    if (l->steps->list.out_of_memory || l->steps->tables.out_of_memory)
        return SHOAL_NO_MEMORY(err, "the lattice");
    if (!shoal_steps_have_room(l->steps))
        shoal_error_set(
            err, "it takes the line past the limit of %d steps an element, %d in all, or %d coefficients",
            SHOAL_MOST_STEPS_AN_ELEMENT, SHOAL_MOST_STEPS, SHOAL_MOST_TABLE_PAIRS);
    else if (element->kind == SHOAL_ELEMENT_RF && element->rf.harmonic != 0 && l->line->length == 0)
        shoal_error_set(err, "it has a harmonic number, but the line has no length; give a frequency");
    else
        return SHOAL_OK;
    shoal_error_prefix(err, "element %zu, '%.80s'", index, shoal_line_name(l->line, index));
    return SHOAL_EINPUT;
}

shoal_status shoal_lower_line(const shoal_line *line, shoal_lowering_options options, shoal_steps *steps,
                              shoal_error *err)
{
    const double energy = shoal_reference_energy(line->reference);
    const shoal_lowering l = {line, steps, options, line->reference.p0c / energy,
                              energy / line->reference.mass0};
    shoal_status status = SHOAL_OK;
    for (size_t i = 0, monitor = shoal_lower_samples_start(options); !status && i <= line->elements.count;
         i++) {
        if (monitor < options.monitor_count && options.monitors[monitor] == i)
            shoal_steps_add(steps, SHOAL_STEP(MONITOR, 0, (double)monitor++));
        if (i == line->elements.count) break;
        steps->element_start = steps->list.count;
        add_element(&l, shoal_line_element(line, i), i);
        status = check_element(&l, i, err);
    }
    shoal_steps_add(steps, SHOAL_STEP(SETTLE, 0));
    return !status && steps->list.out_of_memory ? SHOAL_NO_MEMORY(err, "the lattice") : status;
}
