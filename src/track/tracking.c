#include "track/tracking.h"

#include <inttypes.h>
#include <stdio.h>

static shoal_status advance(void *work, uint64_t turns, shoal_error *err)
{
    shoal_tracking *tracking = work;
    return shoal_tracker_advance(&tracking->tracker, &tracking->beam, turns, err);
}

static shoal_status save(void *work, shoal_store *store, shoal_error *err)
{
    return shoal_beam_save(&((shoal_tracking *)work)->beam, store, err);
}

static shoal_status restore(void *work, shoal_store *store, shoal_error *err)
{
    shoal_tracking *tracking = work;
    const shoal_status status = shoal_beam_restore(&tracking->beam, store, err);
    tracking->turns_at_start = tracking->beam.tally.turns;
    return status;
}

static void describe(const void *work, char *text, size_t size)
{
    snprintf(text, size, "%" PRIu64 " alive", ((const shoal_tracking *)work)->beam.live_in_all);
}

shoal_status shoal_tracking_open(shoal_device *device, const shoal_lattice *lattice,
                                 const shoal_beam_source *particles, uint64_t turns, shoal_tracking *tracking,
                                 shoal_job *job, shoal_error *err)
{
    uint64_t beam_fingerprint;
    *tracking = (shoal_tracking){0};
    shoal_status status = shoal_tracker_create(device, lattice, &tracking->tracker, err);
    if (status || (status = shoal_beam_load(device, particles, &tracking->beam, &beam_fingerprint, err)))
        return status;

    tracking->turns_at_start = tracking->beam.tally.turns;
    /* Released files are resumed by this text, so its form is part of the file format. */
    snprintf(tracking->settings, sizeof tracking->settings,
             "line=%016" PRIx64 "\np0c=%.17g\nmass0=%.17g\nq0=%.17g\ncount=%" PRIu64
             "\nparticles=%016" PRIx64,
             lattice->fingerprint, lattice->reference.p0c, lattice->reference.mass0, lattice->reference.q0,
             tracking->beam.total, beam_fingerprint);
    *job = (shoal_job){"track", tracking->settings, "turn", turns, device, tracking, advance, save, restore,
                       describe};
    return SHOAL_OK;
}

void shoal_tracking_close(shoal_tracking *tracking)
{
    shoal_beam_free(&tracking->beam);
    shoal_tracker_free(&tracking->tracker);
}
