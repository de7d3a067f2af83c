/* A scene of a hundred leaves of two sizes, with views of one colour each, and rays through it found by brute
 * force in double precision. */
#ifndef SHOAL_TINY_SCENE_H
#define SHOAL_TINY_SCENE_H

#include "scene/relay.h"
#include "scene/reshape.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#define OK(call) assert_int_equal(call, SHOAL_OK)

enum { MOST_CELLS = 256, MOST_CROSSINGS = 32, VIEWS = 2, MOST_PIXELS = 512 };

static const shoal_grid tiny_grid = {{3, 3, 3}, 1, {0, 2, 0}, {6, 4, 6}};
static const uint8_t view_colours[VIEWS][4] = {{150, 100, 60, 255}, {140, 110, 70, 255}};

typedef struct {
    shoal_team team;
    shoal_device *device;
    shoal_scene scene;
    shoal_relay relay;
    shoal_page pages[VIEWS];
    shoal_album album;
    shoal_camera cameras[VIEWS];
    uint32_t links[MOST_CELLS];
    shoal_place places[MOST_CELLS];
    unsigned short random[3];
    shoal_error err;
} tiny_scene;

static inline double draw(tiny_scene *t, double low, double high)
{
    return low + (high - low) * erand48(t->random);
}

static inline void point_view(tiny_scene *t, int view, int pixels, shoal_vec3 centre, shoal_vec3 target)
{
    const shoal_lens lens = {pixels, pixels, 24, 24, (float)pixels / 2, (float)pixels / 2};
    t->cameras[view] = shoal_camera_look_at(lens, centre, target, (shoal_vec3){{0.1, 0.2, 1}});
    t->pages[view].from = (shoal_viewpoint){shoal_scene_eye(&t->scene, &t->cameras[view]), 0, 1000};
    t->pages[view].pyramid = (shoal_pyramid){pixels, pixels};
    OK(shoal_buffer_write(t->album.viewpoints, (size_t)view * sizeof(shoal_viewpoint),
                          sizeof(shoal_viewpoint), &t->pages[view].from, &t->err));
}

static inline void reshape_tiny(tiny_scene *t, shoal_reshaping rule)
{
    OK(shoal_scene_reshape(&t->scene, &t->album, rule, &t->err));
    OK(shoal_buffer_read(t->scene.links, 0, 4 * t->scene.cell_count, t->links, &t->err));
    OK(shoal_buffer_read(t->scene.places, 0, sizeof *t->places * t->scene.cell_count, t->places, &t->err));
}

static inline int open_tiny(void **state)
{
    tiny_scene *t = *state = calloc(1, sizeof *t);
    shoal_team_start(&t->team);
    OK(shoal_device_open(&t->team, &(shoal_device_wish){.kind = SHOAL_WANT_BEST}, &t->device, &t->err));
    OK(shoal_scene_create(t->device, &(shoal_frame){.cell_size = 1, .grid = tiny_grid}, &t->scene, &t->err));
    OK(shoal_relay_open(&t->scene, 1024, &t->relay, &t->err));
    t->album = (shoal_album){.count = VIEWS, .resident = VIEWS, .pages = t->pages};
    OK(shoal_buffer_create(t->device, VIEWS * sizeof(shoal_viewpoint), NULL, &t->album.viewpoints, &t->err));
    for (int view = 0; view < VIEWS; view++) {
        uint8_t pixels[MOST_PIXELS][4];
        for (int i = 0; i < MOST_PIXELS; i++) memcpy(pixels[i], view_colours[view], 4);
        OK(shoal_buffer_create(t->device, sizeof pixels, pixels, &t->pages[view].pixels, &t->err));
    }
    point_view(t, 0, 16, (shoal_vec3){{5.3, -13, 6.1}}, (shoal_vec3){{3, 3, 3}});
    point_view(t, 1, 16, (shoal_vec3){{18, 7.7, -1.4}}, (shoal_vec3){{3, 3, 3}});
    reshape_tiny(t, (shoal_reshaping){SHOAL_BY_SIGHT, .views = 1});
    assert_int_equal(t->scene.cell_count, 27 + 9 * 8);
    return 0;
}

static inline int close_tiny(void **state)
{
    tiny_scene *t = *state;
    SHOAL_BUFFERS_FREE(&t->album.viewpoints, &t->pages[0].pixels, &t->pages[1].pixels);
    shoal_relay_close(&t->relay);
    shoal_scene_free(&t->scene);
    shoal_device_close(&t->device);
    shoal_team_finish(&t->team);
    free(t);
    return 0;
}

typedef struct {
    size_t cell;
    double near, far;
} crossing;

typedef struct {
    shoal_vec3 origin, direction;
    int count;
    crossing crossings[MOST_CROSSINGS];
} traced_ray;

static inline crossing cross_box(const traced_ray *ray, const int low[3], const int high[3])
{
    crossing found = {0, 0, INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        const double a = (low[axis] - ray->origin.at[axis]) / ray->direction.at[axis];
        const double b = (high[axis] - ray->origin.at[axis]) / ray->direction.at[axis];
        found.near = fmax(found.near, fmin(a, b));
        found.far = fmin(found.far, fmax(a, b));
    }
    return found;
}

static inline traced_ray trace(const tiny_scene *t, shoal_vec3 origin, shoal_vec3 direction)
{
    traced_ray ray = {origin, direction};
    for (size_t cell = 0; cell < t->scene.cell_count; cell++) {
        const unsigned short *at = t->places[cell].at;
        const int side = 1 << t->places[cell].shift;
        crossing found =
            cross_box(&ray, (int[]){at[0], at[1], at[2]}, (int[]){at[0] + side, at[1] + side, at[2] + side});
        if (found.far <= found.near ||
            (t->links[cell] != SHOAL_EMPTY_LEAF && t->links[cell] != SHOAL_FITTED_LEAF))
            continue;
        found.cell = cell;
        int place = ray.count++;
        for (; place > 0 && ray.crossings[place - 1].near > found.near; place--)
            ray.crossings[place] = ray.crossings[place - 1];
        ray.crossings[place] = found;
    }
    return ray;
}

#endif
