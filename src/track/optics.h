/* The linear optics of a ring about its closed orbit. */
#ifndef SHOAL_OPTICS_H
#define SHOAL_OPTICS_H

#include "io/optics_file.h"
#include "track/closed_orbit.h"

typedef struct {
    int planes; /* 3 if cavities focus the beam, else 2 */
    shoal_periodic start;
    double tunes[SHOAL_PLANES]; /* the first two with their whole parts */
    double slip;                /* what zeta gains in a turn, for each unit of delta */
} shoal_optics;

/* Local, like the next. rows has room for each of the line's sites, or is NULL. */
shoal_status shoal_optics_find(shoal_prober *prober, uint64_t line, shoal_optics *optics,
                               shoal_optics_row *rows, shoal_error *err);
shoal_status shoal_optics_find_chromaticity(shoal_prober *prober, uint64_t line, const shoal_optics *optics,
                                            double chromaticity[2], shoal_error *err);
/* How the orbit moves with delta while zeta stays. */
shoal_point shoal_optics_dispersion(const shoal_matrix *shape);

#endif
