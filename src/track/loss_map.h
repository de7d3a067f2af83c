/* Where a beam's particles were lost, by element. */
#ifndef SHOAL_LOSS_MAP_H
#define SHOAL_LOSS_MAP_H

#include "track/beam.h"
#include "track/lines.h"

/* Collective, once the lent particles are up to date. Writes the tables of the lines and of the losses. */
shoal_status shoal_loss_map_write(const shoal_lines *lines, const shoal_beam *beam, shoal_store *store,
                                  shoal_error *err);

#endif
