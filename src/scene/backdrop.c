#include "scene/backdrop.h"

#include "core/numbers.h"
#include "kernel_sources.h"

#include <stdlib.h>

typedef struct {
    const shoal_scene *scene;
    shoal_album *album;
    shoal_program *program;
    shoal_buffer *objections, *thicknesses, *parents, *votes, *matte;
} search;

static uint64_t half_pixels(const shoal_page *page)
{
    return (uint64_t)(page->pyramid.width / 2) * (uint64_t)(page->pyramid.height / 2);
}

static shoal_status probe_box(search *s, shoal_error *err)
{
    const shoal_scene *scene = s->scene;
    const uint64_t count = SHOAL_PROBES * s->album->count, bytes = count * sizeof(uint64_t);
    uint64_t most_pixels = 0, *thicknesses = malloc(bytes);
    for (size_t i = 0; i < s->album->count; i++)
        most_pixels = shoal_max(most_pixels, half_pixels(&s->album->pages[i]));
    shoal_status status =
        thicknesses ? SHOAL_BUFFERS_CREATE(scene->device, err, {&s->thicknesses, bytes},
                                           {&s->parents, 4 * most_pixels}, {&s->votes, 4 * most_pixels},
                                           {&s->matte, most_pixels}, {&s->objections, 4 * scene->cell_count})
                    : SHOAL_NO_MEMORY(err, "the backdrop");
    if (!status)
        status = SHOAL_LAUNCH_GROUPS(s->program, "probe_box", count, SHOAL_RAY_GROUP, err,
                                     SHOAL_FOREST(scene), SHOAL_BUFFER(scene->corners),
                                     SHOAL_BUFFER(scene->values), SHOAL_BUFFER(s->album->viewpoints),
                                     SHOAL_UINT(count), SHOAL_BUFFER(s->thicknesses));
    status = shoal_scene_sum_words(scene, status, s->thicknesses, count, thicknesses, err);
    free(thicknesses);
    return status;
}

static shoal_status examine_view(const search *s, size_t view, shoal_error *err)
{
    const shoal_scene *scene = s->scene;
    const shoal_page *page = &s->album->pages[view];
    const shoal_buffer *pixels;
    if (half_pixels(page) == 0) return SHOAL_OK;
    shoal_status status = shoal_album_show(s->album, view, &pixels, err);
    if (!status)
        status = SHOAL_LAUNCH(s->program, "find_plain", half_pixels(page), err, SHOAL_STRUCT(page->pyramid),
                              SHOAL_BUFFER(pixels), SHOAL_BUFFER(s->parents), SHOAL_BUFFER(s->votes));
    if (!status)
        status = SHOAL_LAUNCH(s->program, "join_plain", half_pixels(page), err, SHOAL_STRUCT(page->pyramid),
                              SHOAL_BUFFER(s->parents));
    if (!status)
        status =
            SHOAL_LAUNCH(s->program, "vote", SHOAL_PROBES, err, SHOAL_STRUCT(page->pyramid), SHOAL_UINT(view),
                         SHOAL_BUFFER(s->thicknesses), SHOAL_BUFFER(s->parents), SHOAL_BUFFER(s->votes));
    if (!status)
        status = SHOAL_LAUNCH(s->program, "draw_matte", half_pixels(page), err, SHOAL_STRUCT(page->pyramid),
                              SHOAL_BUFFER(pixels), SHOAL_BUFFER(s->parents), SHOAL_BUFFER(s->votes),
                              SHOAL_BUFFER(s->matte));
    if (!status)
        status = SHOAL_LAUNCH(s->program, "object_to_leaves", scene->cell_count, err,
                              SHOAL_STRUCT(scene->frame.grid), SHOAL_STRUCT(page->from.eye),
                              SHOAL_STRUCT(page->pyramid), SHOAL_UINT(view), SHOAL_BUFFER(s->matte),
                              SHOAL_UINT(scene->cell_count), SHOAL_BUFFER(scene->links),
                              SHOAL_BUFFER(scene->places), SHOAL_BUFFER(s->objections));
    return status;
}

shoal_status shoal_backdrop_object(const shoal_scene *scene, shoal_album *album, shoal_buffer **objections,
                                   shoal_error *err)
{
    search s = {scene, album};
    shoal_status status =
        shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_backdrop}, &s.program, err);
    if (!status) status = probe_box(&s, err);
    for (size_t view = 0; !status && view < album->count; view++) status = examine_view(&s, view, err);
    SHOAL_BUFFERS_FREE(&s.thicknesses, &s.parents, &s.votes, &s.matte);
    *objections = s.objections;
    return shoal_team_agree(scene->team, status, err);
}
