#include "track/moments.h"

#include "kernel_sources.h"
#include "primitives/reduce.h"

#include <math.h>
#include <stdlib.h>

enum { CELL = sizeof(shoal_cell), FRAME = 2 * SHOAL_COORDINATES };

static uint64_t choose_items(const shoal_samples *samples)
{
    const shoal_device_traits *device = shoal_device_get_traits(samples->beam->device);
    const uint64_t slots = shoal_min(samples->beam->slots, samples->lines->particles_each);
    const uint64_t most =
        shoal_max(1, (uint64_t)device->compute_units * (device->is_gpu ? 4096 : 4) / samples->most_rows);
    return shoal_min(most, shoal_max(1, slots / (device->is_gpu ? 32 : 4096)));
}

shoal_status shoal_moments_create(const shoal_samples *samples, shoal_history *history,
                                  shoal_moments *moments, shoal_error *err)
{
    const shoal_beam *beam = samples->beam;
    const uint64_t rows = samples->most_rows;
    /* As many bits as a double has, or as leave room to add up all the particles. */
    *moments = (shoal_moments){.items = choose_items(samples),
                               .bits = (int)fmin(50, 61 - ilogb((double)samples->lines->particles_each))};
    for (size_t i = 0; i < SHOAL_MOMENT_COLUMNS; i++)
        moments->series[i] =
            shoal_history_add(history, shoal_moment_fields[i], (shoal_range){0, beam->team->rank == 0});
    shoal_status status = shoal_program_get(
        beam->device, (shoal_recipe){&shoal_source_track_moments, samples->defines}, &moments->program, err);
    if (status) return status;

    moments->rows = calloc(rows, sizeof *moments->rows);
    moments->host_frames = calloc(rows * FRAME, CELL);
    moments->sums = calloc(rows * SHOAL_MOMENT_SUMS, CELL);
    status = moments->rows && moments->host_frames && moments->sums ? SHOAL_OK
                                                                    : SHOAL_NO_MEMORY(err, "the moments");
    if (!status)
        status = SHOAL_BUFFERS_CREATE(
            beam->device, err, {&moments->partials, rows * SHOAL_MOMENT_SUMS * moments->items * CELL},
            {&moments->results, rows * SHOAL_MOMENT_SUMS * CELL}, {&moments->frames, rows * FRAME * CELL});
    return shoal_team_agree(beam->team, status, err);
}

void shoal_moments_free(shoal_moments *moments)
{
    SHOAL_BUFFERS_FREE(&moments->partials, &moments->results, &moments->frames);
    free(moments->rows);
    free(moments->host_frames);
    free(moments->sums);
}

/* Reduces the partial results of a launch, whose status is given, to count values on the host. */
static shoal_status collect(const shoal_moments *moments, const shoal_beam *beam, shoal_status status,
                            shoal_reduction reduction, uint64_t count, void *values, shoal_error *err)
{
    if ((status = shoal_team_agree(beam->team, status, err))) return status;
    if ((status = shoal_reduce(beam->device, reduction, moments->partials, count, moments->items,
                               moments->results, err)))
        return status;
    return shoal_team_agree(beam->team, shoal_buffer_read(moments->results, 0, count * CELL, values, err),
                            err);
}

/* Turns a row's bounds into the centres and scales that bring it between -1 and 1. */
static void make_frame(double *frame)
{
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        const double high = frame[i], low = -frame[SHOAL_COORDINATES + i], centre = high / 2 + low / 2;
        const double scale = 1 / fmax(high - centre, centre - low);
        frame[i] = centre + 0.0; /* whichever zero the ranks agreed on */
        frame[SHOAL_COORDINATES + i] = isfinite(scale) ? scale : 0;
    }
}

static shoal_status add_up(shoal_moments *moments, const shoal_samples *samples, uint64_t rows,
                           shoal_error *err)
{
    const shoal_beam *beam = samples->beam;
    const uint64_t items = rows * moments->items,
                   group = shoal_device_get_traits(beam->device)->is_gpu ? 128 : 1;
    shoal_status status =
        shoal_buffer_write(samples->rows, 0, rows * sizeof *moments->rows, moments->rows, err);
    if (!status)
        status = SHOAL_LAUNCH_GROUPS(moments->program, "bound", items, group, err,
                                     SHOAL_SAMPLE_ROWS(samples, rows), SHOAL_VALUE(uint64_t, moments->items),
                                     SHOAL_BUFFER(moments->partials));
    if ((status = collect(moments, beam, status, SHOAL_LARGEST_OF_DOUBLES, rows * FRAME, moments->host_frames,
                          err)))
        return status;
    shoal_team_max(beam->team, moments->host_frames, (int)(rows * FRAME));
    for (uint64_t row = 0; row < rows; row++) make_frame(moments->host_frames + row * FRAME);

    status = shoal_buffer_write(moments->frames, 0, rows * FRAME * CELL, moments->host_frames, err);
    if (!status)
        status = SHOAL_LAUNCH_GROUPS(moments->program, "add_up", items, group, err,
                                     SHOAL_SAMPLE_ROWS(samples, rows), SHOAL_VALUE(uint64_t, moments->items),
                                     SHOAL_BUFFER(moments->partials), SHOAL_BUFFER(moments->frames),
                                     SHOAL_VALUE(double, ldexp(1.5, 52 - moments->bits)));
    status =
        collect(moments, beam, status, SHOAL_SUM_OF_INTEGERS, rows * SHOAL_MOMENT_SUMS, moments->sums, err);
    if (!status) shoal_team_sum_each(beam->team, moments->sums, rows * SHOAL_MOMENT_SUMS);
    return status;
}

typedef struct {
    double at[SHOAL_COORDINATES][SHOAL_COORDINATES]; /* only the pairs that are summed */
} covariances;

/* The area that a plane covers, less weight times the part that follows delta. */
static double area(const covariances *c, size_t plane, double weight)
{
    const size_t u = 2 * plane, p = u + 1;
    const double u_delta = c->at[u][SHOAL_DELTA], p_delta = c->at[p][SHOAL_DELTA];
    const double cross = c->at[u][p] - weight * u_delta * p_delta;
    return sqrt(
        fmax(0, (c->at[u][u] - weight * u_delta * u_delta) * (c->at[p][p] - weight * p_delta * p_delta) -
                    cross * cross));
}

/* In a beam with no spread of its own, delta follows the betatron motion by way of the cavities. That looks
 * like a dispersion far beyond any ring's, and must not be taken out. */
static double betatron_emittance(const covariances *c, size_t plane)
{
    const double most_dispersion_invariant = 1e3; /* metres */
    const double spread = c->at[SHOAL_DELTA][SHOAL_DELTA], whole = area(c, plane, 0);
    const double betatron = spread > 0 ? area(c, plane, 1 / spread) : whole;
    return whole - betatron < most_dispersion_invariant * spread ? betatron : whole;
}

/* Fills the row from its count on. */
static void describe(const uint64_t *sums, const double *frame, int bits, shoal_reference reference,
                     shoal_cell *row)
{
    static const size_t pairs[SHOAL_MOMENT_PRODUCTS][2] = SHOAL_MOMENT_PAIRS;
    double means[SHOAL_COORDINATES], sizes[SHOAL_COORDINATES];
    covariances c = {0};
    row[SHOAL_MOMENT_COUNT].integer = (int64_t)sums[0];
    for (size_t i = SHOAL_MOMENT_MEANS; i < SHOAL_MOMENT_COLUMNS; i++) row[i].real = NAN;
    if (sums[0] == 0) return;

    const double share = ldexp(1, -bits) / (double)sums[0];
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        sizes[i] = frame[SHOAL_COORDINATES + i] > 0 ? 1 / frame[SHOAL_COORDINATES + i] : 0;
        means[i] = share * (double)(int64_t)sums[1 + i];
    }
    for (size_t n = 0; n < SHOAL_MOMENT_PRODUCTS; n++) {
        const size_t i = pairs[n][0], j = pairs[n][1];
        c.at[i][j] = (share * (double)(int64_t)sums[1 + SHOAL_COORDINATES + n] - means[i] * means[j]) *
                     sizes[i] * sizes[j];
    }
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        row[SHOAL_MOMENT_MEANS + i].real = frame[i] + sizes[i] * means[i];
        row[SHOAL_MOMENT_SIGMAS + i].real = sqrt(fmax(0, c.at[i][i]));
    }
    for (size_t plane = 0; plane < 2; plane++)
        row[SHOAL_MOMENT_EMITTANCES + plane].real =
            betatron_emittance(&c, plane) * reference.p0c / reference.mass0;
    row[SHOAL_MOMENT_EMITTANCES + 2].real = area(&c, 2, 0);
}

shoal_status shoal_moments_take(shoal_moments *moments, const shoal_samples *samples,
                                const shoal_vector *keys, shoal_error *err)
{
    const shoal_lines *lines = samples->lines;
    const shoal_sample_key *listed = keys->items;
    const uint64_t rows = keys->count * lines->count;
    if (rows == 0) return SHOAL_OK;
    for (uint64_t i = 0; i < rows; i++) {
        const shoal_sample_key key = listed[i / lines->count];
        moments->rows[i] = shoal_samples_row(samples, key.turn, key.monitor,
                                             shoal_samples_line_slots(samples, i % lines->count));
    }
    const shoal_status status = add_up(moments, samples, rows, err);
    for (uint64_t i = 0; !status && i < rows; i++) {
        const shoal_sample_key key = listed[i / lines->count];
        shoal_cell row[SHOAL_MOMENT_COLUMNS] = {[SHOAL_SAMPLE_TURN].integer = (int64_t)key.turn,
                                                [SHOAL_SAMPLE_MONITOR].integer = (int64_t)key.monitor,
                                                [SHOAL_MOMENT_LINE].integer = (int64_t)(i % lines->count)};
        describe(moments->sums + i * SHOAL_MOMENT_SUMS, moments->host_frames + i * FRAME, moments->bits,
                 lines->summaries[i % lines->count].reference, row);
        for (size_t column = 0; column < SHOAL_MOMENT_COLUMNS; column++)
            shoal_series_append(moments->series[column], &row[column], 1);
    }
    return status;
}
