/* A bunch that keeps its shape in the RF bucket: its density falls exponentially with the energy of the
 * synchrotron motion, up to just inside the separatrix. */
#ifndef SHOAL_BUCKET_H
#define SHOAL_BUCKET_H

#include "kernels/track/arguments.h"
#include "track/lattice.h"

/* Local. centre is the closed orbit's zeta. Refuses a bunch that the bucket cannot hold. */
shoal_status shoal_bucket_match(const shoal_vector *waves, double centre, double sigma_zeta,
                                shoal_matched_bunch *bunch, shoal_error *err);

#endif
