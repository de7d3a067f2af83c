/* Gradient descent on the colour error of whole rays. */
#ifndef SHOAL_FIT_H
#define SHOAL_FIT_H

#include "io/store.h"
#include "scene/album.h"
#include "scene/relay.h"

/* A run of steps on the same cells. */
typedef struct {
    uint64_t steps, rays; /* a step, a power of two */
    uint32_t seed;
    int shift;                   /* of the leaves in the box */
    float first_rate, last_rate; /* as multiples of the usual ones */
    uint64_t witnessed_from;     /* the step from which cells record their witnesses */
    shoal_loss loss;
    float sky_doubt; /* at its end, sky that is hidden or has more doubt is filled in from the rest; 0 for
                        none */
} shoal_lesson;

/* Vertices that every rank holds, and that every rank's rays move. */
typedef struct {
    uint64_t count;
    shoal_buffer *sums, *moments;
} shoal_shared_vertices;

typedef struct {
    shoal_scene *scene;
    shoal_album *album;
    shoal_relay *relay;
    shoal_program *program, *descent;
    shoal_buffer
        *exposures; /* a vertex for each view: its gains in red, green and blue, less one, and its glare */
    shoal_shared_vertices sky, exposure;
    uint64_t *shared_sums;

    /* A step's rays go in batches that fit the relay. Their pixels are looked up many batches ahead. */
    shoal_buffer *rays, *targets;
    shoal_buffer *record_counts, *record_leaves, *record_stretches;
    uint64_t batch_size, most_batches;
    shoal_range gathered;
} shoal_fit;

/* Collective. Close the fit whatever this returns. */
shoal_status shoal_fit_open(shoal_scene *scene, shoal_album *album, shoal_relay *relay, shoal_fit *fit,
                            shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_fit_close(shoal_fit *fit);

/* Collective. Makes room for a lesson on the scene's present cells. */
shoal_status shoal_fit_prepare(shoal_fit *fit, const shoal_lesson *lesson, shoal_error *err);
/* Local. Gives that room back, but for the witnesses. */
void shoal_fit_rest(shoal_fit *fit);

/* Both Collective. The first adds the gradient of a step's rays to the sums, and the second goes down it. */
shoal_status shoal_fit_differentiate(shoal_fit *fit, const shoal_lesson *lesson, uint64_t step,
                                     shoal_error *err);
shoal_status shoal_fit_descend(shoal_fit *fit, const shoal_lesson *lesson, uint64_t step, shoal_error *err);

/* Collective. What an unfinished fit needs besides the scene. */
shoal_status shoal_fit_save(const shoal_fit *fit, shoal_store *store, shoal_error *err);
shoal_status shoal_fit_restore(shoal_fit *fit, shoal_store *store, shoal_error *err);

#endif
