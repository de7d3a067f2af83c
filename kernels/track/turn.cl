/* Runs a compiled lattice once round, for the GROUP sets of lanes that a work-item holds.
 * KINDS has a bit for each kind of step that the lattice uses; the others are not compiled.
 * A REPLAY has a group of one. */
#include "track/apertures.cl"
#include "track/maps.cl"
#include "track/step_kinds.h"

typedef struct {
    coordinates kept; /* after the last whole turn, or at the loss */
    motion now;
    mask running;
    whole turns_owed, state, at_element;
} particle;

#define FOR_EACH_IN_GROUP(i) _Pragma("unroll") for (int i = 0; i < GROUP; i++)

INLINE void multipole(particle *group, double2 highest, global const double2 *lower, uint lower_count)
{
    field sum[GROUP];
    FOR_EACH_IN_GROUP (i) {
        sum[i].re = highest.x;
        sum[i].im = highest.y;
    }
    for (uint n = 0; n < lower_count; n++) {
        const double2 coefficient = lower[n];
        FOR_EACH_IN_GROUP (i) sum[i] = next_order(sum[i], &group[i].now, coefficient);
    }
    FOR_EACH_IN_GROUP (i) kick(&group[i].now, -sum[i].re, sum[i].im);
}

INLINE void verdict(particle *p, double length, long element, long state, double limit, constants k)
{
    const mask outside =
        state == SHOAL_LOST_ON_LIMIT ? !is_in_centred_box(&p->now, (double2)limit) : is_alarmed(&p->now);
    const mask lost = p->running && outside;
    if (!any_lane(lost)) return;
    motion settled = p->now;
    settle(&settled, length, k);
    take_coordinates(&p->kept, &settled, lost, k);
    p->state = lost ? (whole)state : p->state;
    p->at_element = lost ? (whole)element : p->at_element;
    p->running = p->running && !lost;
}

/* A step is two words, its drift and its first operands, and then `more` if it needs them. Fetching the
 * next step before doing this one hides the wait, which is what small ensembles are bound by. */
#define STEPS(KIND, ...)                                                                                     \
    case KIND:                                                                                               \
        if (KINDS >> KIND & 1) do {                                                                          \
                const double2 lengths = next_lengths, first = next_first;                                    \
                global const double2 *more = words + 2;                                                      \
                words = more + more_count;                                                                   \
                next_lengths = words[0];                                                                     \
                next_first = words[1];                                                                       \
                __VA_ARGS__;                                                                                 \
            } while (--remaining);                                                                           \
        break

#define EACH(action)                                                                                         \
    FOR_EACH_IN_GROUP (i) {                                                                                  \
        motion *m = &group[i].now;                                                                           \
        action;                                                                                              \
    }
#define AFTER_DRIFT(action) EACH(drift(m, lengths); action)
#define APERTURE(test) AFTER_DRIFT(alarm_unless(m, test))

/* A run is like steps in a row: their kind, plus 256 times their further words; and their number.
 * The runs end with an empty one, and the words with a spare step, so that fetching ahead is safe. */
INLINE void run_turn(particle *group, global const uint2 *runs, global const double2 *words, constants k)
{
    double2 next_lengths = words[0], next_first = words[1];
    for (uint2 run = *runs; run.y;) {
        const uint kind = run.x & 255, more_count = run.x >> 8;
        uint remaining = run.y;
        run = *++runs;
        switch (kind) {
            STEPS(SHOAL_STEP_DRIFT, EACH(drift(m, lengths)));
            STEPS(SHOAL_STEP_EXACT_DRIFT, AFTER_DRIFT(exact_drift(m, first.x)));
            STEPS(SHOAL_STEP_BEND, EACH(drift_x(m, lengths.x); bend(m, first.x, first.y, lengths.y)));
            STEPS(SHOAL_STEP_LENS, AFTER_DRIFT(lens(m, first)));
            STEPS(SHOAL_STEP_SEXTUPOLE, AFTER_DRIFT(sextupole(m, first)));
            STEPS(SHOAL_STEP_CURVED_GRADIENT, AFTER_DRIFT(curved_gradient(m, first.x)));
            STEPS(SHOAL_STEP_MULTIPOLE, EACH(drift(m, lengths)) multipole(group, first, more, more_count));
            STEPS(SHOAL_STEP_SHIFT, AFTER_DRIFT(shift(m, first)));
            STEPS(SHOAL_STEP_ROLL, AFTER_DRIFT(roll(m, first.x, first.y)));
            STEPS(SHOAL_STEP_YAW, AFTER_DRIFT(yaw(m, first.x, first.y)));
            STEPS(SHOAL_STEP_DELAY, AFTER_DRIFT(m->zeta -= first.x));
            STEPS(SHOAL_STEP_CENTRED_BOX, APERTURE(is_in_centred_box(m, first)));
            STEPS(SHOAL_STEP_BOX, APERTURE(is_between(m->x, first) && is_between(m->y, more[0])));
            STEPS(SHOAL_STEP_ELLIPSE, APERTURE(is_in_ellipse(m->x, m->y, first, more[0].x)));
            STEPS(SHOAL_STEP_CORNERS, APERTURE(is_within_corners(m, first, more[0], more[1])));
            STEPS(SHOAL_STEP_POLYGON, APERTURE(is_in_polygon(m, first.x, more, more_count)));
            STEPS(SHOAL_STEP_SETTLE, AFTER_DRIFT(settle(m, first.x, k)));
            STEPS(SHOAL_STEP_CAVITY, AFTER_DRIFT(cavity(m, first.x, first.y, more[0], k)));
            STEPS(SHOAL_STEP_ZETA_BOX, AFTER_DRIFT(zeta_box(m, first.x, more[0], more[1], k)));
            STEPS(SHOAL_STEP_VERDICT,
                  AFTER_DRIFT(verdict(&group[i], first.x, (long)first.y, (long)more[0].x, more[0].y, k)));
        }
        if (REPLAY && !any_lane(group[0].running)) return;
    }
}
