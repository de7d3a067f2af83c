/* Drives a robot with worn wheels round a floor of offices, and saves its map, its laser log and its true
 * path.
 *
 *   demo-log FOLDER
 */
#include "core/numbers.h"
#include "geometry/pose.h"
#include "io/folders.h"
#include "io/picture.h"

#include <stdlib.h>

enum { WIDTH = 480, HEIGHT = 320, BEAMS = 181 };

static const double cell = 0.05;

/* Walls and furniture within the outer wall, as left, bottom, right and top in metres. */
static const double blocks[][4] = {{8, 6, 16, 10},     {0, 8, 2.5, 8.1}, {4.5, 8, 8, 8.1}, {12, 0, 12.1, 2},
                                   {12, 4, 12.1, 6},   {16, 9, 19, 9.1}, {21, 9, 24, 9.1}, {10, 10, 10.1, 12},
                                   {10, 14, 10.1, 16}, {0, 0, 1.5, 2.5}, {6, 0, 8.5, 0.8}, {22, 0, 24, 1.5},
                                   {17, 4.6, 18, 5.6}, {14, 15, 18, 16}, {23, 11, 24, 14}, {0, 13.5, 1.2, 16},
                                   {5.5, 10, 6.5, 11}};

static const double corners[][2] = {{3.5, 3}, {19, 3},   {21.5, 6},  {20, 8},
                                    {20, 13}, {3.5, 13}, {3.5, 3.5}, {8, 4.5}};

static bool is_solid(double x, double y)
{
    bool is_inside = x < cell || y < cell || x > (WIDTH - 1) * cell || y > (HEIGHT - 1) * cell;
    for (size_t i = 0; i < SHOAL_LEN(blocks); i++)
        is_inside |= x > blocks[i][0] && y > blocks[i][1] && x < blocks[i][2] && y < blocks[i][3];
    return is_inside;
}

/* As a mapping run would leave it: what is solid is occupied at its surface, and unknown within. */
static shoal_status draw_map(const char *folder, shoal_error *err)
{
    shoal_picture picture = {WIDTH, HEIGHT, 1, SHOAL_SAMPLE_UINT8};
    shoal_status status = shoal_picture_allocate(&picture, err);
    for (int i = 0; !status && i < WIDTH * HEIGHT; i++) {
        const int column = i % WIDTH, row = HEIGHT - 1 - i / WIDTH;
        const double x = (column + 0.5) * cell, y = (row + 0.5) * cell;
        const bool is_hidden =
            is_solid(x - cell, y) && is_solid(x + cell, y) && is_solid(x, y - cell) && is_solid(x, y + cell);
        ((uint8_t *)picture.samples)[i] = !is_solid(x, y) ? 254 : is_hidden ? 205 : 0;
    }
    if (!status) status = shoal_picture_write(shoal_path_join(folder, "map.png").text, &picture, err);
    free(picture.samples);
    return status;
}

static double jitter(unsigned short *state, double reach)
{
    return reach * (erand48(state) - erand48(state));
}

static double measure(shoal_pose from, double angle)
{
    const double cosine = cos(from.theta + angle), sine = sin(from.theta + angle), stride = 0.01;
    double range = 0;
    while (!is_solid(from.x + range * cosine, from.y + range * sine)) range += stride;
    return range;
}

static void drive(FILE *log, FILE *truth)
{
    const double stride = 0.2, sharpest_turn = 0.25, interval = 0.4, reach = 12, no_echo = 81.83;
    unsigned short state[3] = {1, 2, 3};
    shoal_pose pose = {corners[0][0], corners[0][1]}, odometry = {0};
    fputs("# time x y theta\n", truth);
    for (size_t next = 1, scan = 0; next < SHOAL_LEN(corners); scan++) {
        const double time = interval * (double)scan;
        fprintf(truth, "%.1f %.4f %.4f %.4f\n", time, pose.x, pose.y, pose.theta);
        fprintf(log, "FLASER %d", BEAMS);
        for (int beam = 0; beam < BEAMS; beam++) {
            const double range = measure(pose, (beam - 90) * M_PI / 180) + jitter(state, 0.04);
            fprintf(log, " %.2f", range < reach ? range : no_echo);
        }
        for (int i = 0; i < 2; i++) fprintf(log, " %.4f %.4f %.4f", odometry.x, odometry.y, odometry.theta);
        fprintf(log, " %.1f demo %.1f\n", time, time);

        const shoal_pose goal = shoal_pose_between(pose, (shoal_pose){corners[next][0], corners[next][1]});
        const double turn = fmax(-sharpest_turn, fmin(sharpest_turn, atan2(goal.y, goal.x)));
        pose = shoal_pose_compose(pose, (shoal_pose){stride, 0, turn});
        const double logged_run = 1.03 * stride + jitter(state, 0.02);
        odometry = shoal_pose_compose(odometry,
                                      (shoal_pose){logged_run, 0, 0.93 * turn + 0.003 + jitter(state, 0.02)});
        next += hypot(goal.x, goal.y) < 1;
    }
}

static shoal_status write_files(const char *folder, shoal_error *err)
{
    static const char *const names[] = {"map.yaml", "log.clf", "truth.txt"};
    shoal_output outputs[SHOAL_LEN(names)] = {0};
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < SHOAL_LEN(names); i++)
        status = shoal_output_open(shoal_path_join(folder, names[i]).text, &outputs[i], err);
    if (!status) {
        fprintf(outputs[0].stream,
                "image: map.png\nresolution: %g\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: "
                "0.65\nfree_thresh: 0.196\n",
                cell);
        drive(outputs[1].stream, outputs[2].stream);
    }
    for (size_t i = 0; i < SHOAL_LEN(names); i++) status = shoal_output_close(&outputs[i], status, err);
    return status;
}

int main(int argc, char **argv)
{
    shoal_error err;
    shoal_status status = argc == 2 && argv[1][0] != '-'
                              ? shoal_folder_make(argv[1], &err)
                              : SHOAL_FAIL(&err, SHOAL_EINPUT, "usage: demo-log FOLDER");
    if (!status) status = draw_map(argv[1], &err);
    if (!status) status = write_files(argv[1], &err);
    if (status) fprintf(stderr, "demo-log: %s\n", err.message);
    return (int)status;
}
