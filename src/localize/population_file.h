/* Every particle of a population, in a checkpoint. Both Collective. */
#ifndef SHOAL_POPULATION_FILE_H
#define SHOAL_POPULATION_FILE_H

#include "io/store.h"
#include "localize/population.h"

shoal_status shoal_population_save(shoal_population *population, shoal_store *store, shoal_error *err);
shoal_status shoal_population_restore(shoal_population *population, shoal_store *store, double least_cost,
                                      shoal_error *err);

#endif
