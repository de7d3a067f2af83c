/* Adds turns to what each listed particle owes, and tracks it until it owes none.
 *
 * With the fast program, a particle that raises its alarm stops as it was before that turn, still owing.
 * With REPLAY, whose program has a verdict after every element that can lose a particle, each does one turn.
 * Every turn starts from the stored coordinates, so it makes no difference where launches begin and end. */
#include "track/turn.cl"

/* Neighbouring work-items take neighbouring entries of the list. Past its end the slots are -1. */
INLINE whole find_slots(global const long *list, long count, int member)
{
    const long item = (get_group_id(0) * GROUP + member) * get_local_size(0) + get_local_id(0);
    const whole places = item * LANES + lane_numbers(), listed = places < count ? places : (whole)-1;
    return list ? (places < count ? load_lanes(list, listed) : listed) : listed;
}

kernel void track(global long *x, global long *px, global long *y, global long *py, global long *zeta,
                  global long *delta, global long *state, global long *at_turn, global long *at_element,
                  global long *turns_owed, global const long *list, long count, long turns,
                  global const uint2 *restrict runs, global const double2 *restrict words, double unit,
                  double inverse_beta0, double inverse_gamma0_squared, global int *any_owing)
{
    const constants k = {unit, inverse_beta0, inverse_gamma0_squared};
    particle group[GROUP];
    mask any_running = 0;
    FOR_EACH_IN_GROUP (i) {
        particle *p = &group[i];
        const whole slots = find_slots(list, count, i);
        p->kept.x = as_real(load_lanes(x, slots));
        p->kept.px = as_real(load_lanes(px, slots));
        p->kept.y = as_real(load_lanes(y, slots));
        p->kept.py = as_real(load_lanes(py, slots));
        p->kept.zeta = as_real(load_lanes(zeta, slots));
        p->kept.delta = as_real(load_lanes(delta, slots));
        p->turns_owed = load_lanes(turns_owed, slots) + turns;
        p->state = SHOAL_ALIVE;
        p->at_element = 0;
        p->running = slots >= 0;
        any_running = any_running || p->running;
    }

    while (any_lane(any_running)) {
        FOR_EACH_IN_GROUP (i) group[i].now = start_motion(group[i].kept, k);
        run_turn(group, runs, words, k);
        any_running = 0;
        FOR_EACH_IN_GROUP (i) {
            particle *p = &group[i];
            const mask completed = p->running && !is_alarmed(&p->now);
            take_coordinates(&p->kept, &p->now, completed, k);
            p->turns_owed = completed ? p->turns_owed - 1 : p->turns_owed;
            p->running = completed && p->turns_owed > 0;
            any_running = any_running || p->running;
        }
        if (REPLAY) break;
    }

    FOR_EACH_IN_GROUP (i) {
        const particle *p = &group[i];
        const whole slots = find_slots(list, count, i);
        const mask lost = p->state <= 0;
        const whole turns_done = load_lanes(turns_owed, slots) + turns - p->turns_owed;
        store_lanes(x, slots, as_whole(p->kept.x));
        store_lanes(px, slots, as_whole(p->kept.px));
        store_lanes(y, slots, as_whole(p->kept.y));
        store_lanes(py, slots, as_whole(p->kept.py));
        store_lanes(zeta, slots, as_whole(p->kept.zeta));
        store_lanes(delta, slots, as_whole(p->kept.delta));
        store_lanes(at_turn, slots, load_lanes(at_turn, slots) + turns_done);
        store_lanes(turns_owed, slots, lost ? (whole)0 : p->turns_owed);
        store_lanes(state, lost ? slots : (whole)-1, p->state);
        store_lanes(at_element, lost ? slots : (whole)-1, p->at_element);
        if (any_lane(slots >= 0 && !lost && p->turns_owed > 0)) atomic_or(any_owing, 1);
    }
}
