/* Photographs three balls on a round table, and saves the pictures and cameras as a COLMAP folder.
 *
 *   demo-scene FOLDER [VIEWS [WIDTH]]
 */
#include "core/quantity.h"
#include "core/tasks.h"
#include "geometry/camera.h"
#include "io/folders.h"
#include "io/picture.h"

#include <stdlib.h>

/* The table is the unit disc at z = 0. A ball is x, y and its radius, and rests on the table. */
static const double balls[3][3] = {{-0.35, -0.2, 0.4}, {0.45, -0.25, 0.25}, {0.15, 0.5, 0.3}};

typedef struct {
    const char *folder;
    uint64_t views, width;
} shoot;

static shoal_camera camera_of(const shoot *plan, size_t view)
{
    const int width = (int)plan->width, height = width * 3 / 4;
    const float focal = 1.3F * (float)width;
    const double bearing = 2 * M_PI * (double)view / (double)plan->views,
                 rise = 1.1 + 0.6 * (double)(view % 3);
    return shoal_camera_look_at(
        (shoal_lens){width, height, focal, focal, (float)width / 2, (float)height / 2},
        (shoal_vec3){{2.7 * cos(bearing), 2.7 * sin(bearing), rise}}, (shoal_vec3){{0, 0, 0.1}},
        (shoal_vec3){{0, 0, 1}});
}

/* Moves *point along the ray to what it meets: 0 to 2 for a ball, 3 for the table, or -1 for the sky. */
static int trace(shoal_vec3 *point, shoal_vec3 ray)
{
    double nearest = -point->at[2] / ray.at[2];
    const shoal_vec3 on_plane = shoal_vec3_step(*point, nearest, ray);
    int met = nearest > 0 && shoal_vec3_dot(on_plane, on_plane) < 1 ? 3 : -1;
    for (int i = 0; i < 3; i++) {
        const shoal_vec3 to = shoal_vec3_minus((shoal_vec3){{balls[i][0], balls[i][1], balls[i][2]}}, *point);
        const double along = shoal_vec3_dot(to, ray);
        const double chord = along * along - shoal_vec3_dot(to, to) + balls[i][2] * balls[i][2];
        if (chord < 0 || (met >= 0 && along - sqrt(chord) > nearest)) continue;
        nearest = along - sqrt(chord);
        met = i;
    }
    *point = shoal_vec3_step(*point, nearest, ray);
    return met;
}

static double zigzag(double x)
{
    return fabs(x - 2 * (double)(int64_t)(x / 2) - 1) - 0.5; /* for positive x */
}

/* Marble, with veins down to a few pixels wide. */
static void paint(const shoot *plan, int object, shoal_vec3 point, uint8_t *pixel)
{
    static const double tints[4][3] = {{190, 90, 70}, {80, 160, 90}, {80, 110, 190}, {170, 155, 125}};
    double veins[3] = {0};
    for (int pitch = 2; pitch < (int)plan->width / 12; pitch *= 3) {
        for (int c = 0; c < 3; c++) {
            const double across = pitch * (point.at[c] + 0.37 * point.at[(c + 1) % 3] + 4);
            const double along = pitch * (0.61 * point.at[(c + 1) % 3] - 0.53 * point.at[(c + 2) % 3] + 4);
            veins[c] += zigzag(across + zigzag(along));
        }
    }
    for (int c = 0; c < 3; c++) {
        const double value = tints[object][c] + 35 * veins[c] + 25 * (veins[0] + veins[1] + veins[2]);
        pixel[c] = (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value);
    }
}

static shoal_status photograph(void *context, size_t view, shoal_error *err)
{
    const shoot *plan = context;
    const shoal_camera camera = camera_of(plan, view);
    shoal_picture picture = {camera.lens.width, camera.lens.height, 3, SHOAL_SAMPLE_UINT8};
    shoal_status status = shoal_picture_allocate(&picture, err);
    uint8_t *pixel = picture.samples;
    for (int y = 0; !status && y < picture.height; y++) {
        for (int x = 0; x < picture.width; x++, pixel += 3) {
            shoal_vec3 point = camera.centre, ray;
            shoal_camera_ray(&camera, x + 0.5, y + 0.5, &ray);
            const int object = trace(&point, ray);
            for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)(170 + 25 * c + 90 * ray.at[2]);
            if (object >= 0) paint(plan, object, point, pixel);
        }
    }
    if (!status)
        status = shoal_picture_write(shoal_path_format("%s/images/%04zu.png", plan->folder, view).text,
                                     &picture, err);
    free(picture.samples);
    return status;
}

static void list_cameras(const shoot *plan, FILE *file)
{
    const shoal_lens lens = camera_of(plan, 0).lens;
    fprintf(file, "1 SIMPLE_PINHOLE %d %d %.9g %.9g %.9g\n", lens.width, lens.height, lens.fx, lens.cx,
            lens.cy);
}

/* A level camera is a turn about z followed by a tilt about x, and its quaternion their product. */
static void list_images(const shoot *plan, FILE *file)
{
    for (size_t view = 0; view < plan->views; view++) {
        const shoal_camera camera = camera_of(plan, view);
        const double turn = -atan2(camera.axes[0].at[1], camera.axes[0].at[0]) / 2;
        const double tilt = acos(camera.axes[2].at[2]) / 2;
        const shoal_vec3 t = shoal_vec3_transform(camera.axes, shoal_vec3_scale(-1, camera.centre));
        fprintf(file, "%zu %.17g %.17g %.17g %.17g %.17g %.17g %.17g 1 %04zu.png\n\n", view + 1,
                cos(tilt) * cos(turn), sin(tilt) * cos(turn), -sin(tilt) * sin(turn), cos(tilt) * sin(turn),
                t.at[0], t.at[1], t.at[2], view);
    }
}

static void list_points(const shoot *plan, FILE *file)
{
    for (size_t i = 0; i < 4000; i++) {
        const shoal_camera camera = camera_of(plan, i % plan->views);
        shoal_vec3 point = camera.centre, ray;
        shoal_camera_ray(&camera, camera.lens.width * fmod(0.754878 * (double)i, 1),
                         camera.lens.height * fmod(0.569841 * (double)i, 1), &ray);
        if (trace(&point, ray) >= 0)
            fprintf(file, "%zu %.6f %.6f %.6f 128 128 128 0\n", i + 1, point.at[0], point.at[1], point.at[2]);
    }
}

static shoal_status write_part(const shoot *plan, const char *name, void (*list)(const shoot *, FILE *),
                               shoal_error *err)
{
    shoal_output output;
    const shoal_status status =
        shoal_output_open(shoal_path_format("%s/sparse/%s", plan->folder, name).text, &output, err);
    if (!status) list(plan, output.stream);
    return shoal_output_close(&output, status, err);
}

int main(int argc, char **argv)
{
    shoal_error err;
    shoot plan = {argv[1], 24, 320};
    shoal_status status = SHOAL_OK;
    if (argc < 2 || argc > 4 || argv[1][0] == '-' || (argc > 2 && !shoal_parse_count(argv[2], &plan.views)) ||
        (argc > 3 && !shoal_parse_count(argv[3], &plan.width)) || plan.views == 0 || plan.width < 2)
        status = SHOAL_FAIL(&err, SHOAL_EINPUT, "usage: demo-scene FOLDER [VIEWS [WIDTH]]");
    if (!status) status = shoal_picture_check_size((double)plan.width, 0.75 * (double)plan.width, &err);
    if (!status) status = shoal_folder_make(shoal_path_join(plan.folder, "images").text, &err);
    if (!status) status = shoal_folder_make(shoal_path_join(plan.folder, "sparse").text, &err);
    if (!status) status = shoal_tasks_run(photograph, &plan, plan.views, &err);
    if (!status) status = write_part(&plan, "cameras.txt", list_cameras, &err);
    if (!status) status = write_part(&plan, "images.txt", list_images, &err);
    if (!status) status = write_part(&plan, "points3D.txt", list_points, &err);
    if (status) fprintf(stderr, "demo-scene: %s\n", err.message);
    return (int)status;
}
