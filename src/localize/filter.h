/* One step of the particle filter: move, weigh, estimate, resample and recover. All Collective. */
#ifndef SHOAL_FILTER_H
#define SHOAL_FILTER_H

#include "localize/population.h"

/* All that the filter carries from step to step beside its particles. It is saved as a row of doubles. */
typedef struct {
    shoal_belief estimate; /* of the heaviest cluster, from the world's origin */
    double cluster_weight, effective_size, particles, tempering; /* when that was taken */
    double least_cost, weight, prior_effective_size;             /* as the step left the particles */
    double absorbed;                    /* the sum of the tempering of the scans from this place */
    double recent_misfit, usual_misfit; /* running means of a reading's cost */
    double suspicion; /* while the readings fit badly: from 1 on, that is because the robot is lost */
    double resamplings, scouts, particle_steps;
} shoal_filter_memory;

typedef struct {
    const shoal_localize_model *model;
    const shoal_world *world;
    shoal_population population;
    shoal_filter_memory memory;
} shoal_filter;

/* Borrows the model and the world. Free its population whatever this returns. */
shoal_status shoal_filter_create(shoal_device *device, const shoal_localize_model *model,
                                 const shoal_world *world, shoal_filter *filter, shoal_error *err);
shoal_status shoal_filter_step(shoal_filter *filter, uint64_t number, shoal_error *err);

/* Local. Fox's bound: the particles that keep the Kullback-Leibler error below this, 99 times in 100. */
double shoal_kld_size(double bins, double error);

#endif
