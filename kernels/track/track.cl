/* Adds turns to what each listed particle owes, and tracks it until it owes none.
 *
 * With the fast program, a particle that raises its alarm stops as it was before that turn, still owing.
 * With REPLAY, whose program has a verdict after every element that can lose a particle, each does one turn.
 * Every turn starts from the stored coordinates, so it makes no difference where launches begin and end. */
// clang-format off
/* Checked with: -DLANES=1 -DGROUP=2 -DKINDS=~0UL -DREPLAY=0 -DWATCH_LIMIT=1 -DPULL_BLOCKS=1 -DSAMPLES_START=1 -DSEVERAL_LINES=1 */
// clang-format on
#include "track/turn.cl"

/* A monitor at the start of the line is no step: it copies the stored coordinates. */
#define TAKES_SAMPLES (SAMPLES_START || IS_USED(SHOAL_STEP_MONITOR))

/* Each holds 8 bytes a slot. */
typedef struct {
    global long *x, *px, *y, *py, *zeta, *delta, *state, *at_turn, *at_element, *turns_owed;
} columns;

/* A work-group's part of the launch: its number among those of its line, and that line's part of the list. */
typedef struct {
    global const long *list;
    long first, end, number;
} assignment;

INLINE long count_slots_below(global const long *list, long count, long slot)
{
    if (!list) return min(slot, count);
    long low = 0;
    for (long high = count; low < high;) {
        const long middle = (low + high) / 2;
        if (list[middle] < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Neighbouring work-items take neighbouring entries of the list. Past its end the slots are -1. */
INLINE whole find_slots(assignment own, int member)
{
    const long item = (own.number * GROUP + member) * (long)get_local_size(0) + (long)get_local_id(0);
    const whole places = own.first + item * LANES + lane_numbers();
    const whole listed = places < own.end ? places : (whole)-1;
    return own.list ? (places < own.end ? load_lanes(own.list, listed) : listed) : listed;
}

INLINE long samples_a_turn(shoal_sampling sampling)
{
    return sampling.monitors * SHOAL_SAMPLE_COORDINATES * sampling.pitch;
}

INLINE void load(record *r, columns beam, whole slots, long turns, shoal_sampling sampling)
{
    r->at.x = as_real(load_lanes(beam.x, slots));
    r->at.px = as_real(load_lanes(beam.px, slots));
    r->at.y = as_real(load_lanes(beam.y, slots));
    r->at.py = as_real(load_lanes(beam.py, slots));
    r->at.zeta = as_real(load_lanes(beam.zeta, slots));
    r->at.delta = as_real(load_lanes(beam.delta, slots));
    r->turns_owed = load_lanes(beam.turns_owed, slots) + turns;
    r->state = SHOAL_ALIVE;
    r->at_element = 0;
    r->running = slots >= 0;
    if (!TAKES_SAMPLES) return;
    const whole column = slots - sampling.first_slot, turn = sampling.turns - r->turns_owed;
    r->sample = column >= 0 && column < sampling.slots ? turn * samples_a_turn(sampling) + column : (whole)-1;
}

INLINE void end_turn(record *r, const motion *m, shoal_sampling sampling, constants k)
{
    const mask completed = r->running && !is_alarmed(m);
    take_coordinates(&r->at, m, completed, k);
    r->turns_owed = completed ? r->turns_owed - 1 : r->turns_owed;
    r->running = completed && r->turns_owed > 0;
    if (TAKES_SAMPLES) r->sample += r->sample >= 0 ? (whole)samples_a_turn(sampling) : 0;
}

INLINE void store(record *r, columns beam, whole slots, long turns, global int *any_owing)
{
    const mask lost = r->state <= 0;
    const whole turns_done = load_lanes(beam.turns_owed, slots) + turns - r->turns_owed;
    store_lanes(beam.x, slots, as_whole(r->at.x));
    store_lanes(beam.px, slots, as_whole(r->at.px));
    store_lanes(beam.y, slots, as_whole(r->at.y));
    store_lanes(beam.py, slots, as_whole(r->at.py));
    store_lanes(beam.zeta, slots, as_whole(r->at.zeta));
    store_lanes(beam.delta, slots, as_whole(r->at.delta));
    store_lanes(beam.at_turn, slots, load_lanes(beam.at_turn, slots) + turns_done);
    store_lanes(beam.turns_owed, slots, lost ? (whole)0 : r->turns_owed);
    store_lanes(beam.state, lost ? slots : (whole)-1, r->state);
    store_lanes(beam.at_element, lost ? slots : (whole)-1, r->at_element);
    if (any_lane(slots >= 0 && !lost && r->turns_owed > 0)) atomic_or(any_owing, 1);
}

INLINE bool any_running(record *records)
{
    mask running = 0;
    FOR_GROUP(running = running || records[i].running)
    return any_lane(running);
}

kernel void track(global long *x, global long *px, global long *y, global long *py, global long *zeta,
                  global long *delta, global long *state, global long *at_turn, global long *at_element,
                  global long *turns_owed, global const long *list, long count, long turns,
                  global const uint2 *restrict runs, global const double2 *restrict words,
                  shoal_line_program line, global const shoal_line_program *lines, long line_count,
                  global long *samples, shoal_sampling sampling, global int *any_owing)
{
    assignment own = {list, 0, count, (long)get_group_id(0)};
    if (SEVERAL_LINES) { /* the list is then in the order of the slots */
        const long groups_a_line = (long)get_num_groups(0) / line_count;
        if (own.number >= groups_a_line * line_count) return;
        line = lines[own.number / groups_a_line];
        own = (assignment){list, count_slots_below(list, count, line.first_slot),
                           count_slots_below(list, count, line.end_slot), own.number % groups_a_line};
    }
    const columns beam = {x, px, y, py, zeta, delta, state, at_turn, at_element, turns_owed};
    const constants k = {line.unit, line.inverse_beta0, line.inverse_gamma0_squared};
    const sample_store taken = {samples, sampling.pitch};
    record records[GROUP];
    FOR_GROUP(load(&records[i], beam, find_slots(own, i), turns, sampling))
    while (any_running(records)) {
        motion group[GROUP];
        UNROLLED(1) /* or the turn itself is left with too few registers */
        for (int i = 0; SAMPLES_START && i < GROUP; i++) take_sample(records[i].at, &records[i], 0, taken);
        FOR_GROUP(group[i] = start_motion(&records[i].at, k))
        run_turn(group, records, runs + line.first_run, words + line.first_word, taken, k);
        FOR_GROUP(end_turn(&records[i], &group[i], sampling, k))
        if (REPLAY) break;
    }
    FOR_GROUP(store(&records[i], beam, find_slots(own, i), turns, any_owing))
}
