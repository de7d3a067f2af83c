/* How well a scene predicts photographs. */
#ifndef SHOAL_SCORE_H
#define SHOAL_SCORE_H

#include "io/dataset.h"
#include "scene/likeness.h"
#include "scene/scene.h"

/* Collective. Renders these views at full size. Each figure is its mean over the views that have one. */
shoal_status shoal_scene_score(shoal_scene *scene, const shoal_dataset *dataset, const size_t *views,
                               size_t count, shoal_score *score, shoal_error *err);

#endif
