/* Pictures of a scene. */
#ifndef SHOAL_RENDER_H
#define SHOAL_RENDER_H

#include "scene/scene.h"

typedef struct shoal_renderer shoal_renderer;

/* The maps are the caller's, the size of the camera's picture, rows from the top. Every rank passes the same
 * wishes, and only the receiver's maps are used. */
typedef struct {
    const shoal_camera *camera;
    int receiver; /* a rank */
    bool wants_depth;
    const uint8_t *photograph; /* on every rank, as io/photos.h decodes it; or NULL for no change map */

    uint8_t *colour; /* red, green, blue, and how much of the ray ends inside the box */
    float *depth;    /* of the median along the camera's axis; NaN unless that lies inside the box */
    float *spread;   /* half the depth between the 16th and 84th percentiles */
    float *change;   /* the probability that the scene does not explain the photograph's pixel */
} shoal_rendering;

/* Collective. Borrows the scene. Close the renderer whatever this returns. */
shoal_status shoal_renderer_open(shoal_scene *scene, shoal_renderer **renderer, shoal_error *err);
/* Local. Accepts a NULL handle and leaves one behind. */
void shoal_renderer_close(shoal_renderer **renderer);
/* Collective. */
shoal_status shoal_render(shoal_renderer *renderer, const shoal_rendering *rendering, shoal_error *err);

#endif
