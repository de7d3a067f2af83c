#include "scene/reconstruction.h"

#include "core/clock.h"
#include "core/quantity.h"
#include "scene/pack.h"
#include "scene/regions.h"
#include "scene/reshape.h"
#include "scene/scene_file.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { RAYS_AT_ONCE = 1 << 20 };

static void leave_stage(shoal_reconstruction *r)
{
    shoal_inference_rest(&r->inference);
    shoal_fit_rest(&r->fit);
    shoal_buffer_free(&r->scene.messages);
    r->scene.message_views = 0;
    r->prepared = NULL;
}

static shoal_status enter_stage(shoal_reconstruction *r, const shoal_stage *stage, shoal_error *err)
{
    r->prepared = stage;
    if (stage->kind == SHOAL_INFER && stage->update != SHOAL_UPDATE_APPEARANCE)
        r->update_cost = (shoal_update_cost){0};
    return stage->kind == SHOAL_INFER
               ? shoal_inference_prepare(&r->inference, stage->update, r->method.new_views, err)
           : stage->kind == SHOAL_FIT ? shoal_fit_prepare(&r->fit, &stage->lesson, err)
                                      : SHOAL_OK;
}

/* Says what the finest level will need. A surface has four times the cells at each level. */
static shoal_status stop_for_room(shoal_reconstruction *r, const shoal_stage *stage, shoal_error *err)
{
    const shoal_scene *scene = &r->scene;
    const bool has_messages = r->method.update == SHOAL_UPDATE_MESSAGES;
    const double message_bytes = has_messages ? 4.0 * (double)r->method.new_views : 0;
    const int levels_left = r->method.continues            ? 0
                            : stage->kind == SHOAL_RESHAPE ? stage[-1].shift
                                                           : stage->shift;
    const double roots = (double)shoal_grid_block_count(&scene->frame.grid), cells = (double)scene->all_cells;
    const double last_cells = roots + ldexp(cells - roots, 2 * levels_left);
    const double needed =
        last_cells * SHOAL_PEAK_BYTES_A_CELL + message_bytes * (!r->method.fits              ? last_cells
                                                                : stage->kind == SHOAL_INFER ? cells
                                                                                             : 0);
    const double budget = (double)shoal_scene_least_budget(scene);
    /* Photographs and rays take up to a third of each rank's budget. */
    const double ranks = fmax(scene->team->size + 1, ceil(1.5 * needed / budget));
    if (r->step == stage->first) {
        leave_stage(r);
        if (stage->kind == SHOAL_FIT) shoal_buffer_free(&r->scene.witnesses);
    }
    return SHOAL_FAIL(err, SHOAL_STOPPED,
                      "--resolution %d%s needs about %s of device memory, and a rank has %s; run the same "
                      "command on %.0f ranks with as much each, or raise --memory",
                      shoal_grid_resolution(&scene->frame.grid),
                      has_messages ? " with --update messages" : "", shoal_label_size(needed).text,
                      shoal_label_size(budget).text, ranks);
}

static shoal_status take_step(shoal_reconstruction *r, const shoal_stage *stage, shoal_error *err)
{
    const uint64_t step = r->step - stage->first;
    shoal_status status;
    switch (stage->kind) {
    case SHOAL_RESHAPE:
        status = shoal_scene_reshape(&r->scene, &r->album, stage->rule, err);
        if (status == SHOAL_EINPUT) return stop_for_room(r, stage, err);
        return status ? status : shoal_scene_rebalance(&r->scene, err);
    case SHOAL_INFER:
        return shoal_infer(&r->inference, stage->update, step % r->method.new_views, stage->shift, err);
    case SHOAL_FIT:
        status = shoal_fit_differentiate(&r->fit, &stage->lesson, step, err);
        return status ? status : shoal_fit_descend(&r->fit, &stage->lesson, step, err);
    default:
        shoal_buffer_free(&r->scene.witnesses);
        return shoal_inference_adopt_fit(&r->inference, !r->method.continues, err);
    }
}

static shoal_status advance_within(shoal_reconstruction *r, const shoal_stage *stage, uint64_t end,
                                   shoal_error *err)
{
    const shoal_scene *scene = &r->scene;
    shoal_status status = r->prepared == stage ? SHOAL_OK : enter_stage(r, stage, err);
    if (status) return status == SHOAL_EINPUT ? stop_for_room(r, stage, err) : status;
    const double start = shoal_clock_seconds();
    const uint64_t first = r->step, sent = scene->bytes_sent;
    while (r->step < end && !(status = take_step(r, stage, err))) r->step++;
    if (status || (status = shoal_team_agree(scene->team, shoal_device_wait(scene->device, err), err)))
        return status;
    if (stage->kind == SHOAL_INFER && stage->update != SHOAL_UPDATE_APPEARANCE) {
        r->update_cost.updates += end - first;
        r->update_cost.seconds += shoal_clock_seconds() - start;
        r->update_cost.bytes_sent += shoal_team_sum(scene->team, scene->bytes_sent - sent);
    }
    if (end == stage->first + stage->steps) leave_stage(r);
    return SHOAL_OK;
}

static shoal_status advance(void *work, uint64_t steps, shoal_error *err)
{
    shoal_reconstruction *r = work;
    shoal_status status = SHOAL_OK;
    for (const uint64_t end = r->step + steps; !status && r->step < end;) {
        const shoal_stage *stage = shoal_plan_find(&r->plan, r->step);
        status = advance_within(r, stage, shoal_min(end, stage->first + stage->steps), err);
    }
    return status;
}

static shoal_status save(void *work, shoal_store *store, shoal_error *err)
{
    shoal_reconstruction *r = work;
    const bool is_unfinished = r->step < r->plan.steps;

    shoal_status status = shoal_view_list_write(&r->views, r->scene.team, store, err);
    if (!status) status = shoal_scene_write(&r->scene, is_unfinished, store, err);
    return !status && is_unfinished ? shoal_fit_save(&r->fit, store, err) : status;
}

static shoal_status restore(void *work, shoal_store *store, shoal_error *err)
{
    shoal_reconstruction *r = work;
    shoal_device *device = r->scene.device;
    shoal_store_get_count(store, "step", &r->step);
    shoal_scene_free(&r->scene);
    const shoal_status status = shoal_scene_read(device, store, &r->scene, err);
    return !status && r->step < r->plan.steps ? shoal_fit_restore(&r->fit, store, err) : status;
}

static void describe(const void *work, char *text, size_t size)
{
    static const char *const doings[] = {[SHOAL_RESHAPE] = "refining",
                                         [SHOAL_INFER] = "inferring",
                                         [SHOAL_FIT] = "fitting",
                                         [SHOAL_ADOPT_FIT] = "inferring"};
    const shoal_reconstruction *r = work;
    const shoal_stage *stage = shoal_plan_find(&r->plan, r->step);
    snprintf(text, size, "%s at %d, %" PRIu64 " cells", doings[stage->kind],
             shoal_grid_resolution(&r->scene.frame.grid) >> stage->shift, r->scene.all_cells);
}

static uint64_t steps_done(const void *work)
{
    return ((const shoal_reconstruction *)work)->step;
}

static shoal_status open_scene(shoal_device *device, const shoal_reconstruction_request *request,
                               shoal_reconstruction *r, shoal_error *err)
{
    if (request->continued) return shoal_scene_load(device, request->continued, &r->scene, &r->views, err);
    const shoal_frame frame = shoal_frame_make(&request->box, request->resolution);
    const shoal_status status = shoal_scene_create(device, &frame, &r->scene, err);
    return status ? status : shoal_inference_start(&r->inference, request->fits ? 1 : 0.02F, err);
}

static shoal_status select_views(const shoal_reconstruction_request *request, shoal_reconstruction *r,
                                 shoal_error *err)
{
    const shoal_dataset *dataset = request->dataset;
    const shoal_selection *chosen = &r->selection;
    const shoal_status status =
        shoal_selection_make(dataset, request->holdout, &r->views, &r->selection, err);
    if (status) return status;
    if (request->continued && chosen->new_count == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s was made from all of these views already; --continue needs new ones",
                          request->continued);
    if (r->views.count < 2)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "a scene needs at least 2 views, and there are %zu%s",
                          r->views.count, request->holdout ? " besides those that --holdout leaves out" : "");
    r->method =
        (shoal_method){request->quality,   request->update,   request->fits,        request->seed,
                       chosen->used_count, chosen->new_count, chosen->absent_count, request->continued};
    return shoal_box_check_seen(&r->scene.frame.box, dataset->cameras, dataset->count, err);
}

/* Released files are resumed by this text, so its form is part of the file format. */
static void write_settings(const shoal_reconstruction_request *request, shoal_reconstruction *r)
{
    const shoal_box *box = &r->scene.frame.box;
    const size_t earlier_views = r->views.count - r->method.new_views;
    const uint64_t continued =
        request->continued
            ? XXH3_64bits_withSeed(r->views.fingerprints, 8 * earlier_views, r->scene.all_cells)
            : 0;
    snprintf(r->settings, sizeof r->settings,
             "views=%016" PRIx64 "\nholdout=%" PRIu64
             "\nbox=%.17g,%.17g,%.17g,%.17g,%.17g,%.17g\nquality=%s\nresolution=%d\nupdate=%s\nfit=%s\nclip=%"
             ".17g,%.17g\nseed=%" PRIu64 "\ncontinue=%016" PRIx64,
             request->dataset->fingerprint, request->holdout, box->low.at[0], box->low.at[1], box->low.at[2],
             box->high.at[0], box->high.at[1], box->high.at[2], shoal_quality_names[request->quality],
             shoal_grid_resolution(&r->scene.frame.grid), shoal_update_names[request->update],
             request->fits ? "yes" : "no", request->clipping.near, request->clipping.far, request->seed,
             continued);
}

shoal_status shoal_reconstruction_open(shoal_device *device, const shoal_reconstruction_request *request,
                                       shoal_reconstruction *reconstruction, shoal_job *job, shoal_error *err)
{
    shoal_reconstruction *r = reconstruction;
    const shoal_team *team = shoal_device_team(device);
    *r = (shoal_reconstruction){.inference = {&r->scene, &r->album, &r->relay}};
    shoal_status status = open_scene(device, request, r, err);
    if (status || (status = shoal_team_agree(team, select_views(request, r, err), err))) return status;
    shoal_plan_make(&r->scene.frame.grid, &r->method, &r->plan);
    write_settings(request, r);
    *job = (shoal_job){"reconstruct", r->settings, "step",  r->plan.steps, device,    r,
                       advance,       save,        restore, describe,      steps_done};
    status = shoal_relay_open(&r->scene, shoal_relay_capacity(&r->scene, RAYS_AT_ONCE), &r->relay, err);
    if (!status)
        status = shoal_album_open(&r->scene, request->dataset, r->selection.used, r->selection.used_count,
                                  request->clipping, &r->album, err);
    return status ? status : shoal_fit_open(&r->scene, &r->album, &r->relay, &r->fit, err);
}

void shoal_reconstruction_rest(shoal_reconstruction *reconstruction)
{
    shoal_inference_rest(&reconstruction->inference);
    shoal_fit_close(&reconstruction->fit);
    shoal_album_close(&reconstruction->album);
    shoal_relay_close(&reconstruction->relay);
}

void shoal_reconstruction_close(shoal_reconstruction *reconstruction)
{
    shoal_reconstruction_rest(reconstruction);
    shoal_selection_free(&reconstruction->selection);
    shoal_view_list_free(&reconstruction->views);
    shoal_scene_free(&reconstruction->scene);
}
