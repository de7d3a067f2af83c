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
        const bool is_flow = step->kind >= SHOAL_STEP_EXACT_DRIFT && step->kind <= SHOAL_STEP_SOLENOID;
        unsettled += is_flow ? step->operands[0] : step->drift_x;
        if (step->kind < SHOAL_STEP_SETTLE) continue;
        step->operands[0] = (double)unsettled;
        if (step->kind < SHOAL_STEP_MONITOR) unsettled = 0;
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

/* Adds the step to a sector's last kick, if that can hold it. */
static bool absorb(double *c, const shoal_step *step, const shoal_pair *tables)
{
    double dipole = 0, focusing = 0, lens_y = 0, sextupole = 0, curved = 0;
    const double *operands = step->operands;
    if (step->kind == SHOAL_STEP_BEND && operands[0] == 0) {
        focusing = operands[1];
        dipole = operands[2];
    } else if (step->kind == SHOAL_STEP_LENS) {
        focusing = operands[0];
        lens_y = operands[1];
    } else if (step->kind == SHOAL_STEP_SEXTUPOLE) {
        sextupole = operands[0];
    } else if (step->kind == SHOAL_STEP_CURVED_GRADIENT) {
        curved = operands[0];
    } else if (step->kind == SHOAL_STEP_MULTIPOLE && step->table.count <= 3) {
        double *const by_order[] = {&dipole, &focusing, &sextupole};
        for (size_t n = 0; n < step->table.count; n++) {
            const shoal_pair term = tables[step->table.first + step->table.count - 1 - n];
            if (term.second != 0) return false;
            *by_order[n] = -term.first;
        }
        lens_y = -focusing;
    } else {
        return false;
    }
    const double added[] = {
        dipole, focusing, sextupole - curved, curved / 2 - sextupole, lens_y, curved - 2 * sextupole};
    for (size_t i = 0; i < SHOAL_LEN(added); i++) c[i] += added[i];
    return true;
}

size_t shoal_pass_absorb_kicks(shoal_step *steps, size_t count, const shoal_pair *tables)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const bool follows_sector = kept > 0 && steps[kept - 1].kind == SHOAL_STEP_SECTOR;
        if (!follows_sector || !absorb(steps[kept - 1].operands + 2, &steps[i], tables))
            steps[kept++] = steps[i];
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

static bool kick_alike(const shoal_step *step, const shoal_step *other)
{
    return step->kind == other->kind && step->operands[0] == other->operands[0] &&
           step->operands[1] == other->operands[1] && step->operands[2] == other->operands[2];
}

size_t shoal_pass_gather_repeats(shoal_step *steps, size_t count, shoal_vector *tables)
{
    enum { MOST = 1024 };
    size_t kept = 0;
    for (size_t i = 0, alike; i < count; i += alike) {
        shoal_step step = steps[i];
        const bool is_quadrupole = step.kind == SHOAL_STEP_LENS && step.operands[0] == -step.operands[1];
        const size_t most = is_quadrupole || step.kind == SHOAL_STEP_BEND ? shoal_min(count - i, MOST) : 1;
        for (alike = 1; alike < most && kick_alike(&step, &steps[i + alike]);) alike++;
        if (alike > 1) {
            step.kind = is_quadrupole ? SHOAL_STEP_QUADRUPOLES : SHOAL_STEP_BENDS;
            step.table = (shoal_range){tables->count, alike - 1};
        }
        for (const shoal_step *again = &steps[i + 1]; again < &steps[i + alike]; again++)
            SHOAL_VECTOR_PUSH(tables, (&(shoal_pair){again->drift_x, again->drift_y}));
        steps[kept++] = step;
    }
    return kept;
}
