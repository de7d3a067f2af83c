/* Where a beam's particles come from: a file, a grid, or a distribution. Every line gets the same ones. */
#ifndef SHOAL_BEAM_SOURCE_H
#define SHOAL_BEAM_SOURCE_H

#include "io/particle_file.h"
#include "track/grid.h"
#include "track/lines.h"
#include "track/match.h"

typedef struct {
    enum { SHOAL_FROM_FILE, SHOAL_FROM_GRID, SHOAL_FROM_DISTRIBUTIONS, SHOAL_FROM_OPTICS } kind;
    const char *path;
    uint64_t
        count; /* for each line. With a file: 0 for its own number, else they are repeated or cut to this */
    shoal_distribution distributions[SHOAL_COORDINATES];
    uint64_t seed;
    shoal_grid_shape grid;
    shoal_beam_size size;
    shoal_particle_file file;
} shoal_beam_source;

/* Collective. Opens the file, if there is one, and so settles the count. Close it whatever this returns. */
shoal_status shoal_beam_source_open(const shoal_team *team, shoal_beam_source *source, shoal_error *err);
/* Local. */
void shoal_beam_source_close(shoal_beam_source *source);

/* Collective. The fingerprint stands for the particles, whatever the file's format or the number of ranks. */
shoal_status shoal_beam_fill(shoal_beam *beam, shoal_beam_source *source, const shoal_lines *lines,
                             uint64_t *fingerprint, shoal_error *err);

#endif
