#include "localize/replay.h"

typedef struct {
    const shoal_robot_log *log;
    const shoal_localize_model *model;
    shoal_pose origin;
    shoal_replay *replay;
    shoal_replay_step step; /* the latest, which is not in the replay yet */
    double step_time;

    /* The odometry, up to now. */
    double now;
    shoal_belief since_step;
    shoal_motion motion; /* the same, for a log of poses */
    size_t next_speeds;
    shoal_pose now_pose, moved; /* as logged; since the step, with the gains */
} planner;

static void move_to_pose(planner *p, shoal_pose pose)
{
    const shoal_pose step = shoal_pose_between(p->now_pose, pose);
    const double *gain = p->model->gain;
    p->now_pose = pose;
    p->moved =
        shoal_pose_compose(p->moved, (shoal_pose){gain[0] * step.x, gain[0] * step.y, gain[1] * step.theta});
    p->motion = shoal_motion_of_step(p->moved, p->model);
    p->since_step = shoal_motion_belief(&p->motion);
}

static void move_to_time(planner *p, double time)
{
    const shoal_odometry *rows = p->log->odometry.items;
    const double delay = p->model->odometry_delay;
    if (p->log->has_poses) move_to_pose(p, shoal_pose_list_at(&p->log->odometry, time - delay));
    while (!p->log->has_poses && p->now < time) {
        const double change =
            p->next_speeds < p->log->odometry.count ? rows[p->next_speeds].time + delay : INFINITY;
        const double end = fmax(p->now, fmin(time, change));
        if (p->next_speeds > 0)
            shoal_motion_drive(&p->since_step, rows[p->next_speeds - 1].speed,
                               rows[p->next_speeds - 1].turn_rate, end - p->now, p->model);
        p->next_speeds += change <= time;
        p->now = end;
    }
    p->now = time;
}

static void begin_step(planner *p, bool takes_motion)
{
    shoal_replay *replay = p->replay;
    SHOAL_VECTOR_PUSH(&replay->steps, &p->step);
    p->step = (shoal_replay_step){.readings = {replay->readings.count}, .rows = {replay->rows.count}};
    p->step_time = p->now;
    if (!takes_motion) return;
    p->step.motion = p->log->has_poses ? p->motion : shoal_motion_of_belief(&p->since_step);
    p->since_step = (shoal_belief){0};
    p->moved = (shoal_pose){0};
}

static void add_row(planner *p, double time)
{
    const shoal_replay_row row = {time, p->since_step};
    SHOAL_VECTOR_PUSH(&p->replay->rows, &row);
    p->step.rows.count++;
}

/* Such that the square of an error times it is the error's cost. */
static float gain_of(double sigma)
{
    return (float)(sqrt(M_LOG2E / 2) / sigma);
}

static void add_sighting(planner *p, const shoal_sighting *seen, double time)
{
    const shoal_localize_model *model = p->model;
    const double least_cosine = 0.1, cosine = model->range_is_depth ? cos(seen->bearing) : 1;
    const double range =
        fmax(0, seen->range - model->range_calibration[0]) / model->range_calibration[1] / cosine;
    const bool has_range = !isnan(seen->range) && cosine > least_cosine, has_bearing = !isnan(seen->bearing);
    if (time < p->now || seen->range > model->max_range || (!has_range && !has_bearing)) return;
    move_to_time(p, time);
    if (time > p->step_time) begin_step(p, true);
    const double direction = has_bearing ? p->replay->mount.theta + seen->bearing : 0;
    const shoal_beacon_reading reading = {
        (float)(seen->beacon_x - p->origin.x),
        (float)(seen->beacon_y - p->origin.y),
        has_range ? (float)range : 0,
        has_range ? gain_of(hypot(model->range_noise[0], model->range_noise[1] * range)) : 0,
        (float)cos(direction),
        (float)sin(direction),
        has_bearing ? gain_of(model->bearing_noise) : 0};
    SHOAL_VECTOR_PUSH(&p->replay->readings, &reading);
    p->step.readings.count++;
}

/* One move stands for many only while the path is nearly straight or the heading nearly certain. */
static bool is_overdue(const planner *p)
{
    const double widest_sigma = 0.1, longest_run = 0.5, widest_turn = 0.5;
    return p->log->has_poses
               ? hypot(p->moved.x, p->moved.y) > longest_run || fabs(p->moved.theta) > widest_turn
               : p->since_step.covariance[2][2] > widest_sigma * widest_sigma;
}

static void plan_sightings(planner *p)
{
    const shoal_odometry *rows = p->log->odometry.items;
    const shoal_sighting *seen = p->log->sightings.items;
    const double delay = p->model->sensor_delay;
    p->step_time = p->now = rows[0].time;
    p->now_pose = shoal_pose_list_at(&p->log->odometry, p->now - p->model->odometry_delay);
    for (size_t i = 0, next = 0; i < p->log->odometry.count; i++) {
        for (; next < p->log->sightings.count && seen[next].time - delay <= rows[i].time; next++)
            add_sighting(p, &seen[next], seen[next].time - delay);
        move_to_time(p, rows[i].time);
        if (p->now > p->step_time && (is_overdue(p) || i + 1 == p->log->odometry.count)) begin_step(p, true);
        add_row(p, rows[i].time);
    }
    p->replay->unused_sightings = p->log->sightings.count - p->replay->readings.count;
}

/* Takes evenly from the beams that had an echo. */
static void add_beams(planner *p, const shoal_laser_scan *scan)
{
    const shoal_localize_model *model = p->model;
    const float *ranges = scan->beams ? (const float *)p->log->ranges.items + scan->first_range : NULL;
    const bool has_angles = !isnan(model->beam_angles[0]);
    const double first = has_angles ? model->beam_angles[0] * M_PI / 180 : scan->first_angle;
    const double apart = has_angles ? model->beam_angles[1] * M_PI / 180 : scan->angle_step;
    const double reach = isnan(model->max_range) ? scan->reach : model->max_range;
    const shoal_pose laser =
        shoal_pose_compose(p->moved, isnan(model->mount[0]) ? scan->mount : p->replay->mount);
    p->step.laser = laser;
    uint64_t echoes = 0;
    for (uint64_t i = 0; i < scan->beams; i++) echoes += ranges[i] > 0 && ranges[i] < reach;
    const uint64_t wanted = shoal_min(echoes, (uint64_t)model->beams);
    for (uint64_t i = 0, credit = echoes / 2; i < scan->beams; i++) {
        if (!(ranges[i] > 0 && ranges[i] < reach) || (credit += wanted) < echoes) continue;
        credit -= echoes;
        const double angle = laser.theta + first + apart * (double)i;
        const float end[SHOAL_BEAM_FLOATS] = {(float)(laser.x + ranges[i] * cos(angle)),
                                              (float)(laser.y + ranges[i] * sin(angle))};
        shoal_vector_append(&p->replay->readings, end, 1, sizeof end);
        p->step.readings.count++;
    }
}

/* The robot may have been carried off while its wheels stood still. */
static bool has_view_changed(const shoal_robot_log *log, size_t one, size_t other)
{
    const float least_change = 0.3F, *ranges = log->ranges.items;
    const shoal_laser_scan *a = (const shoal_laser_scan *)log->scans.items + one,
                           *b = (const shoal_laser_scan *)log->scans.items + other;
    uint64_t changed = 0;
    for (uint64_t i = 0; i < shoal_min(a->beams, b->beams); i++)
        changed += fabsf(ranges[a->first_range + i] - ranges[b->first_range + i]) > least_change;
    return a->beams != b->beams || 3 * changed > a->beams;
}

static void plan_scans(planner *p)
{
    const double least_run = 0.02, least_turn = 0.02;
    const shoal_odometry *rows = p->log->odometry.items;
    p->now_pose = rows[0].pose;
    for (size_t i = 0, last_new = 0; i < p->log->scans.count; i++) {
        move_to_pose(p, rows[i].pose);
        const bool has_moved =
            hypot(p->moved.x, p->moved.y) >= least_run || fabs(p->moved.theta) >= least_turn;
        if (i > 0) begin_step(p, has_moved);
        p->step.repeats_view = i > 0 && !has_moved && !has_view_changed(p->log, last_new, i);
        if (!p->step.repeats_view) last_new = i;
        add_beams(p, (const shoal_laser_scan *)p->log->scans.items + i);
        add_row(p, rows[i].time);
    }
}

shoal_status shoal_replay_plan(const shoal_robot_log *log, const shoal_localize_model *model,
                               shoal_pose origin, shoal_replay *replay, shoal_error *err)
{
    planner p = {log, model, origin, replay};
    replay->has_laser = log->scans.count > 0;
    if (!isnan(model->mount[0]))
        replay->mount = (shoal_pose){model->mount[0], model->mount[1], model->mount[2]};
    (replay->has_laser ? plan_scans : plan_sightings)(&p);
    SHOAL_VECTOR_PUSH(&replay->steps, &p.step);
    const bool has_failed =
        replay->steps.out_of_memory || replay->rows.out_of_memory || replay->readings.out_of_memory;
    return has_failed ? SHOAL_NO_MEMORY(err, "the log") : SHOAL_OK;
}

void shoal_replay_free(shoal_replay *replay)
{
    shoal_vector_free(&replay->steps);
    shoal_vector_free(&replay->rows);
    shoal_vector_free(&replay->readings);
}
