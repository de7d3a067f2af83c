/* The coordinates of chosen particles at monitors, as history. The particles must stay at home. */
#ifndef SHOAL_TRAJECTORIES_H
#define SHOAL_TRAJECTORIES_H

#include "run/history.h"
#include "track/samples.h"

typedef struct {
    shoal_range chosen;
    shoal_range slots;                                                      /* of those on this rank */
    shoal_series *keys[SHOAL_SAMPLE_KEYS], *coordinates[SHOAL_COORDINATES]; /* NULL if not wanted */
    shoal_buffer *packed;
    void *staging;
} shoal_trajectories;

/* Local. The slots that must be sampled. */
shoal_range shoal_trajectories_slots(shoal_range chosen, const shoal_beam *beam);
/* Local. Free them whatever this returns. */
shoal_status shoal_trajectories_create(const shoal_samples *samples, shoal_range chosen,
                                       const bool *wants_coordinate, shoal_history *history,
                                       shoal_trajectories *trajectories, shoal_error *err);
/* Local. Accepts ones that are all zeros. */
void shoal_trajectories_free(shoal_trajectories *trajectories);
/* Local. Adds a row for each key. */
shoal_status shoal_trajectories_take(shoal_trajectories *trajectories, const shoal_samples *samples,
                                     const shoal_vector *keys, shoal_error *err);
/* Collective. Writes which particles they are. */
shoal_status shoal_trajectories_describe(const shoal_trajectories *trajectories, const shoal_beam *beam,
                                         shoal_store *store, shoal_error *err);

#endif
