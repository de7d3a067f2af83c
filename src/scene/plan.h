/* The stages of a reconstruction. Local: they follow from the request alone, on any ranks and devices. */
#ifndef SHOAL_PLAN_H
#define SHOAL_PLAN_H

#include "scene/fit.h"
#include "scene/infer.h"

typedef enum { SHOAL_DRAFT, SHOAL_NORMAL, SHOAL_HIGH } shoal_quality;

/* As users type them. Both lists end with NULL. */
extern const char *const shoal_quality_names[], *const shoal_update_names[];

typedef struct {
    shoal_quality quality;
    shoal_update update;
    bool fits;
    uint64_t seed;
    uint64_t views, new_views; /* the new ones come first */
    uint64_t absent_views;     /* that made the scene which is being continued, and are not at hand */
    bool continues;
} shoal_method;

typedef enum { SHOAL_RESHAPE, SHOAL_INFER, SHOAL_FIT, SHOAL_ADOPT_FIT } shoal_stage_kind;

typedef struct {
    shoal_stage_kind kind;
    uint64_t first, steps; /* a step is one reshaping, one view's update or one descent */
    int shift;             /* leaves in the box have a side of 2^shift, or will after a reshaping */
    shoal_reshaping rule;
    shoal_update update;
    shoal_lesson lesson;
} shoal_stage;

typedef struct {
    shoal_stage stages[64];
    size_t count;
    uint64_t steps;
} shoal_plan;

void shoal_plan_make(const shoal_grid *grid, const shoal_method *method, shoal_plan *plan);
/* The stage that a step belongs to, or the last one. */
const shoal_stage *shoal_plan_find(const shoal_plan *plan, uint64_t step);

/* Cells along the box, so that each covers a pixel or two of a typical view. */
uint64_t shoal_plan_resolution(const shoal_box *box, const shoal_camera *cameras, size_t count,
                               shoal_quality quality);

#endif
