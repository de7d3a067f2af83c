/* The options that say which particles to track. */
#ifndef SHOAL_BEAM_OPTIONS_H
#define SHOAL_BEAM_OPTIONS_H

#include "track/beam_source.h"

/* Counts are SHOAL_NOT_GIVEN, and texts NULL, unless they were typed. */
typedef struct {
    const char *file, *sigmas, *ranges, *grid, *emittances, *radii, *deltas, *sigma_zeta, *sigma_delta;
    uint64_t count, gaussian, uniform;
} shoal_beam_options;

/* Local. Refuses options that contradict each other or would have no effect. */
shoal_status shoal_beam_options_resolve(const shoal_beam_options *options, uint64_t seed, uint64_t lines,
                                        shoal_beam_source *source, shoal_error *err);

/* Local. The coordinate whose name is the first length characters of text, or else SHOAL_COORDINATES. */
size_t shoal_find_coordinate(const char *text, size_t length);

#endif
