#include "scene/album.h"

#include "core/numbers.h"
#include "kernel_sources.h"
#include "scene/relay.h"

#include <stdlib.h>

typedef struct shoal_spread spread;

/* Of the device's budget. */
static const double resident_share = 0.2;
/* A photograph is shrunk as far as leaves this many pixels to the side of any cell in the box. */
static const double enough_pixels = 1.5;

double shoal_least_footprint(const shoal_grid *grid, const shoal_eye *eye)
{
    double farthest = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double at = eye->centre[axis];
        farthest = hypot(farthest, fmax(at - grid->box_low[axis], grid->box_high[axis] - at));
    }
    return eye->lens.fx / farthest;
}

static shoal_page make_page(const shoal_scene *scene, const shoal_dataset *dataset, size_t view,
                            shoal_clipping clipping)
{
    shoal_page page = {shoal_viewpoint_make(scene, &dataset->cameras[view])};
    shoal_lens *lens = &page.from.eye.lens;
    if (clipping.near > 0) page.from.near = fmaxf(page.from.near, (float)(lens->fx / clipping.near));
    if (clipping.far > 0) page.from.far = (float)fmin(page.from.far, lens->fx * clipping.far);
    const double spare = shoal_least_footprint(&scene->frame.grid, &page.from.eye) / enough_pixels;
    const int shrink = (int)fmax(1, fmin(spare, fmin(lens->width, lens->height) / 16));
    *lens = shoal_lens_shrink(*lens, shrink);
    page.pyramid = (shoal_pyramid){lens->width, lens->height, dataset->has_deep_images};
    page.photo =
        (shoal_photo){view, shrink, dataset->has_deep_images ? SHOAL_SAMPLE_UINT16 : SHOAL_SAMPLE_UINT8};
    return page;
}

static uint64_t pixels_of_level(const shoal_page *page, int level)
{
    return (uint64_t)(page->pyramid.width >> level) * (uint64_t)(page->pyramid.height >> level);
}

static uint64_t picture_bytes(const shoal_page *page)
{
    return pixels_of_level(page, 0) * 4 * page->photo.type;
}

static uint64_t pyramid_bytes(const shoal_page *page)
{
    return picture_bytes(page) + picture_bytes(page) / 3;
}

static void drop_spread(spread *one)
{
    shoal_error ignored;
    shoal_photos_finish(&one->decoding, &ignored);
    for (size_t i = 0; i < one->count; i++) free(one->photos[i].pixels);
    *one = (spread){0};
}

static shoal_status start_spread(const shoal_album *album, size_t first, spread *one, shoal_error *err)
{
    drop_spread(one);
    one->first = first;
    for (; one->count < shoal_min(SHOAL_PAGES_AT_ONCE, album->count - first); one->count++) {
        const shoal_page *page = &album->pages[first + one->count];
        one->photos[one->count] = page->photo;
        if (!(one->photos[one->count].pixels = malloc(picture_bytes(page))))
            return SHOAL_NO_MEMORY(err, "a photograph");
    }
    return shoal_photos_start(album->dataset, one->photos, one->count, &one->decoding, err);
}

static bool holds(const spread *one, size_t page)
{
    return page >= one->first && page < one->first + one->count;
}

/* Finds a page's decoded pixels, and has the pages after its spread decoded meanwhile. */
static shoal_status decode(shoal_album *album, size_t page, const void **pixels, shoal_error *err)
{
    const bool which = holds(&album->spreads[1], page);
    spread *now = &album->spreads[which], *next = &album->spreads[!which];
    shoal_status status = holds(now, page) ? SHOAL_OK : start_spread(album, page, now, err);
    if (status || (status = shoal_photos_finish(&now->decoding, err))) return status;
    *pixels = now->photos[page - now->first].pixels;
    const size_t after = now->first + now->count < album->count ? now->first + now->count : album->resident;
    return after == album->count || holds(now, after) || holds(next, after)
               ? SHOAL_OK
               : start_spread(album, after, next, err);
}

static shoal_status upload(shoal_album *album, size_t index, shoal_buffer *buffer, shoal_error *err)
{
    const shoal_page *page = &album->pages[index];
    const void *pixels;
    shoal_status status = decode(album, index, &pixels, err);
    if (!status) status = shoal_buffer_write(buffer, 0, picture_bytes(page), pixels, err);
    for (int level = 1; !status && pixels_of_level(page, level); level++)
        status = SHOAL_LAUNCH(album->program, "halve", pixels_of_level(page, level), err,
                              SHOAL_STRUCT(page->pyramid), SHOAL_BUFFER(buffer), SHOAL_VALUE(int, level));
    return status;
}

shoal_status shoal_album_show(shoal_album *album, size_t page, const shoal_buffer **pixels, shoal_error *err)
{
    *pixels = page < album->resident ? album->pages[page].pixels : album->streamed;
    return page < album->resident ? SHOAL_OK : upload(album, page, album->streamed, err);
}

static shoal_status allocate(shoal_device *device, shoal_album *album, shoal_error *err)
{
    const double room = resident_share * (double)shoal_device_get_binding(device)->memory_budget;
    uint64_t total = 0, largest_streamed = 0;
    shoal_viewpoint *viewpoints = calloc(album->count, sizeof *viewpoints);
    shoal_status status = viewpoints ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the views");
    for (size_t i = 0; !status && i < album->count; i++) {
        shoal_page *page = &album->pages[i];
        viewpoints[i] = page->from;
        total += pyramid_bytes(page);
        if ((double)total > room) {
            largest_streamed = shoal_max(largest_streamed, pyramid_bytes(page));
        } else {
            status = shoal_buffer_create(device, pyramid_bytes(page), NULL, &page->pixels, err);
            album->resident++;
        }
    }
    if (!status) status = shoal_buffer_create(device, largest_streamed, NULL, &album->streamed, err);
    if (!status)
        status = shoal_buffer_create(device, album->count * sizeof *viewpoints, viewpoints,
                                     &album->viewpoints, err);
    free(viewpoints);
    return status;
}

shoal_status shoal_album_open(const shoal_scene *scene, const shoal_dataset *dataset, const size_t *views,
                              size_t count, shoal_clipping clipping, shoal_album *album, shoal_error *err)
{
    *album = (shoal_album){dataset};
    shoal_status status =
        shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_pyramid}, &album->program, err);
    if (status) return status;
    if (!(album->pages = calloc(count, sizeof *album->pages))) status = SHOAL_NO_MEMORY(err, "the views");
    for (; !status && album->count < count; album->count++)
        album->pages[album->count] = make_page(scene, dataset, views[album->count], clipping);
    if (!status) status = allocate(scene->device, album, err);
    for (size_t i = 0; !status && i < count; i++) {
        const void *unused;
        status = i < album->resident ? upload(album, i, album->pages[i].pixels, err)
                                     : decode(album, i, &unused, err);
    }
    for (int i = 0; album->resident == count && i < 2; i++) drop_spread(&album->spreads[i]);
    return shoal_team_agree(scene->team, status ? status : shoal_device_wait(scene->device, err), err);
}

void shoal_album_close(shoal_album *album)
{
    for (int i = 0; i < 2; i++) drop_spread(&album->spreads[i]);
    for (size_t i = 0; i < album->count; i++) shoal_buffer_free(&album->pages[i].pixels);
    SHOAL_BUFFERS_FREE(&album->viewpoints, &album->streamed);
    free(album->pages);
    *album = (shoal_album){0};
}
