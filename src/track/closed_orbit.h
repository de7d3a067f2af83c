/* The orbit that a line maps onto itself. */
#ifndef SHOAL_CLOSED_ORBIT_H
#define SHOAL_CLOSED_ORBIT_H

#include "track/prober.h"

typedef struct {
    shoal_point orbit; /* at the start */
    shoal_matrix turn;
    shoal_normal_modes modes;
} shoal_periodic;

/* Local. Starts from found->orbit, whose zeta and delta stay as they are with two planes. With three, the
 * orbit gains slip in zeta each turn. The prober is left with the orbit that was found. */
shoal_status shoal_closed_orbit_find(shoal_prober *prober, uint64_t line, int planes, double slip,
                                     shoal_periodic *found, shoal_error *err);

#endif
