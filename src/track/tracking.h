/* A tracking run: a lattice and a beam, as a job for the run loop. */
#ifndef SHOAL_TRACKING_H
#define SHOAL_TRACKING_H

#include "run/job.h"
#include "track/beam_source.h"
#include "track/tracker.h"

typedef struct {
    shoal_tracker tracker;
    shoal_beam beam;
    uint64_t turns_at_start; /* the beam's tally when this process took it up */
    char settings[512];
} shoal_tracking;

/* Collective. The job borrows tracking, which borrows the lattice. Close it whatever this returns. */
shoal_status shoal_tracking_open(shoal_device *device, const shoal_lattice *lattice,
                                 const shoal_beam_source *particles, uint64_t turns, shoal_tracking *tracking,
                                 shoal_job *job, shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_tracking_close(shoal_tracking *tracking);

#endif
