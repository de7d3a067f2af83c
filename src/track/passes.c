#include "track/passes.h"

static bool tests_global_limit(const shoal_step *step)
{
    return step->kind == SHOAL_STEP_VERDICT && step->operands[2] == SHOAL_LOST_ON_LIMIT;
}

static bool is_idle(const shoal_step *step)
{
    const double *operands = step->operands;
    switch (step->kind) {
    case SHOAL_STEP_DRIFT: return step->drift_x == 0;
    case SHOAL_STEP_CAVITY: return operands[1] == 0;
    case SHOAL_STEP_EXACT_DRIFT:
    case SHOAL_STEP_BEND:
    case SHOAL_STEP_LENS:
    case SHOAL_STEP_CURVED_GRADIENT:
    case SHOAL_STEP_DELAY: return operands[0] == 0 && operands[1] == 0 && operands[2] == 0;
    default: return false;
    }
}

size_t shoal_pass_drop_idle(shoal_step *steps, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const bool repeats =
            kept > 0 && tests_global_limit(&steps[i]) && tests_global_limit(&steps[kept - 1]);
        if (!repeats && !is_idle(&steps[i])) steps[kept++] = steps[i];
    }
    return kept;
}

size_t shoal_pass_measure(shoal_step *steps, size_t count)
{
    long double unsettled = 0;
    for (shoal_step *step = steps; step < steps + count; step++) {
        unsettled += step->kind == SHOAL_STEP_EXACT_DRIFT ? step->operands[0] : step->drift_x;
        if (step->kind < SHOAL_STEP_SETTLE) continue;
        step->operands[0] = (double)unsettled;
        if (step->kind != SHOAL_STEP_VERDICT) unsettled = 0;
    }
    return count;
}

size_t shoal_pass_drop_verdicts(shoal_step *steps, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (steps[i].kind != SHOAL_STEP_VERDICT) steps[kept++] = steps[i];
    return kept;
}

/* The limit is watched at the ends of a drift alone, so one that doubles back must stay in two. */
static bool go_the_same_way(double length, double other)
{
    return length * other >= 0;
}

static bool can_merge(const shoal_step *step, const shoal_step *next)
{
    if (step->kind != next->kind) return false;
    if (step->kind == SHOAL_STEP_DRIFT) return go_the_same_way(step->drift_x, next->drift_x);
    if (step->kind == SHOAL_STEP_EXACT_DRIFT) return go_the_same_way(step->operands[0], next->operands[0]);
    return step->kind == SHOAL_STEP_LENS;
}

size_t shoal_pass_merge(shoal_step *steps, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || !can_merge(&steps[kept - 1], &steps[i])) {
            steps[kept++] = steps[i];
            continue;
        }
        shoal_step *sum = &steps[kept - 1];
        sum->drift_x += steps[i].drift_x;
        sum->drift_y += steps[i].drift_y;
        sum->operands[0] += steps[i].operands[0];
        sum->operands[1] += steps[i].operands[1];
    }
    return kept;
}

size_t shoal_pass_fuse_drifts(shoal_step *steps, size_t count)
{
    size_t kept = 0;
    shoal_step pending = shoal_step_drift(0);
    for (size_t i = 0; i < count; i++) {
        shoal_step step = steps[i];
        if (step.kind == SHOAL_STEP_DRIFT) {
            if (!go_the_same_way(pending.drift_y, step.drift_y)) {
                steps[kept++] = pending;
                pending = shoal_step_drift(0);
            }
            pending.drift_x += step.drift_x;
            pending.drift_y += step.drift_y;
            continue;
        }
        step.drift_x = pending.drift_x;
        pending.drift_x = 0;
        if (step.kind != SHOAL_STEP_BEND) {
            step.drift_y = pending.drift_y;
            pending.drift_y = 0;
        }
        steps[kept++] = step;
    }
    if (pending.drift_y != 0) steps[kept++] = pending;
    return kept;
}
