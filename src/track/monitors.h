/* All that watches a beam as it goes round: trajectories, moments and tunes. Collective unless it says Local.
 */
#ifndef SHOAL_MONITORS_H
#define SHOAL_MONITORS_H

#include "track/moments.h"
#include "track/trajectories.h"
#include "track/tunes.h"

/* The elements are in the lines' source. */
typedef struct {
    bool wants[SHOAL_PURPOSES];
    uint64_t stride, window;
    shoal_range chosen; /* may reach past the last particle */
    bool wants_coordinate[SHOAL_COORDINATES];
} shoal_monitor_plan;

typedef struct {
    shoal_monitor_plan plan;
    shoal_samples samples;
    shoal_trajectories trajectories;
    shoal_moments moments;
    shoal_tunes tunes;
    shoal_history history;
    shoal_vector keys;
} shoal_monitors;

/* Borrows the lines, which have monitors, and the beam. Free the monitors whatever this returns. */
shoal_status shoal_monitors_create(const shoal_lines *lines, shoal_beam *beam, shoal_monitor_plan plan,
                                   shoal_monitors *monitors, shoal_error *err);
/* Local. Accepts ones that are all zeros. */
void shoal_monitors_free(shoal_monitors *monitors);

/* Starts a stretch, which it may shorten. */
shoal_status shoal_monitors_begin(shoal_monitors *monitors, shoal_range *turns, shoal_error *err);
/* After the tracker has done those turns, and before any particle changes its slot. */
shoal_status shoal_monitors_end(shoal_monitors *monitors, shoal_error *err);
/* Writes where the monitors are, and whom they follow. */
shoal_status shoal_monitors_describe(const shoal_monitors *monitors, shoal_store *store, shoal_error *err);

#endif
