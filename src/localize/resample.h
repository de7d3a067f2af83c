/* Systematic resampling of a population across the ranks. Collective unless it says Local, and after a
 * survey. luck is a random number that all ranks share. */
#ifndef SHOAL_RESAMPLE_H
#define SHOAL_RESAMPLE_H

#include "kernels/localize/comb.h"
#include "localize/population.h"

/* Local. For a total mass from 1 to below 2^62. */
shoal_comb shoal_comb_make(uint64_t total_mass, uint64_t slots, uint64_t luck);

/* Leaves this many particles of equal weight: no more than it was created with. */
shoal_status shoal_resample(shoal_population *population, uint64_t slots, uint64_t luck, shoal_error *err);
/* Gives every rank count poses by weight: all x, then all y, then all theta. The count is even, and no more
 * than the population stages. */
shoal_status shoal_resample_few(shoal_population *population, uint64_t count, uint64_t luck, float *poses,
                                shoal_error *err);

#endif
