/* A reconstruction as a job for the run loop. */
#ifndef SHOAL_RECONSTRUCTION_H
#define SHOAL_RECONSTRUCTION_H

#include "run/job.h"
#include "scene/plan.h"
#include "scene/selection.h"

typedef struct {
    const shoal_dataset *dataset;
    const char *continued; /* a scene's file, whose box and resolution stay; or NULL */
    shoal_box box;
    uint64_t resolution, holdout, seed;
    shoal_quality quality;
    shoal_update update;
    bool fits;
    shoal_clipping clipping;
} shoal_reconstruction_request;

/* What the updates of the last stage of inference cost, in this process. */
typedef struct {
    uint64_t updates, bytes_sent;
    double seconds;
} shoal_update_cost;

typedef struct {
    shoal_scene scene;
    shoal_view_list views; /* all that the scene has been made from */
    shoal_selection selection;
    shoal_album album;
    shoal_relay relay;
    shoal_inference inference;
    shoal_fit fit;
    shoal_method method;
    shoal_plan plan;
    uint64_t step;
    const shoal_stage *prepared;
    shoal_update_cost update_cost;
    char settings[1024];
} shoal_reconstruction;

/* Collective. The job borrows the reconstruction, which borrows the device and the data set. Close it
 * whatever this returns. */
shoal_status shoal_reconstruction_open(shoal_device *device, const shoal_reconstruction_request *request,
                                       shoal_reconstruction *reconstruction, shoal_job *job,
                                       shoal_error *err);
/* Local. Frees all but the scene and the selection, to leave room for rendering. */
void shoal_reconstruction_rest(shoal_reconstruction *reconstruction);
/* Local. Accepts one that is all zeros. */
void shoal_reconstruction_close(shoal_reconstruction *reconstruction);

#endif
