/* A tracking run: lines, a beam and its monitors, as a job for the run loop. */
#ifndef SHOAL_TRACKING_H
#define SHOAL_TRACKING_H

#include "run/job.h"
#include "track/beam_source.h"
#include "track/monitors.h"
#include "track/tracker.h"

typedef struct {
    const shoal_lines *lines;
    const shoal_grid_shape *grid; /* NULL unless the particles started on one */
    shoal_tracker tracker;
    shoal_beam beam;
    shoal_monitors monitors;
    uint64_t turn;
    uint64_t turns_at_start; /* the beam's tally when this process took it up */
    shoal_aperture aperture; /* as of the last save or restore */
    char settings[1024];
} shoal_tracking;

/* Collective. The job borrows tracking, which borrows the lines and the particles' source. Close it whatever
 * this returns. */
shoal_status shoal_tracking_open(shoal_device *device, const shoal_lines *lines, shoal_beam_source *particles,
                                 const shoal_monitor_plan *plan, uint64_t turns, shoal_tracking *tracking,
                                 shoal_job *job, shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_tracking_close(shoal_tracking *tracking);

#endif
