/* The fit's gradient, against finite differences of its loss in double precision. */
#include "scene/fit.h"
#include "tiny_scene.h"

enum { RAYS = 256, MOST_VERTICES = 512 };

static const double sky_colour[3] = {0.2, 0.5, 0.4};

typedef struct {
    const tiny_scene *tiny;
    shoal_loss loss;
    uint32_t corners[MOST_CELLS][8];
    double values[MOST_VERTICES][SHOAL_VERTEX_FLOATS];
    traced_ray rays[RAYS];
} model;

static void interpolate(const model *m, size_t cell, shoal_vec3 point, double *value)
{
    const shoal_place *place = &m->tiny->places[cell];
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            const double within = ldexp(point.at[axis] - place->at[axis], -place->shift);
            weight *= corner >> axis & 1 ? within : 1 - within;
        }
        for (int i = 0; i < SHOAL_VERTEX_FLOATS; i++)
            value[i] += weight * m->values[m->corners[cell][corner]][i];
    }
}

static double loss_of_ray(const model *m, const traced_ray *ray, const uint8_t *target)
{
    const crossing box = cross_box(ray, tiny_grid.box_low, tiny_grid.box_high);
    double left = 1, total = 0, colour[3] = {0}, square[3] = {0}, weights[MOST_CROSSINGS],
           depths[MOST_CROSSINGS];
    for (int i = 0; i < ray->count; i++) {
        const crossing *across = &ray->crossings[i];
        double value[SHOAL_VERTEX_FLOATS] = {0};
        depths[i] = (across->near + across->far) / 2;
        interpolate(m, across->cell, shoal_vec3_step(ray->origin, depths[i], ray->direction), value);
        weights[i] = -left * expm1(-exp(value[0]) * (across->far - across->near));
        left -= weights[i];
        const double shade = 1 + shoal_vec3_dot((shoal_vec3){{value[4], value[5], value[6]}}, ray->direction);
        for (int c = 0; c < 3; c++) {
            colour[c] += weights[i] * shade * value[1 + c];
            square[c] += weights[i] * pow(shade * value[1 + c], 2);
        }
        const bool is_inside = depths[i] > box.near && depths[i] < box.far,
                   is_before = box.near < box.far && depths[i] < box.near;
        total += weights[i] * (is_inside ? m->loss.inside : is_before ? m->loss.before : m->loss.outside);
        for (int j = 0; j < i; j++)
            total += 2 * m->loss.depth_spread * weights[i] * weights[j] * (depths[i] - depths[j]) / 6;
    }
    for (int c = 0; c < 3; c++) {
        const double mean = colour[c] + left * sky_colour[c], error = fabs(mean - target[c] / 255.0),
                     linear = fmin(error, m->loss.outlier);
        total += linear * (error - linear / 2) +
                 m->loss.colour_variance * (square[c] + left * pow(sky_colour[c], 2) - mean * mean);
    }
    return total + m->loss.translucency * left * (1 - left);
}

static double differentiate(model *m, double *value)
{
    const double step = 1e-5, kept = *value;
    double difference = 0;
    for (int side = -1; side <= 1; side += 2) {
        *value = kept + side * step;
        for (int i = 0; i < RAYS; i++)
            difference += side * loss_of_ray(m, &m->rays[i], view_colours[i / SHOAL_RUN_OF_RAYS % VIEWS]);
    }
    *value = kept;
    return difference / (2 * step);
}

static void scatter_values(tiny_scene *t, model *m)
{
    float values[MOST_VERTICES][SHOAL_VERTEX_FLOATS] = {0},
          sky[SHOAL_SKY_VERTICES][SHOAL_VERTEX_FLOATS] = {0};
    for (int vertex = 0; vertex < MOST_VERTICES; vertex++)
        for (int i = 0; i < 7; i++)
            m->values[vertex][i] = values[vertex][i] = (float)(i == 0  ? draw(t, -3, 0)
                                                               : i < 4 ? draw(t, 0, 1)
                                                                       : draw(t, -0.3, 0.3));
    for (int i = 0; i < 3 * SHOAL_SKY_VERTICES; i++) sky[i / 3][1 + i % 3] = (float)sky_colour[i % 3];
    OK(shoal_buffer_write(t->scene.values, 0, SHOAL_VERTEX_BYTES * t->scene.vertex_count, values, &t->err));
    OK(shoal_buffer_write(t->scene.sky, 0, sizeof sky, sky, &t->err));
    OK(shoal_buffer_read(t->scene.corners, 0, sizeof *m->corners * t->scene.cell_count, m->corners, &t->err));
}

static void every_vertex_gets_the_slope_of_the_loss(void **state)
{
    tiny_scene *t = *state;
    model m = {t,
               {.outlier = 0.2F,
                .colour_variance = 0.1F,
                .depth_spread = 0.3F,
                .translucency = 0.05F,
                .inside = 0.01F,
                .before = 0.08F,
                .outside = 0.03F,
                .draws = 1e9F,
                .vertex_scale = 0x1p24F}};
    const shoal_lesson lesson = {1, RAYS, .loss = m.loss};
    shoal_fit fit;
    float rays[RAYS][8];
    int64_t sums[MOST_VERTICES][4];
    reshape_tiny(t, (shoal_reshaping){SHOAL_SEEDING, .probability = -1, .least_density = 1, .most_density = 1,
                                      .margin_share = 1});
    scatter_values(t, &m);
    OK(shoal_fit_open(&t->scene, &t->album, &t->relay, &fit, &t->err));
    OK(shoal_fit_prepare(&fit, &lesson, &t->err));
    OK(shoal_fit_differentiate(&fit, &lesson, 0, &t->err));
    OK(shoal_buffer_read(fit.rays, 0, sizeof rays, rays, &t->err));
    OK(shoal_buffer_read(t->scene.sums, 0, SHOAL_VERTEX_BYTES * t->scene.vertex_count, sums, &t->err));
    shoal_fit_close(&fit);

    for (int i = 0; i < RAYS; i++)
        m.rays[i] = trace(t, (shoal_vec3){{rays[i][0], rays[i][1], rays[i][2]}},
                          (shoal_vec3){{rays[i][4], rays[i][5], rays[i][6]}});
    for (int i = 0; i < 7; i++) {
        double largest = 0;
        for (size_t vertex = 0; vertex < t->scene.vertex_count; vertex++) {
            const int64_t pair = sums[vertex][i / 2], low = (int32_t)(uint32_t)pair;
            const double expected = differentiate(&m, &m.values[vertex][i]);
            assert_near(ldexp((double)(i % 2 ? (pair - low) >> 32 : low), -24), expected, 5e-6);
            largest = fmax(largest, fabs(expected));
        }
        assert_true(largest > 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_vertex_gets_the_slope_of_the_loss)};
    return cmocka_run_group_tests(tests, open_tiny, close_tiny);
}
