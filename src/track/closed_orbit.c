#include "track/closed_orbit.h"

#include <math.h>

enum { MOST_ROUNDS = 60 };

static shoal_status go_round(shoal_prober *prober, uint64_t line, shoal_point start, shoal_linear_map *turn,
                             shoal_error *err)
{
    const shoal_status status = shoal_prober_send(prober, line, start, shoal_fan_of_coordinates(), err);
    return status ? status
                  : shoal_prober_read(prober, (shoal_range){prober->lattices[line].sites.count - 1, 1}, turn,
                                      err);
}

/* In probe steps; infinite if anything is not a number. */
static double size_of(shoal_point change, int count)
{
    double size = 0;
    for (int i = 0; i < count; i++)
        size = isnan(change.at[i]) ? INFINITY : fmax(size, fabs(change.at[i]) / shoal_probe_steps.at[i]);
    return size;
}

/* Newton's step, which is nil where the orbit closes exactly, singular or not. */
static double find_step(const shoal_linear_map *turn, shoal_point start, int count, double slip,
                        shoal_point *step)
{
    *step = (shoal_point){0};
    for (int i = 0; i < count; i++)
        step->at[i] = start.at[i] - turn->orbit.at[i] + (i == SHOAL_ZETA ? slip : 0);
    if (size_of(*step, count) == 0) return 0;
    return shoal_matrix_solve_periodic(&turn->derivatives, count, step) ? size_of(*step, count) : INFINITY;
}

/* An integrator's small error in the path moves the exact orbit a little off momentum. Like Xtrack, we stay
 * with a first guess that closes sideways; unlike it, only while the exact orbit is within a probe step. */
static bool is_good_guess(const shoal_linear_map *turn, shoal_point guess, double step_size)
{
    const double most_gap = 1e-11;
    for (int i = 0; i < SHOAL_ZETA; i++)
        if (!(fabs(turn->orbit.at[i] - guess.at[i]) < most_gap)) return false;
    return step_size < 1;
}

/* An unstable line seldom has an orbit to be found, and its instability is the better thing to report. */
static shoal_status explain_failure(const shoal_matrix *first_turn, int planes, shoal_error *err)
{
    shoal_normal_modes unused;
    bool is_finite = true;
    for (int i = 0; i < 2 * planes; i++)
        for (int j = 0; j < 2 * planes; j++) is_finite = is_finite && isfinite(first_turn->at[i][j]);
    if (!is_finite)
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "the line is unstable: particles near its axis leave it within a turn; check its strengths");
    if (shoal_normal_modes_find(first_turn, planes, &unused, err)) return SHOAL_EINPUT;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "no closed orbit was found; %s",
                      planes == SHOAL_PLANES
                          ? "check the voltages and phases of the cavities, or give --4d"
                          : "the line is open or unstable, or its orbit errors are too large");
}

shoal_status shoal_closed_orbit_find(shoal_prober *prober, uint64_t line, int planes, double slip,
                                     shoal_periodic *found, shoal_error *err)
{
    /* Below the second, a step that no longer shrinks is rounding noise. */
    const double converged = 1e-7, noisy = 1e-3;
    shoal_point step = {0};
    shoal_matrix first_turn = {0};
    double last_size = INFINITY;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        shoal_linear_map turn;
        shoal_point next;
        const shoal_status status = go_round(prober, line, found->orbit, &turn, err);
        if (status) return status;
        if (round == 0) first_turn = turn.derivatives;
        const double size = find_step(&turn, found->orbit, 2 * planes, slip, &next);
        const bool stays = round == 0 && planes == SHOAL_PLANES && is_good_guess(&turn, found->orbit, size);
        if (stays || size < converged || (size < noisy && size > last_size / 2)) {
            found->turn = turn.derivatives;
            return shoal_normal_modes_find(&found->turn, planes, &found->modes, err);
        }
        if (round == 0 && isinf(size)) break;
        const bool overshot = size > last_size; /* then half of the last step is taken back */
        for (int i = 0; i < 2 * planes; i++) {
            step.at[i] = overshot ? step.at[i] / 2 : next.at[i];
            found->orbit.at[i] += overshot ? -step.at[i] : step.at[i];
        }
        if (!overshot) last_size = size;
    }
    return explain_failure(&first_turn, planes, err);
}
