/* The Bayesian ray update, one view at a time. */
#ifndef SHOAL_INFER_H
#define SHOAL_INFER_H

#include "scene/album.h"
#include "scene/relay.h"

typedef enum {
    SHOAL_UPDATE_ONLINE,     /* each visit multiplies the densities again */
    SHOAL_UPDATE_MESSAGES,   /* a visit replaces the view's last one */
    SHOAL_UPDATE_APPEARANCE, /* fitted leaves learn their colours, and no density changes */
} shoal_update;

typedef struct {
    shoal_scene *scene;
    shoal_album *album;
    shoal_relay *relay;
    shoal_program *program;
    shoal_buffer *evidence, *observations, *tallies; /* for each cell */
} shoal_inference;

/* Collective. Makes room for updates of the scene's present cells, by the album's first views. */
shoal_status shoal_inference_prepare(shoal_inference *inference, shoal_update update, uint64_t views,
                                     shoal_error *err);
/* Local. Gives that room back. */
void shoal_inference_rest(shoal_inference *inference);

/* Collective. Sends enough rays for leaves whose side is 2^shift. */
shoal_status shoal_infer(shoal_inference *inference, shoal_update update, size_t page, int shift,
                         shoal_error *err);

/* Both Collective. The first gives the box the prior's density, and its margin a share of that. The second
 * gives fitted leaves the fit's, and may clear all appearances. */
shoal_status shoal_inference_start(shoal_inference *inference, float margin_share, shoal_error *err);
shoal_status shoal_inference_adopt_fit(shoal_inference *inference, bool forgets, shoal_error *err);

/* Local. The density of a cell that nothing has seen. */
float shoal_prior_density(const shoal_grid *grid);

#endif
