/* Takes a beam round its lines. */
#ifndef SHOAL_TRACKER_H
#define SHOAL_TRACKER_H

#include "track/beam.h"
#include "track/lines.h"

typedef struct {
    shoal_device_code fast, replay;
    shoal_buffer *samples; /* borrowed; NULL without monitors */
    shoal_sampling sampling;
} shoal_tracker;

/* Collective. Free the tracker whatever this returns. */
shoal_status shoal_tracker_create(const shoal_lines *lines, const shoal_beam *beam, shoal_tracker *tracker,
                                  shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_tracker_free(shoal_tracker *tracker);
/* Collective. Every live particle does this many more turns, or is lost on the way. If one may have been,
 * the caller is to drop the lost from the beam's live list. */
shoal_status shoal_tracker_advance(shoal_tracker *tracker, shoal_beam *beam, uint64_t turns,
                                   bool *may_have_lost, shoal_error *err);

#endif
