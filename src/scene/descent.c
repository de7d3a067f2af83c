/* The optimiser of the fit. */
#include "scene/fit.h"

/* The rates and bounds are those of the logarithm of the density, of a colour, and of a slope. */
static shoal_descent make_descent(const float rates[3], const float lowest[3], const float highest[3],
                                  float rate, float least_gradient)
{
    shoal_descent descent = {.memory = 0.93F, .floor = least_gradient * least_gradient};
    for (int i = 0; i < 7; i++) {
        const int kind = (i + 2) / 3;
        descent.rates[i] = rate * rates[kind];
        descent.lowest[i] = lowest[kind];
        descent.highest[i] = highest[kind];
    }
    return descent;
}

static shoal_status descend(const shoal_fit *fit, shoal_descent descent, const shoal_buffer *values,
                            const shoal_shared_vertices *state, shoal_error *err)
{
    return SHOAL_LAUNCH(fit->descent, "descend", state->count, err, SHOAL_UINT(state->count),
                        SHOAL_STRUCT(descent), SHOAL_BUFFER(values), SHOAL_BUFFER(state->sums),
                        SHOAL_BUFFER(state->moments));
}

static shoal_status complete_sky(const shoal_fit *fit, const shoal_lesson *lesson, shoal_error *err)
{
    const shoal_buffer *sky = fit->scene->sky;
    const float least_slope =
        0.2F * lesson->loss.shared_scale * lesson->loss.outlier; /* a fifth of a ray's */
    const shoal_status status = SHOAL_LAUNCH(
        fit->descent, "judge_sky", SHOAL_SKY_VERTICES, err, SHOAL_BUFFER(sky), SHOAL_BUFFER(fit->sky.moments),
        SHOAL_VALUE(float, least_slope *least_slope), SHOAL_STRUCT(lesson->sky_doubt));
    return status ? status
                  : SHOAL_LAUNCH(fit->descent, "complete_sky", SHOAL_SKY_VERTICES, err, SHOAL_BUFFER(sky),
                                 SHOAL_BUFFER(fit->sky.moments));
}

shoal_status shoal_fit_descend(shoal_fit *fit, const shoal_lesson *lesson, uint64_t step, shoal_error *err)
{
    const shoal_scene *scene = fit->scene;
    const float rate =
        lesson->first_rate * powf(lesson->last_rate / lesson->first_rate, (float)step / (float)lesson->steps);
    const float log_side = (float)lesson->shift * logf(2);
    /* Gradients far below the last argument take short steps, so that faint matter and hidden sky keep still.
     */
    const shoal_descent matter =
        make_descent((float[]){0.6F, 0.03F, 0.007F}, (float[]){-12 - log_side, 0, -1},
                     (float[]){4.6F - log_side, 1.5F, 1}, rate, 2e-4F * lesson->loss.vertex_scale);
    const shoal_descent sky = make_descent((float[]){0.003F, 0.008F, 0}, (float[3]){0}, (float[]){1, 1.5F, 0},
                                           rate, 0.02F * lesson->loss.shared_scale);
    const shoal_descent exposure = make_descent((float[]){0, 0.002F, 0.001F}, (float[]){0, -0.8F, -0.5F},
                                                (float[]){0, 4, 0.5F}, rate, 1);
    shoal_status status =
        step ? SHOAL_OK : shoal_buffer_fill(fit->sky.moments, 0, SHOAL_VERTEX_BYTES * fit->sky.count, 0, err);
    if (!status)
        status = descend(fit, matter, scene->values,
                         &(shoal_shared_vertices){scene->vertex_count, scene->sums, scene->moments}, err);
    if (!status) status = descend(fit, sky, scene->sky, &fit->sky, err);
    if (!status) status = descend(fit, exposure, fit->exposures, &fit->exposure, err);
    if (!status)
        status = SHOAL_LAUNCH_GROUPS(fit->descent, "centre_exposures", 1, SHOAL_CENTRING_GROUP, err,
                                     SHOAL_UINT(fit->exposure.count), SHOAL_BUFFER(fit->exposures));
    if (!status && lesson->sky_doubt > 0 && step + 1 == lesson->steps)
        status = complete_sky(fit, lesson, err);
    return shoal_team_agree(scene->team, status, err);
}
