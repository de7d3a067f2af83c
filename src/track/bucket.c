#include "track/bucket.h"

#include <math.h>

enum { HALVINGS = 60 };

typedef struct {
    const shoal_wave *waves;
    size_t count;
    double centre;
    double rims[2], depth; /* the places on either side at which the potential stops rising, and the lower */
} bucket;

/* Scaled so that near the centre it is z^2 / 2. */
static double potential(const bucket *b, double z)
{
    double work = 0, stiffness = 0;
    for (const shoal_wave *wave = b->waves; wave < b->waves + b->count; wave++) {
        const double phase = wave->phase - wave->number * b->centre, angle = wave->number * z;
        work += wave->gain / wave->number *
                (2 * cos(phase) * sin(angle / 2) * sin(angle / 2) + sin(phase) * (angle - sin(angle)));
        stiffness += wave->gain * wave->number * cos(phase);
    }
    return work / stiffness;
}

static void find_rims(bucket *b)
{
    enum { STEPS_A_RADIAN = 200, MOST_STEPS = 1000000 };
    const double margin = 0.97; /* the separatrix itself is chaotic */
    double step = INFINITY;
    for (size_t i = 0; i < b->count; i++) step = fmin(step, 1 / fabs(STEPS_A_RADIAN * b->waves[i].number));
    for (size_t side = 0; side < 2; side++) {
        const double stride = side ? step : -step;
        int steps = 1;
        while (steps < MOST_STEPS && potential(b, (steps + 1) * stride) > potential(b, steps * stride))
            steps++;
        b->rims[side] = steps * stride;
    }
    b->depth = margin * fmin(potential(b, b->rims[0]), potential(b, b->rims[1]));
}

static double find_level(const bucket *b, double rim, double level)
{
    double inner = 0;
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (inner + rim) / 2;
        *(potential(b, middle) < level ? &inner : &rim) = middle;
    }
    return inner;
}

/* Returns the root mean square length of the bunch whose density is exp(-energy / spread^2). */
static double fill(const bucket *b, double spread, shoal_matched_bunch *bunch)
{
    const double temperature = spread * spread, top = fmin(b->depth, 25 * temperature);
    double sum = 0, square_sum = 0, last_density = 0;
    bunch->spread = spread;
    bunch->start = find_level(b, b->rims[0], top);
    bunch->cell = (find_level(b, b->rims[1], top) - bunch->start) / SHOAL_BUNCH_CELLS;
    for (int i = 0; i <= SHOAL_BUNCH_CELLS; i++) {
        const double energy = potential(b, bunch->start + i * bunch->cell),
                     middle = bunch->start + (i - 0.5) * bunch->cell;
        bunch->kept[i] = erf(sqrt(fmax(0, top - energy) / temperature));
        const double density = exp(-energy / temperature) * bunch->kept[i],
                     mass = i > 0 ? density + last_density : 0;
        bunch->below[i] = (i > 0 ? bunch->below[i - 1] : 0) + mass;
        sum += mass * middle;
        square_sum += mass * middle * middle;
        last_density = density;
    }
    const double whole = bunch->below[SHOAL_BUNCH_CELLS];
    for (int i = 0; i <= SHOAL_BUNCH_CELLS; i++) bunch->below[i] /= whole;
    return sqrt(square_sum / whole - (sum / whole) * (sum / whole));
}

shoal_status shoal_bucket_match(const shoal_vector *waves, double centre, double sigma_zeta,
                                shoal_matched_bunch *bunch, shoal_error *err)
{
    bucket b = {waves->items, waves->count, centre};
    find_rims(&b);
    double narrow = sigma_zeta / 100, wide = 100 * (b.rims[1] - b.rims[0]);
    const double longest = fill(&b, wide, bunch);
    if (!(sigma_zeta < longest))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "its RF bucket holds a --sigma-z of at most %.3g m", longest);
    while (wide > narrow * (1 + 1e-6)) {
        const double middle = sqrt(narrow) * sqrt(wide);
        *(fill(&b, middle, bunch) < sigma_zeta ? &narrow : &wide) = middle;
    }
    return SHOAL_OK;
}
