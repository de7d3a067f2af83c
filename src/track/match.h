/* Takes particles that are given in sigmas to coordinates about a ring's closed orbit. */
#ifndef SHOAL_MATCH_H
#define SHOAL_MATCH_H

#include "primitives/sample.h"
#include "track/beam.h"
#include "track/optics.h"

typedef struct {
    double emittances[2]; /* normalised */
    double sigma_zeta, sigma_delta;
} shoal_beam_size;

/* Local. What a matched beam's coordinate is drawn from, before it is matched. */
shoal_distribution shoal_match_distribution(shoal_beam_size size, const shoal_optics *optics,
                                            size_t coordinate);

/* Collective for its program, but may fail on one rank alone. The slots hold such draws, or else the points
 * of a grid: x and y in sigmas, and an offset in delta. */
shoal_status shoal_match(shoal_beam *beam, shoal_range slots, shoal_beam_size size, bool is_grid,
                         const shoal_lattice *lattice, const shoal_optics *optics, shoal_error *err);

#endif
