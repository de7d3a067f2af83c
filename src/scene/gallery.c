#include "scene/gallery.h"

#include "core/clock.h"
#include "core/numbers.h"
#include "core/tasks.h"
#include "io/photos.h"
#include "scene/render.h"

#include <stdlib.h>
#include <string.h>

enum { COLOUR, DEPTH, SPREAD, CHANGE, MAPS };
/* A rank draws this many views, and then encodes them on all its cores. */
enum { VIEWS_AT_ONCE = 8 };

static const char *const suffixes[MAPS] = {".png", ".depth.tif", ".spread.tif", ".change.png"};

/* Every map has four bytes a pixel until it is written. */
typedef struct {
    const shoal_gallery *gallery;
    size_t views[VIEWS_AT_ONCE], count, room;
    void *maps[VIEWS_AT_ONCE][MAPS], *photograph;
} easel;

static bool is_wanted(const shoal_gallery *gallery, int map)
{
    return map == COLOUR || (map == CHANGE ? gallery->wants_change : gallery->wants_depth);
}

shoal_status shoal_gallery_check(const shoal_gallery *gallery, bool force, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < gallery->dataset->count * MAPS; i++) {
        const shoal_view *view = &gallery->dataset->views[i / MAPS];
        const char *inputs[] = {view->image, view->mask};
        shoal_path path;
        if (!is_wanted(gallery, (int)(i % MAPS))) continue;
        status = shoal_view_output(view, gallery->folder, suffixes[i % MAPS], &path, err);
        if (!status) status = shoal_file_check_output(path.text, inputs, SHOAL_LEN(inputs), err);
        if (!status && !force && shoal_file_exists(path.text))
            status = SHOAL_FAIL(err, SHOAL_EINPUT,
                                "%s exists; give --force to replace it, or -o another folder", path.text);
    }
    return status;
}

static size_t count_pixels(const shoal_camera *camera)
{
    return (size_t)camera->lens.width * (size_t)camera->lens.height;
}

static shoal_status write_map(void *context, size_t index, shoal_error *err)
{
    const easel *e = context;
    const size_t view = e->views[index / MAPS], map = index % MAPS;
    const shoal_camera *camera = &e->gallery->dataset->cameras[view];
    uint8_t *bytes = e->maps[index / MAPS][map];
    if (!bytes) return SHOAL_OK;
    for (size_t i = 0; map == COLOUR && i < count_pixels(camera); i++)
        memmove(bytes + 3 * i, bytes + 4 * i, 3);
    for (size_t i = 0; map == CHANGE && i < count_pixels(camera); i++)
        bytes[i] = (uint8_t)lroundf(255 * ((const float *)bytes)[i]);
    const shoal_picture picture = {camera->lens.width, camera->lens.height, map == COLOUR ? 3 : 1,
                                   map == DEPTH || map == SPREAD ? SHOAL_SAMPLE_FLOAT : SHOAL_SAMPLE_UINT8,
                                   bytes};
    shoal_path path;
    const shoal_status status =
        shoal_view_output(&e->gallery->dataset->views[view], e->gallery->folder, suffixes[map], &path, err);
    return status ? status : shoal_picture_write(path.text, &picture, err);
}

static shoal_status allocate(const easel *e, void **map, shoal_error *err)
{
    if (*map) return SHOAL_OK;
    if (!(*map = malloc(e->room))) return SHOAL_NO_MEMORY(err, "a picture");
    memset(*map, 0xFF, e->room); /* a driver copies far more slowly to pages that have not been touched */
    return SHOAL_OK;
}

static shoal_status set_up(easel *e, size_t view, bool receives, shoal_rendering *rendering, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    if (e->gallery->wants_change && !(status = allocate(e, &e->photograph, err)))
        status = shoal_photos_read(e->gallery->dataset,
                                   &(shoal_photo){view, 1, SHOAL_SAMPLE_UINT8, e->photograph}, 1, err);
    rendering->photograph = e->photograph;
    if (!receives) return status;
    void **maps = e->maps[e->count];
    e->views[e->count++] = view;
    for (int map = 0; !status && map < MAPS; map++)
        if (is_wanted(e->gallery, map)) status = allocate(e, &maps[map], err);
    rendering->colour = maps[COLOUR];
    rendering->depth = maps[DEPTH];
    rendering->spread = maps[SPREAD];
    rendering->change = maps[CHANGE];
    return status;
}

shoal_status shoal_gallery_draw(const shoal_gallery *gallery, shoal_scene *scene, double *seconds,
                                shoal_error *err)
{
    const shoal_team *team = scene->team;
    const shoal_dataset *dataset = gallery->dataset;
    const size_t ranks = (size_t)team->size;
    shoal_renderer *renderer = NULL;
    easel e = {gallery};
    for (size_t view = 0; view < dataset->count; view++)
        e.room = shoal_max(e.room, 4 * count_pixels(&dataset->cameras[view]));
    *seconds = 0;
    shoal_status status = shoal_renderer_open(scene, &renderer, err);
    for (size_t view = 0; !status && view < dataset->count; view++) {
        shoal_rendering rendering = {&dataset->cameras[view], (int)(view % ranks), gallery->wants_depth};
        if ((status = shoal_team_agree(
                 team, set_up(&e, view, rendering.receiver == team->rank, &rendering, err), err)))
            break;
        const double start = shoal_clock_seconds();
        status = shoal_render(renderer, &rendering, err);
        *seconds += shoal_clock_seconds() - start;
        if (status || ((view + 1) % (ranks * VIEWS_AT_ONCE) && view + 1 < dataset->count)) continue;
        status = shoal_team_agree(team, shoal_tasks_run(write_map, &e, e.count * MAPS, err), err);
        e.count = 0;
    }
    shoal_renderer_close(&renderer);
    for (int i = 0; i < VIEWS_AT_ONCE * MAPS; i++) free(e.maps[i / MAPS][i % MAPS]);
    free(e.photograph);
    return status;
}
