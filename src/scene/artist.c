#include "scene/artist.h"

#include "core/clock.h"
#include "io/photos.h"
#include "scene/render.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const shoal_gallery *gallery;
    const shoal_team *team;
    size_t room;
    shoal_renderer *renderer;
    void *maps[SHOAL_MOST_EASELS][SHOAL_MAPS], *photograph;
    double seconds;
} studio;

static shoal_status allocate(const studio *s, void **map, shoal_error *err)
{
    if (*map) return SHOAL_OK;
    if (!(*map = malloc(s->room))) return SHOAL_NO_MEMORY(err, "a picture");
    memset(*map, 0xFF, s->room); /* a driver copies far more slowly to pages that have not been touched */
    return SHOAL_OK;
}

/* The maps are NULL unless this rank receives the view. */
static shoal_status set_up(studio *s, size_t view, void **maps, shoal_rendering *rendering, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    if (s->gallery->wants[SHOAL_MAP_CHANGE] && !(status = allocate(s, &s->photograph, err)))
        status = shoal_photos_read(s->gallery->dataset,
                                   &(shoal_photo){view, 1, SHOAL_SAMPLE_UINT8, s->photograph}, 1, err);
    rendering->photograph = s->photograph;
    if (!maps) return status;
    for (int map = 0; !status && map < SHOAL_MAPS; map++)
        if (s->gallery->wants[map]) status = allocate(s, &maps[map], err);
    rendering->colour = maps[SHOAL_MAP_COLOUR];
    rendering->depth = maps[SHOAL_MAP_DEPTH];
    rendering->spread = maps[SHOAL_MAP_SPREAD];
    rendering->change = maps[SHOAL_MAP_CHANGE];
    return status;
}

/* Every rank has a part in every view. */
static shoal_status draw(void *self, shoal_range views, size_t easel, void *maps[SHOAL_MAPS],
                         shoal_error *err)
{
    studio *s = self;
    shoal_status status = SHOAL_OK;
    for (int receiver = 0; !status && receiver < (int)views.count; receiver++) {
        const size_t view = views.first + (size_t)receiver;
        shoal_rendering rendering = {&s->gallery->dataset->cameras[view], receiver,
                                     s->gallery->wants[SHOAL_MAP_DEPTH]};
        status = set_up(s, view, receiver == s->team->rank ? s->maps[easel] : NULL, &rendering, err);
        if ((status = shoal_team_agree(s->team, status, err))) break;
        const double start = shoal_clock_seconds();
        status = shoal_render(s->renderer, &rendering, err);
        s->seconds += shoal_clock_seconds() - start;
    }
    memcpy(maps, s->maps[easel], sizeof s->maps[easel]);
    return status;
}

shoal_status shoal_scene_fill_gallery(shoal_scene *scene, const shoal_gallery *gallery, double *seconds,
                                      shoal_error *err)
{
    studio s = {gallery, scene->team,
                shoal_gallery_map_bytes(gallery->dataset->cameras, gallery->dataset->count)};
    shoal_status status = shoal_renderer_open(scene, &s.renderer, err);
    if (!status)
        status =
            shoal_gallery_draw(gallery, &(shoal_artist){scene->device, SHOAL_MOST_EASELS, &s, draw}, err);
    *seconds = s.seconds;
    shoal_renderer_close(&s.renderer);
    for (int i = 0; i < SHOAL_MOST_EASELS * SHOAL_MAPS; i++) free(s.maps[i / SHOAL_MAPS][i % SHOAL_MAPS]);
    free(s.photograph);
    return status;
}
