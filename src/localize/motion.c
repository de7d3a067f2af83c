#include "localize/motion.h"

/* Adds slopes times covariance times the transpose of slopes. */
static void add_carried(shoal_belief *to, const double slopes[3][3], const shoal_belief *from)
{
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) {
            double product = 0;
            for (int j = 0; j < 3; j++) product += slopes[i][j] * from->covariance[j][k];
            for (int j = 0; j < 3; j++) to->covariance[i][j] += product * slopes[j][k];
        }
}

shoal_belief shoal_belief_compose(const shoal_belief *from, const shoal_belief *step)
{
    shoal_belief to = {shoal_pose_compose(from->mean, step->mean)};
    const double cosine = cos(from->mean.theta), sine = sin(from->mean.theta);
    add_carried(
        &to,
        (const double[3][3]){{1, 0, from->mean.y - to.mean.y}, {0, 1, to.mean.x - from->mean.x}, {0, 0, 1}},
        from);
    add_carried(&to, (const double[3][3]){{cosine, -sine, 0}, {sine, cosine, 0}, {0, 0, 1}}, step);
    return to;
}

static double square(double value)
{
    return value * value;
}

void shoal_motion_drive(shoal_belief *step, double speed, double turn_rate, double seconds,
                        const shoal_localize_model *model)
{
    /* In metres and radians a second. Below this the noise fades, so that a robot at rest does not wander. */
    const double crawl = 0.01, widest_turn = 0.1, most_pieces = 64;
    speed *= model->gain[0];
    turn_rate *= model->gain[1];
    if (seconds <= 0 || (speed == 0 && turn_rate == 0)) return;
    const int pieces = (int)fmin(most_pieces, 1 + fabs(turn_rate) * seconds / widest_turn);
    const double run = speed * seconds / pieces, turn = turn_rate * seconds / pieces;
    const double busy = fmin(1, square((fabs(speed) + fabs(turn_rate)) / crawl)) * seconds / pieces;
    const double run_variance = square(model->run_noise[0]) * busy + square(model->run_noise[1]) * fabs(run);
    const double turn_variance =
        square(model->turn_noise[0]) * busy + square(model->turn_noise[1]) * fabs(turn);
    /* Along the chord, a heading that walks at random leads sideways by this much. */
    const double chord = turn == 0 ? run : run * sin(turn / 2) / (turn / 2),
                 swing = turn_variance * chord / 2;
    const shoal_belief half_turn = {{.theta = turn / 2}};
    const shoal_belief along = {
        {chord, 0, turn / 2},
        {{run_variance}, {0, turn_variance * square(chord) / 3, swing}, {0, swing, turn_variance}}};
    const shoal_belief piece = shoal_belief_compose(&half_turn, &along);
    for (int i = 0; i < pieces; i++) *step = shoal_belief_compose(step, &piece);
}

static shoal_motion mark_if_moving(shoal_motion motion)
{
    for (int i = 0; i < SHOAL_MOVES; i++)
        motion.is_moving |= motion.mean[i] != 0 || motion.mixture[i][i] != 0;
    return motion;
}

/* By Cholesky's method, for a covariance that may be singular. */
shoal_motion shoal_motion_of_belief(const shoal_belief *step)
{
    shoal_motion motion = {{0, (float)step->mean.x, (float)step->mean.y, (float)step->mean.theta}};
    double factor[3][3] = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++) {
            double rest = step->covariance[i][j];
            for (int k = 0; k < j; k++) rest -= factor[i][k] * factor[j][k];
            if (i == j && rest > 1e-12 * step->covariance[i][i]) factor[i][i] = sqrt(rest);
            if (i > j && factor[j][j] > 0) factor[i][j] = rest / factor[j][j];
            motion.mixture[SHOAL_FORWARD + i][SHOAL_FORWARD + j] = (float)factor[i][j];
        }
    return mark_if_moving(motion);
}

/* The square, but in proportion to a small step's size, so that many of them add up whatever the log's rate.
 */
static double wear(double size)
{
    const double small = 0.25;
    return fabs(size) * fmax(fabs(size), small);
}

shoal_motion shoal_motion_of_step(shoal_pose step, const shoal_localize_model *model)
{
    const double shortest_run = 0.01, *alpha = model->alpha;
    const double distance = hypot(step.x, step.y);
    /* A robot that backs up has not turned round. */
    const double veer = distance < shortest_run ? 0 : remainder(atan2(step.y, step.x), M_PI);
    const shoal_pose run = shoal_pose_between((shoal_pose){.theta = veer}, step);
    const double first = wear(veer), second = wear(run.theta), along = wear(distance);
    const float first_sigma = (float)sqrt(alpha[0] * first + alpha[1] * along);
    const double slip = alpha[3] * (first + second);
    return mark_if_moving(
        (shoal_motion){{(float)veer, (float)run.x, (float)run.y, (float)step.theta},
                       {{first_sigma},
                        {0, (float)sqrt(alpha[2] * along + slip)},
                        {0, 0, (float)sqrt(slip)},
                        {first_sigma, 0, 0, (float)sqrt(alpha[0] * second + alpha[1] * along)}}});
}

shoal_belief shoal_motion_belief(const shoal_motion *motion)
{
    const shoal_pose veer = {.theta = motion->mean[SHOAL_VEER]};
    shoal_belief step = {
        shoal_pose_compose(veer, (shoal_pose){motion->mean[SHOAL_FORWARD], motion->mean[SHOAL_SIDEWAYS]})};
    step.mean.theta = motion->mean[SHOAL_TURN];
    for (int k = 0; k < SHOAL_MOVES; k++) {
        const shoal_pose shift = shoal_pose_compose(
            veer, (shoal_pose){motion->mixture[SHOAL_FORWARD][k], motion->mixture[SHOAL_SIDEWAYS][k]});
        const double swing = motion->mixture[SHOAL_VEER][k];
        const double error[3] = {shift.x - swing * step.mean.y, shift.y + swing * step.mean.x,
                                 motion->mixture[SHOAL_TURN][k]};
        for (int i = 0; i < 9; i++) step.covariance[i / 3][i % 3] += error[i / 3] * error[i % 3];
    }
    return step;
}
