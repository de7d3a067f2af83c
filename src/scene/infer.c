#include "scene/infer.h"

#include "kernel_sources.h"

enum { MESSAGE_BYTES = 4 };

/* Along the side of a projected leaf on the far side of the box, roughly. */
static const double rays_a_side = 1.5;

float shoal_prior_density(const shoal_grid *grid)
{
    return 0.3F / (float)shoal_grid_resolution(grid);
}

static shoal_status get_program(shoal_inference *inference, shoal_error *err)
{
    return shoal_program_get(inference->scene->device, (shoal_recipe){&shoal_source_scene_infer},
                             &inference->program, err);
}

shoal_status shoal_inference_start(shoal_inference *inference, float margin_share, shoal_error *err)
{
    const shoal_scene *scene = inference->scene;
    const float prior = shoal_prior_density(&scene->frame.grid);
    shoal_status status = get_program(inference, err);
    if (status) return status;
    status = SHOAL_LAUNCH(inference->program, "start_cells", scene->cell_count, err,
                          SHOAL_STRUCT(scene->frame.grid), SHOAL_UINT(scene->cell_count),
                          SHOAL_BUFFER(scene->places), SHOAL_STRUCT(prior),
                          SHOAL_VALUE(float, margin_share *prior), SHOAL_BUFFER(scene->densities));
    return shoal_team_agree(scene->team, status, err);
}

shoal_status shoal_inference_prepare(shoal_inference *inference, shoal_update update, uint64_t views,
                                     shoal_error *err)
{
    shoal_scene *scene = inference->scene;
    const uint64_t count = scene->cell_count;
    shoal_status status = get_program(inference, err);
    if (status) return status;
    status = SHOAL_BUFFERS_CREATE(scene->device, err, {&inference->evidence, 8 * count},
                                  {&inference->observations, 8 * count}, {&inference->tallies, 16 * count});
    if (!status && update == SHOAL_UPDATE_MESSAGES) {
        status = SHOAL_BUFFERS_CREATE(scene->device, err, {&scene->messages, MESSAGE_BYTES * views * count});
        scene->message_views = views;
    }
    return shoal_team_agree(scene->team, status, err);
}

void shoal_inference_rest(shoal_inference *inference)
{
    SHOAL_BUFFERS_FREE(&inference->evidence, &inference->observations, &inference->tallies);
}

typedef struct {
    const shoal_page *page;
    const shoal_buffer *pixels;
    int fitted_only;
} visit;

static shoal_status trace_sheet(const shoal_inference *inference, const visit *v, const shoal_sheet *sheet,
                                shoal_error *err)
{
    const shoal_scene *scene = inference->scene;
    shoal_relay *relay = inference->relay;
    const uint64_t rays = shoal_sheet_rays(sheet), items = shoal_sheet_items(sheet);
    const shoal_share share = shoal_relay_share(scene->team, rays);
    const bool needs_totals = !v->fitted_only || scene->team->size > 1;
    shoal_status status;
    if (needs_totals) {
        status = SHOAL_LAUNCH_GROUPS(
            inference->program, "total", items, SHOAL_RAY_GROUP, err, SHOAL_FOREST(scene),
            SHOAL_STRUCT(*sheet), SHOAL_STRUCT(v->page->pyramid), SHOAL_BUFFER(v->pixels),
            SHOAL_STRUCT(v->fitted_only), SHOAL_BUFFER(inference->evidence), SHOAL_BUFFER(relay->stretches));
        if ((status = shoal_relay_collect(relay, status, rays, 4, err))) return status;
        status = SHOAL_LAUNCH(inference->program, "normalise", share.count, err, SHOAL_STRUCT(share),
                              SHOAL_BUFFER(relay->inbox), SHOAL_BUFFER(relay->outbox));
        if ((status = shoal_relay_reply(relay, status, err))) return status;
    }
    status = SHOAL_LAUNCH_GROUPS(
        inference->program, "weigh", items, SHOAL_RAY_GROUP, err, SHOAL_FOREST(scene), SHOAL_STRUCT(*sheet),
        SHOAL_STRUCT(v->page->pyramid), SHOAL_BUFFER(v->pixels), SHOAL_STRUCT(v->fitted_only),
        SHOAL_BUFFER(inference->evidence), SHOAL_BUFFER(relay->stretches),
        SHOAL_BUFFER(needs_totals ? relay->replies : NULL), SHOAL_BUFFER(inference->tallies));
    return shoal_team_agree(scene->team, status, err);
}

shoal_status shoal_infer(shoal_inference *inference, shoal_update update, size_t page, int shift,
                         shoal_error *err)
{
    const shoal_scene *scene = inference->scene;
    const shoal_grid *grid = &scene->frame.grid;
    const shoal_buffer *messages = update == SHOAL_UPDATE_MESSAGES ? scene->messages : NULL;
    visit v = {&inference->album->pages[page], .fitted_only = update == SHOAL_UPDATE_APPEARANCE};
    shoal_status status = shoal_album_show(inference->album, page, &v.pixels, err);
    if (!status)
        status = SHOAL_LAUNCH(
            inference->program, "observe", scene->cell_count, err, SHOAL_STRUCT(v.page->from),
            SHOAL_STRUCT(v.page->pyramid), SHOAL_BUFFER(v.pixels), SHOAL_UINT(scene->cell_count),
            SHOAL_BUFFER(scene->links), SHOAL_BUFFER(scene->places), SHOAL_BUFFER(scene->densities),
            SHOAL_BUFFER(scene->appearances), SHOAL_BUFFER(messages), SHOAL_UINT(page),
            SHOAL_UINT(scene->message_views), SHOAL_STRUCT(v.fitted_only), SHOAL_BUFFER(scene->sky),
            SHOAL_BUFFER(inference->evidence), SHOAL_BUFFER(inference->observations));
    status = shoal_team_agree(scene->team, status, err);

    const double footprint = ldexp(shoal_least_footprint(grid, &v.page->from.eye), shift);
    shoal_sheet sheet = {v.page->from,
                         .stride = (int)fmax(1, fmin(round(footprint / rays_a_side),
                                                     fmin(v.page->pyramid.width, v.page->pyramid.height)))};
    while (!status && shoal_sheet_advance(&sheet, inference->relay))
        status = trace_sheet(inference, &v, &sheet, err);
    if (status) return status;

    status =
        SHOAL_LAUNCH(inference->program, "update", scene->cell_count, err, SHOAL_UINT(scene->cell_count),
                     SHOAL_BUFFER(scene->links), SHOAL_BUFFER(scene->places), SHOAL_BUFFER(scene->densities),
                     SHOAL_BUFFER(scene->appearances), SHOAL_BUFFER(messages), SHOAL_UINT(page),
                     SHOAL_UINT(scene->message_views), SHOAL_STRUCT(v.fitted_only),
                     SHOAL_VALUE(float, shoal_prior_density(grid) / 100), SHOAL_BUFFER(inference->evidence),
                     SHOAL_BUFFER(inference->observations), SHOAL_BUFFER(inference->tallies));
    return shoal_team_agree(scene->team, status, err);
}

shoal_status shoal_inference_adopt_fit(shoal_inference *inference, bool forgets, shoal_error *err)
{
    const shoal_scene *scene = inference->scene;
    shoal_status status = get_program(inference, err);
    if (status) return status;
    status =
        SHOAL_LAUNCH(inference->program, "adopt_fit", scene->cell_count, err, SHOAL_UINT(scene->cell_count),
                     SHOAL_BUFFER(scene->links), SHOAL_BUFFER(scene->corners), SHOAL_BUFFER(scene->values),
                     SHOAL_VALUE(float, shoal_prior_density(&scene->frame.grid)), SHOAL_VALUE(int, forgets),
                     SHOAL_BUFFER(scene->densities), SHOAL_BUFFER(scene->appearances));
    return shoal_team_agree(scene->team, status, err);
}
