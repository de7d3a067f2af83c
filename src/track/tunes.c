#include "track/tunes.h"

#include "kernel_sources.h"

#include <math.h>
#include <stdlib.h>

enum { WINDOWS = 2 };

/* Of the advance that ends at this turn of the window. */
static double bump(uint64_t turn, uint64_t window)
{
    const double t = (double)turn / (double)window;
    return turn == 0 ? 0 : exp(-1 / (t * (1 - t)));
}

shoal_status shoal_tunes_create(const shoal_samples *samples, uint64_t window, shoal_tunes *tunes,
                                shoal_error *err)
{
    shoal_device *device = samples->beam->device;
    long double sum = 0;
    for (uint64_t turn = 0; turn < window; turn++) sum += bump(turn, window);
    *tunes = (shoal_tunes){window, (double)sum};
    shoal_status status = shoal_program_get(
        device, (shoal_recipe){&shoal_source_track_tunes, samples->defines}, &tunes->program, err);
    if (status) return status;
    tunes->host_weights = calloc(samples->most_turns, sizeof(double));
    status = tunes->host_weights ? shoal_buffer_create(device, samples->most_turns * sizeof(double), NULL,
                                                       &tunes->weights, err)
                                 : SHOAL_NO_MEMORY(err, "the tunes");
    return shoal_team_agree(samples->beam->team, status, err);
}

void shoal_tunes_free(shoal_tunes *tunes)
{
    shoal_buffer_free(&tunes->weights);
    free(tunes->host_weights);
}

uint64_t shoal_tunes_turns_left(const shoal_tunes *tunes, uint64_t turn)
{
    return turn < WINDOWS * tunes->window ? tunes->window - turn % tunes->window : UINT64_MAX;
}

static shoal_affine_map normalising_map(const shoal_optics *optics, size_t plane)
{
    shoal_matrix inverse = optics->start.modes.shape;
    shoal_affine_map map = {0};
    shoal_matrix_invert(&inverse); /* its determinant is 1 */
    for (size_t i = 0; i < 2; i++) {
        for (size_t j = 0; j < SHOAL_COORDINATES; j++) {
            map.matrix[i][j] = inverse.at[2 * plane + i][j];
            map.offset[i] -= map.matrix[i][j] * optics->start.orbit.at[j];
        }
    }
    return map;
}

/* Its band narrows near a whole tune, so that the linear tune always gains about three times on the rest. */
static shoal_tune_filter make_filter(double tune)
{
    const double leak = 0.6 * fabs(sin(M_PI * tune)), cosine = cos(2 * M_PI * tune),
                 sine = sin(2 * M_PI * tune);
    return (shoal_tune_filter){tune, (1 - leak) * cosine, (1 - leak) * sine, cosine / leak, -sine / leak};
}

static shoal_status take_plane(const shoal_tunes *tunes, const shoal_samples *samples, uint64_t own,
                               size_t plane, shoal_error *err)
{
    const shoal_device_traits *device = shoal_device_get_traits(samples->beam->device);
    const shoal_optics *optics = &samples->lines->optics[own];
    const shoal_range turns = samples->turns,
                      slots = shoal_samples_line_slots(samples, samples->lines->own.first + own);
    const shoal_sample_row row = shoal_samples_row(samples, turns.first, 0, slots);
    const shoal_affine_map normalise = normalising_map(optics, plane);
    const shoal_tune_filter filter = make_filter(optics->tunes[plane]);
    shoal_buffer *const *columns = samples->beam->columns + SHOAL_PARTICLE_COLUMNS + plane;
    const uint64_t sets = slots.count ? slots.count / (device->is_gpu ? 1 : device->double_lanes) + 2 : 0;
    return SHOAL_LAUNCH_GROUPS(
        tunes->program, "take_turns", sets, device->is_gpu ? 64 : 1, err, SHOAL_BUFFER(samples->values),
        SHOAL_BUFFER(samples->reach), SHOAL_STRUCT(samples->sampling), SHOAL_STRUCT(row),
        SHOAL_VALUE(uint64_t, turns.first), SHOAL_VALUE(uint64_t, turns.count),
        SHOAL_VALUE(uint64_t, tunes->window), SHOAL_BUFFER(tunes->weights), SHOAL_STRUCT(normalise),
        SHOAL_STRUCT(filter), SHOAL_BUFFER(columns[turns.first < tunes->window ? SHOAL_QX : SHOAL_LATER_QX]),
        SHOAL_BUFFER(columns[SHOAL_PHASES]), SHOAL_BUFFER(columns[SHOAL_FILTERS_RE]),
        SHOAL_BUFFER(columns[SHOAL_FILTERS_IM]));
}

shoal_status shoal_tunes_take(shoal_tunes *tunes, const shoal_samples *samples, shoal_error *err)
{
    const shoal_range turns = samples->turns;
    if (turns.first >= WINDOWS * tunes->window) return SHOAL_OK;
    for (uint64_t i = 0; i < turns.count; i++)
        tunes->host_weights[i] = bump((turns.first + i) % tunes->window, tunes->window) / tunes->weight_sum;
    shoal_status status =
        shoal_buffer_write(tunes->weights, 0, turns.count * sizeof(double), tunes->host_weights, err);
    for (uint64_t i = 0; !status && i < 2 * samples->lines->own.count; i++)
        status = take_plane(tunes, samples, i / 2, i % 2, err);
    if (status || turns.first + turns.count < WINDOWS * tunes->window) return status;

    const shoal_beam *beam = samples->beam;
    shoal_buffer *const *columns = beam->columns + SHOAL_PARTICLE_COLUMNS;
    return SHOAL_LAUNCH(tunes->program, "compare_windows", beam->slots, err, SHOAL_BUFFER(columns[SHOAL_QX]),
                        SHOAL_BUFFER(columns[SHOAL_QY]), SHOAL_BUFFER(columns[SHOAL_LATER_QX]),
                        SHOAL_BUFFER(columns[SHOAL_LATER_QY]), SHOAL_VALUE(uint64_t, beam->slots),
                        SHOAL_BUFFER(columns[SHOAL_DIFFUSION]));
}
