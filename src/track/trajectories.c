#include "track/trajectories.h"

#include <stdlib.h>

enum { CELL = sizeof(shoal_cell) };

shoal_range shoal_trajectories_slots(shoal_range chosen, const shoal_beam *beam)
{
    const shoal_range here = shoal_overlap(chosen, beam->home);
    return (shoal_range){here.first - beam->home.first, here.count};
}

/* This rank's stretch among the chosen. */
static shoal_range own_stretch(shoal_range chosen, const shoal_beam *beam)
{
    const shoal_range here = shoal_overlap(beam->home, chosen);
    return (shoal_range){here.first - chosen.first, here.count};
}

shoal_status shoal_trajectories_create(const shoal_samples *samples, shoal_range chosen,
                                       const bool *wants_coordinate, shoal_history *history,
                                       shoal_trajectories *trajectories, shoal_error *err)
{
    const shoal_beam *beam = samples->beam;
    *trajectories = (shoal_trajectories){chosen, shoal_trajectories_slots(chosen, beam)};
    for (size_t i = 0; i < SHOAL_SAMPLE_KEYS; i++)
        trajectories->keys[i] =
            shoal_history_add(history, shoal_trajectory_keys[i], (shoal_range){0, beam->team->rank == 0});
    for (size_t i = 0; i < SHOAL_COORDINATES; i++)
        if (wants_coordinate[i])
            trajectories->coordinates[i] = shoal_history_add(history, shoal_trajectory_field(i, chosen.count),
                                                             own_stretch(chosen, beam));

    const uint64_t rows = samples->most_turns * samples->lines->monitors.count,
                   bytes = rows * trajectories->slots.count * CELL;
    trajectories->staging = malloc(shoal_max(bytes, rows * sizeof(shoal_sample_row)));
    if (!trajectories->staging) return SHOAL_NO_MEMORY(err, "the trajectories");
    return shoal_buffer_create(beam->device, bytes, NULL, &trajectories->packed, err);
}

void shoal_trajectories_free(shoal_trajectories *trajectories)
{
    shoal_buffer_free(&trajectories->packed);
    free(trajectories->staging);
}

shoal_status shoal_trajectories_take(shoal_trajectories *trajectories, const shoal_samples *samples,
                                     const shoal_vector *keys, shoal_error *err)
{
    const uint64_t count = trajectories->slots.count;
    shoal_sample_row *rows = trajectories->staging;
    for (size_t i = 0; i < keys->count; i++) {
        const shoal_sample_key *key = (const shoal_sample_key *)keys->items + i;
        rows[i] = shoal_samples_row(samples, key->turn, key->monitor, trajectories->slots);
        shoal_series_append(trajectories->keys[SHOAL_SAMPLE_TURN], &key->turn, 1);
        shoal_series_append(trajectories->keys[SHOAL_SAMPLE_MONITOR], &key->monitor, 1);
    }
    shoal_status status = shoal_buffer_write(samples->rows, 0, keys->count * sizeof *rows, rows, err);
    for (uint64_t i = 0; !status && i < SHOAL_COORDINATES; i++) {
        if (!trajectories->coordinates[i]) continue;
        status = SHOAL_LAUNCH(samples->program, "gather", keys->count * count, err,
                              SHOAL_SAMPLE_ROWS(samples, keys->count), SHOAL_VALUE(uint64_t, count),
                              SHOAL_VALUE(uint64_t, i), SHOAL_BUFFER(trajectories->packed));
        if (!status)
            status = shoal_buffer_read(trajectories->packed, 0, keys->count * count * CELL,
                                       trajectories->staging, err);
        if (!status) shoal_series_append(trajectories->coordinates[i], trajectories->staging, keys->count);
    }
    return status;
}

shoal_status shoal_trajectories_describe(const shoal_trajectories *trajectories, const shoal_beam *beam,
                                         shoal_store *store, shoal_error *err)
{
    const shoal_range rows = own_stretch(trajectories->chosen, beam);
    uint64_t *particles = calloc(rows.count + 1, sizeof *particles);
    shoal_status status =
        shoal_team_agree(beam->team, particles ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the trajectories"), err);
    for (uint64_t i = 0; !status && i < rows.count; i++)
        particles[i] = trajectories->chosen.first + rows.first + i;
    if (!status)
        status = shoal_store_write(store, &shoal_chosen_particles_field, trajectories->chosen.count, rows,
                                   particles, err);
    free(particles);
    return status;
}
