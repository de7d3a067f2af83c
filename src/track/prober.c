#include "track/prober.h"

#include <stdlib.h>

/* For each direction, four particles at 1, -1, 2 and -2 steps; and then the central one. */
enum { NEIGHBOURS = 4, CENTRE = NEIGHBOURS * SHOAL_COORDINATES, PITCH = 32 };

typedef struct {
    double at[SHOAL_COORDINATES][PITCH];
} site_samples;

const shoal_point shoal_probe_steps = {{1e-6, 1e-7, 1e-6, 1e-7, 1e-4, 1e-6}};

shoal_status shoal_prober_create(shoal_device *device, const shoal_lattice *lattices, uint64_t count,
                                 shoal_prober *prober, shoal_error *err)
{
    uint64_t bytes = 0;
    for (uint64_t i = 0; i < count; i++)
        bytes = shoal_max(bytes, lattices[i].sites.count * sizeof(site_samples));
    *prober = (shoal_prober){lattices};
    shoal_status status =
        shoal_code_upload(device, lattices, NULL, count, SHOAL_CODE_PROBE, &prober->code, err);
    if (status || (status = shoal_code_build(&prober->code, PITCH, &prober->kernel, err))) return status;

    status = shoal_buffer_check_room(device, (double)bytes, (double)bytes, "the optics", err);
    if (!status)
        status = SHOAL_BUFFERS_CREATE(device, err, {&prober->samples, bytes},
                                      {&prober->turns_owed, PITCH * sizeof(shoal_cell)});
    for (size_t i = 0; !status && i < SHOAL_PARTICLE_COLUMNS; i++)
        status = shoal_buffer_create(device, PITCH * sizeof(shoal_cell), NULL, &prober->columns[i], err);
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_prober_free(shoal_prober *prober)
{
    shoal_code_free(&prober->code);
    for (size_t i = 0; i < SHOAL_PARTICLE_COLUMNS; i++) shoal_buffer_free(&prober->columns[i]);
    SHOAL_BUFFERS_FREE(&prober->turns_owed, &prober->samples);
}

shoal_fan shoal_fan_of_coordinates(void)
{
    shoal_fan fan = {.steps = shoal_probe_steps, .extrapolates = true};
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) fan.directions.at[i][i] = 1;
    return fan;
}

shoal_status shoal_prober_send(shoal_prober *prober, uint64_t line, shoal_point start, shoal_fan fan,
                               shoal_error *err)
{
    static const double offsets[NEIGHBOURS] = {1, -1, 2, -2};
    prober->fan = fan;
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < SHOAL_COORDINATES; i++) {
        double values[PITCH];
        for (size_t j = 0; j < PITCH; j++)
            values[j] = start.at[i] + (j < CENTRE ? offsets[j % NEIGHBOURS] * fan.steps.at[j / NEIGHBOURS] *
                                                        fan.directions.at[i][j / NEIGHBOURS]
                                                  : 0);
        status = shoal_buffer_write(prober->columns[i], 0, sizeof values, values, err);
    }
    const shoal_sampling sampling = {0, CENTRE + 1, PITCH, 1, (long)prober->lattices[line].sites.count};
    const shoal_track_request request = {
        prober->columns, prober->turns_owed, {NULL, CENTRE + 1}, 1, line, prober->samples, sampling};
    return status ? status : shoal_code_launch(&prober->code, prober->kernel, &request, err);
}

static shoal_linear_map differentiate(const site_samples *samples, const shoal_fan *fan)
{
    shoal_linear_map map;
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        map.orbit.at[i] = samples->at[i][CENTRE];
        for (size_t j = 0; j < SHOAL_COORDINATES; j++) {
            const double *near = &samples->at[i][NEIGHBOURS * j];
            map.derivatives.at[i][j] =
                fan->extrapolates ? (8 * (near[0] - near[1]) - (near[2] - near[3])) / (12 * fan->steps.at[j])
                                  : (near[0] - near[1]) / (2 * fan->steps.at[j]);
        }
    }
    return map;
}

shoal_status shoal_prober_read(const shoal_prober *prober, shoal_range sites, shoal_linear_map *maps,
                               shoal_error *err)
{
    site_samples *samples = malloc(sites.count * sizeof *samples);
    if (!samples) return SHOAL_NO_MEMORY(err, "the optics");
    const shoal_status status = shoal_buffer_read(prober->samples, sites.first * sizeof *samples,
                                                  sites.count * sizeof *samples, samples, err);
    for (uint64_t i = 0; !status && i < sites.count; i++) maps[i] = differentiate(&samples[i], &prober->fan);
    free(samples);
    return status;
}
