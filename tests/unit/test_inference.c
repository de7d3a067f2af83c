/* The Bayesian update, against exact posteriors: every pattern of solid and empty cells on each ray. */
#include "scene/infer.h"
#include "tiny_scene.h"

typedef struct {
    double densities[MOST_CELLS];
    uint16_t appearances[MOST_CELLS][SHOAL_MODES][SHOAL_MODE_NUMBERS];
} beliefs;

static void scatter_beliefs(tiny_scene *t, double least_views, double most_views, beliefs *made)
{
    float densities[MOST_CELLS];
    for (size_t cell = 0; cell < MOST_CELLS; cell++) {
        made->densities[cell] = densities[cell] = (float)draw(t, 0.02, 0.25);
        for (int mode = 0; mode < SHOAL_MODES; mode++) {
            uint16_t *numbers = made->appearances[cell][mode];
            numbers[0] = (uint16_t)(SHOAL_WHOLE_VIEW * draw(t, least_views, most_views));
            for (int c = 0; c < 3; c++)
                numbers[1 + c] = (uint16_t)(257 * (view_colours[0][c] + draw(t, -55, 55)));
            numbers[4] = (uint16_t)(65535 * draw(t, 0.05, 0.15));
        }
    }
    OK(shoal_buffer_write(t->scene.densities, 0, 4 * t->scene.cell_count, densities, &t->err));
    OK(shoal_buffer_write(t->scene.appearances, 0, SHOAL_APPEARANCE_BYTES * t->scene.cell_count,
                          made->appearances, &t->err));
}

static double normal_density(int view, const uint16_t *mean, double sigma)
{
    const double variance = sigma * sigma + 0.04 * 0.04;
    double density = 1;
    for (int c = 0; c < 3; c++)
        density *= exp(-pow(view_colours[view][c] / 255.0 - mean[c] / 65535.0, 2) / (2 * variance)) /
                   sqrt(2 * M_PI * variance);
    return density;
}

/* Of a view's colour, relative to the background's. The sky is black. */
static double likelihood(const beliefs *held, size_t cell, int view)
{
    const double background = 0.3 + 0.7 * normal_density(view, (uint16_t[3]){0}, 0);
    double total = 0.5, views = 0.5;
    for (int mode = 0; mode < SHOAL_MODES; mode++) {
        const uint16_t *numbers = held->appearances[cell][mode];
        views += numbers[0] / 256.0;
        total += numbers[0] / 256.0 * normal_density(view, numbers + 1, numbers[4] / 65535.0) / background;
    }
    return total / views;
}

/* Adds each crossing's length, alone and times its cell's posterior over its prior. */
static void enumerate(const beliefs *held, const traced_ray *ray, int view, double *lengths, double *weighted)
{
    double priors[MOST_CROSSINGS] = {0}, joints[MOST_CROSSINGS] = {0}, evidence = 0;
    for (int i = 0; i < ray->count; i++) {
        const crossing *across = &ray->crossings[i];
        priors[i] = -expm1(-held->densities[across->cell] * (across->far - across->near));
    }
    for (unsigned solid = 0; solid < 1U << ray->count; solid++) {
        double joint = solid ? likelihood(held, ray->crossings[__builtin_ctz(solid)].cell, view) : 1;
        for (int i = 0; i < ray->count; i++) joint *= solid >> i & 1 ? priors[i] : 1 - priors[i];
        for (int i = 0; i < ray->count; i++) joints[i] += solid >> i & 1 ? joint : 0;
        evidence += joint;
    }
    for (int i = 0; i < ray->count; i++) {
        const crossing *across = &ray->crossings[i];
        lengths[across->cell] += across->far - across->near;
        weighted[across->cell] += (across->far - across->near) * joints[i] / evidence / priors[i];
    }
}

/* Replaces a view's factors, which are all 1 before its first visit. Returns the most that one is from 1. */
static double visit(const tiny_scene *t, beliefs *held, int view, double *factors)
{
    const shoal_camera *camera = &t->cameras[view];
    double lengths[MOST_CELLS] = {0}, weighted[MOST_CELLS] = {0}, strongest = 0;
    for (size_t cell = 0; cell < MOST_CELLS; cell++) held->densities[cell] /= factors[cell];
    for (int y = 0; y < camera->lens.height; y++) {
        for (int x = 0; x < camera->lens.width; x++) {
            shoal_vec3 direction;
            assert_true(shoal_camera_ray(camera, x + 0.5, y + 0.5, &direction));
            const traced_ray ray = trace(t, camera->centre, direction);
            enumerate(held, &ray, view, lengths, weighted);
        }
    }
    for (size_t cell = 0; cell < MOST_CELLS; cell++) {
        factors[cell] = lengths[cell] > 0 ? weighted[cell] / lengths[cell] : 1;
        held->densities[cell] *= factors[cell];
        strongest = fmax(strongest, fabs(factors[cell] - 1));
    }
    return strongest;
}

/* Undoes what the views have taught the appearances, which the oracle does not follow, and keeps their
 * factors. */
static void restore_appearances(tiny_scene *t, const beliefs *held)
{
    uint16_t messages[MOST_CELLS * VIEWS][2];
    const uint64_t bytes = sizeof *messages * VIEWS * t->scene.cell_count;
    OK(shoal_buffer_read(t->scene.messages, 0, bytes, messages, &t->err));
    for (int i = 0; i < MOST_CELLS * VIEWS; i++) messages[i][1] = 0;
    OK(shoal_buffer_write(t->scene.messages, 0, bytes, messages, &t->err));
    OK(shoal_buffer_write(t->scene.appearances, 0, SHOAL_APPEARANCE_BYTES * t->scene.cell_count,
                          held->appearances, &t->err));
}

static void follow_visits(tiny_scene *t, shoal_update update, beliefs *held, const int *views,
                          double tolerance)
{
    shoal_inference inference = {&t->scene, &t->album, &t->relay};
    double factors[VIEWS][MOST_CELLS];
    for (int i = 0; i < VIEWS * MOST_CELLS; i++) factors[i / MOST_CELLS][i % MOST_CELLS] = 1;
    OK(shoal_inference_prepare(&inference, update, VIEWS, &t->err));
    for (; *views >= 0; views++) {
        float found[MOST_CELLS];
        OK(shoal_infer(&inference, update, (size_t)*views, 0, &t->err));
        OK(shoal_buffer_read(t->scene.densities, 0, 4 * t->scene.cell_count, found, &t->err));
        assert_true(visit(t, held, *views, factors[*views]) > 0.3);
        for (size_t cell = 0; cell < t->scene.cell_count; cell++)
            assert_near(found[cell] / held->densities[cell], 1, tolerance);
        if (views[1] >= 0 && views[1] != views[0]) restore_appearances(t, held);
    }
    shoal_inference_rest(&inference);
    shoal_buffer_free(&t->scene.messages);
}

static void one_online_update_is_the_mean_of_exact_posteriors(void **state)
{
    beliefs held;
    for (int view = 0; view < VIEWS; view++) {
        scatter_beliefs(*state, 0, 2, &held);
        follow_visits(*state, SHOAL_UPDATE_ONLINE, &held, (int[]){view, -1}, 2e-4);
    }
}

static void a_view_takes_back_all_that_it_said(void **state)
{
    beliefs held;
    scatter_beliefs(*state, 0.5, 2, &held);
    follow_visits(*state, SHOAL_UPDATE_MESSAGES, &held, (int[]){0, 0, 0, -1}, 2e-3);
}

static void a_message_is_computed_from_the_other_views_alone(void **state)
{
    beliefs held;
    scatter_beliefs(*state, 0, 2, &held);
    follow_visits(*state, SHOAL_UPDATE_MESSAGES, &held, (int[]){0, 1, 0, 1, -1}, 2e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_online_update_is_the_mean_of_exact_posteriors),
                                       cmocka_unit_test(a_view_takes_back_all_that_it_said),
                                       cmocka_unit_test(a_message_is_computed_from_the_other_views_alone)};
    return cmocka_run_group_tests(tests, open_tiny, close_tiny);
}
