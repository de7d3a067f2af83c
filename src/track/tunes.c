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

static shoal_affine_map normalising_map(const shoal_optics *optics)
{
    shoal_matrix inverse = optics->start.modes.shape;
    shoal_affine_map map = {0};
    shoal_matrix_invert(&inverse); /* its determinant is 1 */
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        for (size_t j = 0; j < SHOAL_COORDINATES; j++) {
            map.matrix[i][j] = inverse.at[i][j];
            map.offset[i] -= inverse.at[i][j] * optics->start.orbit.at[j];
        }
    }
    return map;
}

static shoal_status take_line(const shoal_tunes *tunes, const shoal_samples *samples, uint64_t own,
                              shoal_error *err)
{
    const shoal_device_traits *device = shoal_device_get_traits(samples->beam->device);
    const shoal_optics *optics = &samples->lines->optics[own];
    const shoal_range turns = samples->turns,
                      slots = shoal_samples_line_slots(samples, samples->lines->own.first + own);
    const shoal_sample_row row = shoal_samples_row(samples, turns.first, 0, slots);
    const shoal_affine_map normalise = normalising_map(optics);
    const double linear_tunes[] = {optics->tunes[0], optics->tunes[1]};
    shoal_buffer *const *columns = samples->beam->columns + SHOAL_PARTICLE_COLUMNS;
    shoal_buffer *const *window = columns + (turns.first < tunes->window ? SHOAL_QX : SHOAL_LATER_QX);
    const uint64_t sets = slots.count ? slots.count / (device->is_gpu ? 1 : device->double_lanes) + 2 : 0;
    return SHOAL_LAUNCH_GROUPS(
        tunes->program, "take_turns", sets, device->is_gpu ? 64 : 1, err, SHOAL_BUFFER(samples->values),
        SHOAL_BUFFER(samples->reach), SHOAL_STRUCT(samples->sampling), SHOAL_STRUCT(row),
        SHOAL_VALUE(uint64_t, turns.count), SHOAL_BUFFER(tunes->weights),
        SHOAL_VALUE(int32_t, turns.first % tunes->window == 0), SHOAL_STRUCT(normalise),
        SHOAL_STRUCT(linear_tunes), SHOAL_BUFFER(window[0]), SHOAL_BUFFER(window[1]),
        SHOAL_BUFFER(columns[SHOAL_PHASE_X]), SHOAL_BUFFER(columns[SHOAL_PHASE_Y]));
}

shoal_status shoal_tunes_take(shoal_tunes *tunes, const shoal_samples *samples, shoal_error *err)
{
    const shoal_range turns = samples->turns;
    if (turns.first >= WINDOWS * tunes->window) return SHOAL_OK;
    for (uint64_t i = 0; i < turns.count; i++)
        tunes->host_weights[i] = bump((turns.first + i) % tunes->window, tunes->window) / tunes->weight_sum;
    shoal_status status =
        shoal_buffer_write(tunes->weights, 0, turns.count * sizeof(double), tunes->host_weights, err);
    for (uint64_t own = 0; !status && own < samples->lines->own.count; own++)
        status = take_line(tunes, samples, own, err);
    if (status || turns.first + turns.count < WINDOWS * tunes->window) return status;

    const shoal_beam *beam = samples->beam;
    shoal_buffer *const *columns = beam->columns + SHOAL_PARTICLE_COLUMNS;
    return SHOAL_LAUNCH(tunes->program, "compare_windows", beam->slots, err, SHOAL_BUFFER(columns[SHOAL_QX]),
                        SHOAL_BUFFER(columns[SHOAL_QY]), SHOAL_BUFFER(columns[SHOAL_LATER_QX]),
                        SHOAL_BUFFER(columns[SHOAL_LATER_QY]), SHOAL_VALUE(uint64_t, beam->slots),
                        SHOAL_BUFFER(columns[SHOAL_DIFFUSION]));
}
