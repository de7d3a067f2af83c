/* Starting points on rays from the closed orbit, in beam sigmas, and the aperture that they find. */
#ifndef SHOAL_GRID_H
#define SHOAL_GRID_H

#include "track/beam.h"

enum { SHOAL_MOST_DELTAS = 1000, SHOAL_MOST_RAYS = 100000000 };

/* The radius varies fastest, then the angle, then delta, and last the line. Plain data. */
typedef struct {
    uint64_t radii, angles, delta_count;
    double least_radius, most_radius;
    double deltas[SHOAL_MOST_DELTAS];
} shoal_grid_shape;

/* Local. In the order of the grid's columns. */
void shoal_grid_point(const shoal_grid_shape *grid, uint64_t particle, shoal_cell point[SHOAL_GRID_COLUMNS]);

/* Of the stable radii. An open ray lost no particle, so its aperture lies beyond the grid. */
typedef struct {
    double least, mean;
    uint64_t open_rays;
} shoal_aperture;

/* Collective, once the lent particles are up to date. Writes the grid and its rays, unless store is NULL. */
shoal_status shoal_grid_survey(const shoal_grid_shape *grid, const shoal_beam *beam, shoal_store *store,
                               shoal_aperture *aperture, shoal_error *err);

#endif
