/* Takes a beam round a compiled lattice. */
#ifndef SHOAL_TRACKER_H
#define SHOAL_TRACKER_H

#include "track/beam.h"
#include "track/lattice.h"

typedef struct {
    shoal_buffer *runs, *words;
} shoal_device_code;

typedef struct {
    shoal_device *device;
    const shoal_lattice *lattice;
    shoal_device_code fast, replay;
    shoal_buffer *any_owing;
} shoal_tracker;

/* Collective. Borrows the lattice. Free the tracker whatever this returns. */
shoal_status shoal_tracker_create(shoal_device *device, const shoal_lattice *lattice, shoal_tracker *tracker,
                                  shoal_error *err);
/* Local. */
void shoal_tracker_free(shoal_tracker *tracker);
/* Collective. Every live particle does this many more turns, or is lost on the way. */
shoal_status shoal_tracker_advance(shoal_tracker *tracker, shoal_beam *beam, uint64_t turns,
                                   shoal_error *err);

#endif
