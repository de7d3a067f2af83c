/* Where a beam's particles come from: a file, or a distribution. */
#ifndef SHOAL_BEAM_SOURCE_H
#define SHOAL_BEAM_SOURCE_H

#include "primitives/sample.h"
#include "track/beam.h"

typedef struct {
    const char *path; /* NULL to draw the particles */
    uint64_t count;   /* with a file: 0 for its own number, else its particles are repeated or cut to this */
    shoal_distribution distributions[SHOAL_COORDINATES];
    uint64_t seed;
} shoal_beam_source;

/* Collective. The fingerprint stands for the particles, whatever the file's format or the number of ranks.
 * Free the beam, which starts as all zeros, whatever this returns. */
shoal_status shoal_beam_load(shoal_device *device, const shoal_beam_source *source, shoal_beam *beam,
                             uint64_t *fingerprint, shoal_error *err);

#endif
