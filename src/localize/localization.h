/* A localization as a job for the run loop. */
#ifndef SHOAL_LOCALIZATION_H
#define SHOAL_LOCALIZATION_H

#include "io/localize_tables.h"
#include "localize/filter.h"
#include "run/job.h"

/* What a run is made from. The map may have no cells, and the truth no poses. */
typedef struct {
    shoal_localize_model model;
    char options[3072]; /* the model, as lines of NAME=VALUE */
    shoal_robot_log log;
    shoal_map map;
    shoal_vector truth;
} shoal_localize_inputs;

/* Starts as all zeros. */
typedef struct {
    const shoal_localize_inputs *inputs;
    shoal_world world;
    shoal_filter filter;
    uint64_t step;
    shoal_history history;
    char settings[4096];
} shoal_localization;

/* Collective. Borrows the inputs, whose world has been planned. Close it whatever this returns. */
shoal_status shoal_localization_open(shoal_device *device, const shoal_localize_inputs *inputs,
                                     shoal_localization *localization, shoal_job *job, shoal_error *err);
/* Local. The pose at the latest step. */
shoal_pose shoal_localization_pose(const shoal_localization *localization);
/* Local. */
void shoal_localization_close(shoal_localization *localization);

#endif
