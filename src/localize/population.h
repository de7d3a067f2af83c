/* The particles of one filter, shared among the ranks in whole tiles. Collective unless it says Local. */
#ifndef SHOAL_POPULATION_H
#define SHOAL_POPULATION_H

#include "device/program.h"
#include "localize/world.h"

enum { SHOAL_POSE_PARTS = 3, SHOAL_STAGED_POSES = 1 << 20 };

/* Starts as all zeros. */
typedef struct {
    shoal_device *device;
    const shoal_team *team;
    const shoal_world *world;
    shoal_program *program;
    size_t group;
    uint64_t total, staged; /* particles now; poses that the staging buffer holds */
    shoal_portion own;
    float unit_mass;
    shoal_buffer *poses[SHOAL_POSE_PARTS], *costs;
    shoal_buffer
        *spare[SHOAL_POSE_PARTS]; /* until a resampling fills them, the first holds the view's costs */
    shoal_buffer *least_cost, *next_least_cost; /* where the last and the next weighing leave it */
    bool least_is_on_device;
    shoal_buffer *rows, *sums, *masses, *staging, *sketch;
    /* Of the last survey. */
    uint64_t own_mass;
    bool masses_are_summed;
} shoal_population;

/* Local. A rank's share of so many particles. */
shoal_range shoal_population_share(uint64_t total, int rank, int ranks);
/* With room for so many, drawn from the world's start. Free it whatever this returns. */
shoal_status shoal_population_create(shoal_device *device, const shoal_world *world, uint64_t total,
                                     shoal_dice dice, shoal_population *population, shoal_error *err);
/* Local. */
void shoal_population_free(shoal_population *population);
/* Local. Says that the buffers hold this many particles of equal weight. */
void shoal_population_reset(shoal_population *population, uint64_t total);

/* Local. Stores the costs of an even population, so that they can be read or changed one by one. */
shoal_status shoal_population_spell_out_costs(shoal_population *population, shoal_error *err);

/* Moves the particles and weighs them. A survey must follow this, as it must the next. */
shoal_status shoal_population_advance(shoal_population *population, const shoal_motion *motion,
                                      shoal_dice dice, shoal_view view, shoal_error *err);
/* Takes back a share of what the last view cost. */
shoal_status shoal_population_soften(shoal_population *population, double share, shoal_error *err);

typedef struct {
    double weight, effective_size; /* of all particles, with 1 for the heaviest */
    double gated_weight;
    shoal_belief belief; /* of those within the gate */
} shoal_survey;

/* Without a gate it takes only the weights, which is quicker. Unless a gate with a form is given, it also
 * takes the masses that resampling and sampling need. */
shoal_status shoal_population_survey(shoal_population *population, const shoal_gate *given,
                                     shoal_survey *survey, shoal_error *err);
/* About how many bins of this size the particles would occupy if they were resampled. */
shoal_status shoal_population_count_bins(shoal_population *population, double mean_weight, const double *bin,
                                         double *bins, shoal_error *err);

shoal_status shoal_population_send_scouts(shoal_population *population, const shoal_scouts *scouts,
                                          shoal_dice dice, shoal_view view, shoal_error *err);

#endif
