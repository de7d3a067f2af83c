#include "run/gallery.h"

#include "core/clock.h"
#include "core/tasks.h"
#include "io/picture.h"
#include "run/progress.h"

#include <string.h>

static const char *const suffixes[SHOAL_MAPS] = {".png", ".depth.tif", ".spread.tif", ".change.png"};

typedef struct {
    const shoal_gallery *gallery;
    size_t views[SHOAL_MOST_EASELS], count;
    void *maps[SHOAL_MOST_EASELS][SHOAL_MAPS];
} batch;

shoal_status shoal_gallery_check_file(const char *path, const char *const *inputs, size_t input_count,
                                      bool force, shoal_error *err)
{
    const shoal_status status = shoal_file_check_output(path, inputs, input_count, err);
    if (status || force || !shoal_file_exists(path)) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s exists; give --force to replace it, or -o another folder", path);
}

shoal_status shoal_gallery_check(const shoal_gallery *gallery, bool force, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < gallery->dataset->count * SHOAL_MAPS; i++) {
        const shoal_view *view = &gallery->dataset->views[i / SHOAL_MAPS];
        const char *inputs[] = {view->image, view->mask};
        shoal_path path;
        if (!gallery->wants[i % SHOAL_MAPS]) continue;
        status = shoal_view_output(view, gallery->folder, suffixes[i % SHOAL_MAPS], &path, err);
        if (!status) status = shoal_file_check_output(path.text, gallery->inputs, gallery->input_count, err);
        if (!status) status = shoal_gallery_check_file(path.text, inputs, SHOAL_LEN(inputs), force, err);
    }
    return status;
}

static size_t count_pixels(const shoal_camera *camera)
{
    return (size_t)camera->lens.width * (size_t)camera->lens.height;
}

uint64_t shoal_gallery_map_bytes(const shoal_camera *cameras, size_t count)
{
    uint64_t bytes = 0;
    for (size_t view = 0; view < count; view++) bytes = shoal_max(bytes, 4 * count_pixels(&cameras[view]));
    return bytes;
}

void shoal_gallery_pack_colour(uint8_t *map, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++)
        memmove(map + 3 * i, map + 4 * i, 4); /* a word moves faster than 3 bytes */
}

static shoal_status write_map(void *context, size_t index, shoal_error *err)
{
    const batch *drawn = context;
    const shoal_gallery *gallery = drawn->gallery;
    const size_t view = drawn->views[index / SHOAL_MAPS], map = index % SHOAL_MAPS;
    const shoal_camera *camera = &gallery->dataset->cameras[view];
    uint8_t *bytes = drawn->maps[index / SHOAL_MAPS][map];
    if (!gallery->wants[map]) return SHOAL_OK;
    if (map == SHOAL_MAP_COLOUR) shoal_gallery_pack_colour(bytes, count_pixels(camera));
    for (size_t i = 0; map == SHOAL_MAP_CHANGE && i < count_pixels(camera); i++)
        bytes[i] = (uint8_t)lroundf(255 * ((const float *)bytes)[i]);
    const shoal_picture picture = {
        camera->lens.width, camera->lens.height, map == SHOAL_MAP_COLOUR ? 3 : 1,
        map == SHOAL_MAP_DEPTH || map == SHOAL_MAP_SPREAD ? SHOAL_SAMPLE_FLOAT : SHOAL_SAMPLE_UINT8, bytes};
    shoal_path path;
    const shoal_status status =
        shoal_view_output(&gallery->dataset->views[view], gallery->folder, suffixes[map], &path, err);
    return status ? status : shoal_picture_write(path.text, &picture, err);
}

static void describe(const void *work, char *text, size_t size)
{
    snprintf(text, size, "to %s", ((const batch *)work)->gallery->folder);
}

shoal_status shoal_gallery_draw(const shoal_gallery *gallery, const shoal_artist *artist, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(artist->device);
    const size_t ranks = (size_t)team->size, count = gallery->dataset->count;
    const double start = shoal_clock_seconds();
    batch drawn = {gallery};
    const shoal_job job = {
        .step_name = "view", .steps = count, .device = artist->device, .work = &drawn, .describe = describe};
    shoal_progress progress = shoal_progress_start(&job, gallery->is_quiet);
    shoal_status status = SHOAL_OK;
    for (size_t done = 0; !status && done < count; drawn.count = 0) {
        for (size_t easel = 0; !status && easel < artist->easels && done < count; easel++) {
            const shoal_range views = {done, shoal_min(ranks, count - done)};
            status = artist->draw(artist->self, views, easel, drawn.maps[easel], err);
            if ((size_t)team->rank < views.count) drawn.views[drawn.count++] = done + (size_t)team->rank;
            done += views.count;
        }
        if (!status)
            status = shoal_team_agree(team, shoal_tasks_run(write_map, &drawn, drawn.count * SHOAL_MAPS, err),
                                      err);
        if (!status && done < count)
            shoal_progress_report(&progress, done, (double)done / (shoal_clock_seconds() - start));
    }
    shoal_progress_clear(&progress);
    return status;
}
