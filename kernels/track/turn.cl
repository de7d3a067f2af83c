/* Runs a compiled lattice once round, for the GROUP sets of lanes that a work-item holds.
 * KINDS has a bit for each kind of step that the lattice uses; the others are not compiled.
 * A REPLAY has a group of one. */
#ifndef SHOAL_TURN_CL
#define SHOAL_TURN_CL

#include "track/apertures.cl"
#include "track/arguments.h"
#include "track/beam_lens.cl"
#include "track/crossing.cl"
#include "track/flows.cl"
#include "track/fringes.cl"
#include "track/rf.cl"
#include "track/step_kinds.h"

/* What is known of a particle after its last whole turn, or at its loss. Records are volatile only to keep
 * them out of the registers, which a turn has better use for. */
typedef volatile struct {
    coordinates at;
    whole turns_owed, state, at_element;
    whole sample; /* where this turn's samples start, or -1 if none are taken */
    mask running;
} record;

/* Repeats statements for i from 0 to GROUP - 1. PoCL leaves in memory an array that a loop indexes, even if
 * the loop is unrolled. */
// clang-format off
#define FOR_GROUP(statements) WIDEN(REPEAT_, GROUP)(statements)
#define REPEAT_1(statements) { const int i = 0; statements; }
#define REPEAT_2(statements) REPEAT_1(statements) { const int i = 1; statements; }
#define REPEAT_3(statements) REPEAT_2(statements) { const int i = 2; statements; }
#define REPEAT_4(statements) REPEAT_3(statements) { const int i = 3; statements; }
// clang-format on

#define IS_USED(KIND) ((KINDS & 1UL << (KIND)) != 0)

#define PRAGMA(text) _Pragma(#text)
#define UNROLLED(times) PRAGMA(unroll times)

/* Unrolling pays on a GPU alone: a CPU runs short of registers. */
#define STEPS_A_PASS (LANES == 1 ? 2 : 1)
#define ORDERS_A_PASS (LANES > 1 ? 1 : GROUP > 1 ? 2 : 4)

INLINE void multipole(motion *group, double2 highest, global const double2 *lower, uint lower_count)
{
    field sum[GROUP];
    FOR_GROUP(sum[i].re = highest.x; sum[i].im = highest.y)
    UNROLLED(ORDERS_A_PASS)
    for (uint n = 0; n < lower_count; n++) {
        const double2 coefficient = lower[n];
        FOR_GROUP(sum[i] = next_order(sum[i], &group[i], coefficient))
    }
    FOR_GROUP(kick(&group[i], -sum[i].re, sum[i].im))
}

/* What equal kicks share is worked out once, and their share of the path follows from sums of x and x^2. */
INLINE void bends(motion *group, double2 strength, double offset, global const double2 *drifts, uint count)
{
    real focusing[GROUP], push[GROUP], sum[GROUP], squares[GROUP];
    FOR_GROUP(focusing[i] = strength.y * group[i].inverse_momentum)
    FOR_GROUP(push[i] = FMA(strength.x, group[i].delta, offset) * group[i].inverse_momentum)
    FOR_GROUP(sum[i] = group[i].x; squares[i] = sum[i] * sum[i])
    FOR_GROUP(group[i].slope_x = fma(focusing[i], group[i].x, group[i].slope_x + push[i]))
    UNROLLED(1)
    for (uint n = 0; n < count; n++) {
        const double length = drifts[n].x;
        FOR_GROUP(motion *m = &group[i]; drift_x(m, length);
                  m->slope_x = fma(focusing[i], m->x, m->slope_x + push[i]); sum[i] += m->x;
                  squares[i] = fma(m->x, m->x, squares[i]))
    }
    FOR_GROUP(group[i].virial = FMA(strength.y, squares[i], group[i].virial))
    FOR_GROUP(group[i].detour = fma(FMA(-0.5, push[i], strength.x), sum[i], group[i].detour))
}

INLINE void focus_again(motion *m, real focusing, real *squares)
{
    m->slope_x = fma(focusing, m->x, m->slope_x);
    m->slope_y = fma(-focusing, m->y, m->slope_y);
    *squares = fma(m->x, m->x, fma(-m->y, m->y, *squares));
}

INLINE void quadrupoles(motion *group, double strength, global const double2 *drifts, uint count)
{
    real focusing[GROUP], squares[GROUP];
    FOR_GROUP(focusing[i] = strength * group[i].inverse_momentum; squares[i] = 0;
              focus_again(&group[i], focusing[i], &squares[i]))
    UNROLLED(1)
    for (uint n = 0; n < count; n++) {
        const double2 lengths = drifts[n];
        FOR_GROUP(drift(&group[i], lengths); focus_again(&group[i], focusing[i], &squares[i]))
    }
    FOR_GROUP(group[i].virial = FMA(strength, squares[i], group[i].virial))
}

/* A GPU's square root is long and branches, so there a series serves the gentle slopes. */
INLINE void find_slopes_s(const motion *group, const fractions *within, real *slope_s)
{
    real square[GROUP];
    mask is_steep = 0;
    FOR_GROUP(square[i] = fma(group[i].slope_x, group[i].slope_x, within[i].slope_y_squared))
    FOR_GROUP(slope_s[i] = LANES == 1 ? gentle_slope_s(square[i]) : sqrt(1 - square[i]))
    FOR_GROUP(is_steep |= square[i] > GENTLE)
    if (LANES > 1 || !any_lane(is_steep)) return;
    FOR_GROUP(slope_s[i] = square[i] > GENTLE ? sqrt(1 - square[i]) : slope_s[i])
}

INLINE void sector(motion *group, double2 size, global const double2 *more, uint more_count)
{
    fractions within[GROUP];
    FOR_GROUP(within[i] = enter_sector(&group[i]))
    for (global const double2 *wedge = more + 3; wedge < more + more_count; wedge += 3) {
        const double2 turn = wedge[0], chord = wedge[1];
        const double dpx = wedge[2].x;
        real slope_s[GROUP];
        find_slopes_s(group, within, slope_s);
        FOR_GROUP(cross_wedge(&group[i], &within[i], slope_s[i], size.y, turn, chord, dpx))
    }
    const double2 c01 = more[0], c23 = more[1], c45 = more[2];
    FOR_GROUP(leave_sector(&group[i], within[i], size.x, c01, c23, c45))
}

typedef struct {
    global long *values;
    long pitch;
} sample_store;

INLINE void take_sample(coordinates c, record *r, long monitor, sample_store samples)
{
    const whole at = r->running ? r->sample : (whole)-1;
    global long *to = samples.values + monitor * SHOAL_SAMPLE_COORDINATES * samples.pitch;
    store_lanes(to, at, as_whole(c.x));
    store_lanes(to + samples.pitch, at, as_whole(c.px));
    store_lanes(to + 2 * samples.pitch, at, as_whole(c.y));
    store_lanes(to + 3 * samples.pitch, at, as_whole(c.py));
    store_lanes(to + 4 * samples.pitch, at, as_whole(c.zeta));
    store_lanes(to + 5 * samples.pitch, at, as_whole(c.delta));
}

INLINE void monitor(const motion *m, record *r, double2 place, sample_store samples, constants k)
{
    motion settled = *m;
    settle(&settled, place.x, k);
    take_sample(coordinates_of(&settled, k), r, (long)place.y, samples);
}

/* Returns whether any lane is still running. */
INLINE bool verdict(const motion *m, record *r, double2 place, double2 test, constants k)
{
    const long element = (long)place.y, state = (long)test.x;
    const mask outside = state == SHOAL_LOST_ON_LIMIT ? !is_in_centred_box(m, test.yy) : is_alarmed(m);
    if (!any_lane(outside)) return true;
    const mask lost = r->running && outside;
    if (!any_lane(lost)) return true;
    motion settled = *m;
    settle(&settled, place.x, k);
    take_coordinates(&r->at, &settled, lost, k);
    r->state = lost ? (whole)state : r->state;
    r->at_element = lost ? (whole)element : r->at_element;
    r->running = r->running && !lost;
    return any_lane(r->running);
}

/* A program that overflows a GPU's first cache would wait for the second at every other word. So
 * neighbouring work-items pull in a whole block at once. Returns where the block ends. */
INLINE global const double2 *pull_in_block(global const double2 *words)
{
    volatile double touched = words[get_local_id(0) * 2 % SHOAL_BLOCK_WORDS].x;
    (void)touched;
    return words + SHOAL_BLOCK_WORDS;
}

/* Does the current run if it is of this kind. A step is two words, its drift and its first operands, and
 * then `more` if it needs them. A GPU fetches the next step before doing this one, to hide the wait; a CPU
 * does that by itself. */
#define RUN(KIND, MORE_COUNT, UNROLL_BY, action)                                                             \
    if (IS_USED(KIND) && (run.x & 255) == (KIND)) {                                                          \
        const uint more_count = (MORE_COUNT);                                                                \
        uint remaining = run.y;                                                                              \
        run = *++runs;                                                                                       \
        UNROLLED(UNROLL_BY)                                                                                  \
        do {                                                                                                 \
            const double2 lengths = LANES == 1 ? next_lengths : words[0];                                    \
            const double2 first = LANES == 1 ? next_first : words[1];                                        \
            global const double2 *more = words + 2;                                                          \
            if (PULL_BLOCKS && words >= pulled_to) pulled_to = pull_in_block(words);                         \
            words = more + more_count;                                                                       \
            next_lengths = words[0];                                                                         \
            next_first = words[1];                                                                           \
            action;                                                                                          \
        } while (--remaining);                                                                               \
    }
#define SHORT_STEPS(KIND, action) RUN(KIND, 0, 1, action)
#define LONG_STEPS(KIND, action) RUN(KIND, run.x >> 8, 1, action)
/* For the kinds that come many in a row. */
#define COMMON_STEPS(KIND, action) RUN(KIND, 0, STEPS_A_PASS, action)

#define EACH(action) FOR_GROUP(motion *m = &group[i]; action)
#define AFTER_DRIFT(action) EACH(drift(m, lengths); action)
#define APERTURE(test) AFTER_DRIFT(alarm_unless(m, test))

/* A run is like steps in a row: their kind, plus 256 times their further words; and their number. The runs
 * end with one of no kind, and the words with a spare block, so that fetching ahead is safe.
 * The inner loop tells compilers which steps deserve the registers. */
INLINE void run_turn(motion *group, record *records, global const uint2 *runs, global const double2 *words,
                     sample_store samples, constants k)
{
    double2 next_lengths = words[0], next_first = words[1];
    global const double2 *pulled_to = words;
    for (uint2 run = *runs; run.x != SHOAL_STEP_KINDS;) {
        while ((run.x & 255) < SHOAL_STEP_SETTLE) {
            SHORT_STEPS(SHOAL_STEP_CENTRED_BOX, APERTURE(is_in_centred_box(m, first)))
            LONG_STEPS(SHOAL_STEP_BOX, APERTURE(is_between(m->x, first) && is_between(m->y, more[0])))
            LONG_STEPS(SHOAL_STEP_CORNERS, APERTURE(is_within_corners(m, first, more[0], more[1])))
            LONG_STEPS(SHOAL_STEP_POLYGON, APERTURE(is_in_polygon(m, first.x, more, more_count)))
            SHORT_STEPS(SHOAL_STEP_DRIFT, EACH(drift(m, lengths)))
            SHORT_STEPS(SHOAL_STEP_EXACT_DRIFT, AFTER_DRIFT(exact_drift(m, first.x)))
            SHORT_STEPS(SHOAL_STEP_SOLENOID, AFTER_DRIFT(solenoid(m, first.x, first.y)))
            LONG_STEPS(SHOAL_STEP_DIPOLE_FRINGE, AFTER_DRIFT(dipole_fringe(m, first.x, more[0].x, more[0].y)))
            LONG_STEPS(SHOAL_STEP_MULTIPOLE_FRINGE, AFTER_DRIFT(multipole_fringe(m, more, more_count)))
            LONG_STEPS(SHOAL_STEP_BEAM_LENS, AFTER_DRIFT(beam_lens(m, first, more, k)))
            SHORT_STEPS(SHOAL_STEP_SHIFT, AFTER_DRIFT(shift(m, first)))
            SHORT_STEPS(SHOAL_STEP_DELAY, AFTER_DRIFT(m->zeta -= first.x))
            SHORT_STEPS(SHOAL_STEP_YAW, AFTER_DRIFT(yaw(m, first.x, first.y)))
            SHORT_STEPS(SHOAL_STEP_ROLL, AFTER_DRIFT(roll(m, first.x, first.y)))
            COMMON_STEPS(SHOAL_STEP_BEND, EACH(drift_x(m, lengths.x); bend(m, first.x, first.y, lengths.y)))
            LONG_STEPS(SHOAL_STEP_BENDS,
                       EACH(drift_x(m, lengths.x)) bends(group, first, lengths.y, more, more_count))
            SHORT_STEPS(SHOAL_STEP_CURVED_GRADIENT, AFTER_DRIFT(curved_gradient(m, first.x)))
            COMMON_STEPS(SHOAL_STEP_LENS, AFTER_DRIFT(lens(m, first)))
            LONG_STEPS(SHOAL_STEP_QUADRUPOLES,
                       EACH(drift(m, lengths)) quadrupoles(group, first.x, more, more_count))
            LONG_STEPS(SHOAL_STEP_SECTOR, EACH(drift(m, lengths)) sector(group, first, more, more_count))
            LONG_STEPS(SHOAL_STEP_GRADIENT, AFTER_DRIFT(gradient(m, first.x, first.y, more[0], more[1])))
            LONG_STEPS(SHOAL_STEP_ARC, AFTER_DRIFT(arc(m, first.x, first.y, more[0], more[1], more[2].x)))
            LONG_STEPS(SHOAL_STEP_ELLIPSE, APERTURE(is_in_ellipse(m->x, m->y, first, more[0].x)))
            SHORT_STEPS(SHOAL_STEP_SEXTUPOLE, AFTER_DRIFT(sextupole(m, first)))
            LONG_STEPS(SHOAL_STEP_MULTIPOLE,
                       EACH(drift(m, lengths)) multipole(group, first, more, more_count))
        }
        LONG_STEPS(SHOAL_STEP_VERDICT, AFTER_DRIFT(if (!verdict(m, &records[i], first, more[0], k)) return ))
        SHORT_STEPS(SHOAL_STEP_MONITOR, AFTER_DRIFT(monitor(m, &records[i], first, samples, k)))
        LONG_STEPS(SHOAL_STEP_SPACE_CHARGE, AFTER_DRIFT(space_charge(m, first.x, more, k)))
        LONG_STEPS(SHOAL_STEP_CROSSING, AFTER_DRIFT(cross_bunch(m, first, more, more_count, k)))
        LONG_STEPS(SHOAL_STEP_RF_MULTIPOLE, AFTER_DRIFT(rf_multipole(m, first.x, more, more_count, k)))
        LONG_STEPS(SHOAL_STEP_CAVITY, AFTER_DRIFT(cavity(m, first.x, first.y, more[0], k)))
        LONG_STEPS(SHOAL_STEP_ZETA_BOX, AFTER_DRIFT(zeta_box(m, first.x, more[0], more[1], k)))
        SHORT_STEPS(SHOAL_STEP_SETTLE, AFTER_DRIFT(settle(m, first.x, k)))
    }
}

#endif
