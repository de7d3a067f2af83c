#include "commands/summary.h"
#include "commands/warnings.h"
#include "scene/reconstruction.h"
#include "scene/score.h"

#include <string.h>

typedef struct {
    shoal_dataset_request files;
    const char *box, *quality, *update, *continued;
    uint64_t resolution, holdout;
    bool no_fit;
    shoal_clipping clipping;
} settings;

static const settings defaults = {.files.needs_photographs = true,
                                  .quality = "normal",
                                  .update = "online",
                                  .resolution = SHOAL_NOT_GIVEN,
                                  .holdout = SHOAL_NOT_GIVEN};

#define AT(member) offsetof(settings, member)

static const shoal_option options[] = {
    {"images", "DIR", SHOAL_OPTION_TEXT, AT(files.images),
     "the photographs, if they are not with the cameras"},
    {"masks", "DIR", SHOAL_OPTION_TEXT, AT(files.masks),
     "pictures that are black where a photograph is to be ignored"},
    {"box", "X0,Y0,Z0,X1,Y1,Z1", SHOAL_OPTION_TEXT, AT(box),
     "default: from the sparse points or the cameras"},
    {"resolution", "N", SHOAL_OPTION_COUNT, AT(resolution),
     "cells along the box's longest side (default: to suit the photographs)"},
    {"quality", "draft|normal|high", SHOAL_OPTION_TEXT, AT(quality), "how long to fit (default normal)"},
    {"holdout", "K", SHOAL_OPTION_COUNT, AT(holdout),
     "leave out every Kth view, and report PSNR and SSIM on those"},
    {"continue", "SCENE.h5", SHOAL_OPTION_TEXT, AT(continued),
     "add the views that this scene has not seen to a copy of it"},
    {"update", "online|messages", SHOAL_OPTION_TEXT, AT(update),
     "the form of the Bayesian update (default online)"},
    {"no-fit", NULL, SHOAL_OPTION_FLAG, AT(no_fit), "inference alone, down to the finest cells"},
    {"clip-near", "K", SHOAL_OPTION_POSITIVE, AT(clipping.near),
     "a view ignores cells that cover more than K of its pixels a side"},
    {"clip-far", "K", SHOAL_OPTION_POSITIVE, AT(clipping.far), "and those that cover less than 1/K"},
    {0}};

static int find_name(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcasecmp(names[i], name) == 0) return i;
    return -1;
}

static shoal_status check_options(const shoal_call *call, shoal_reconstruction_request *request,
                                  shoal_error *err)
{
    const settings *given = call->settings;
    const int quality = find_name(shoal_quality_names, given->quality),
              update = find_name(shoal_update_names, given->update);
    const bool has_resolution = given->resolution != SHOAL_NOT_GIVEN;
    if (quality < 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--quality takes draft, normal or high, not '%s'",
                          given->quality);
    if (update < 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--update takes online or messages, not '%s'", given->update);
    if (has_resolution &&
        (given->resolution < SHOAL_LEAST_RESOLUTION || given->resolution > SHOAL_MOST_RESOLUTION))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--resolution takes %d to %d", SHOAL_LEAST_RESOLUTION,
                          SHOAL_MOST_RESOLUTION);
    if (given->holdout < 2) return SHOAL_FAIL(err, SHOAL_EINPUT, "--holdout takes 2 or more");
    if (given->clipping.near > 0 && given->clipping.far > 0 &&
        given->clipping.near * given->clipping.far <= 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--clip-near and --clip-far leave nothing between them");
    if (given->continued && (given->box || has_resolution))
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "--continue keeps the scene's box and resolution; leave out --box and --resolution");
    *request =
        (shoal_reconstruction_request){.continued = given->continued,
                                       .resolution = given->resolution,
                                       .holdout = given->holdout == SHOAL_NOT_GIVEN ? 0 : given->holdout,
                                       .seed = call->common.seed,
                                       .quality = (shoal_quality)quality,
                                       .update = (shoal_update)update,
                                       .fits = !given->no_fit,
                                       .clipping = given->clipping};
    const char *inputs[] = {call->operands[0], given->continued};
    const shoal_status status = given->box ? shoal_box_parse(given->box, &request->box, err) : SHOAL_OK;
    return status ? status : shoal_file_check_output(call->common.run.output, inputs, SHOAL_LEN(inputs), err);
}

static shoal_status read_views(const shoal_call *call, shoal_dataset *dataset,
                               shoal_reconstruction_request *request, const char **box_source,
                               shoal_error *err)
{
    const settings *given = call->settings;
    shoal_dataset_request files = given->files;
    files.path = call->operands[0];
    request->dataset = dataset;
    *box_source = given->continued ? "scene that is continued" : "--box option";
    shoal_status status = shoal_dataset_read(&files, dataset, err);
    if (status || given->continued) return status;
    if (!given->box)
        status = shoal_box_find(dataset->cameras, dataset->count, dataset->points, dataset->point_count,
                                &request->box, box_source, err);
    if (!status && request->resolution == SHOAL_NOT_GIVEN)
        request->resolution =
            shoal_plan_resolution(&request->box, dataset->cameras, dataset->count, request->quality);
    return status;
}

/* The long work must not end with a photograph that cannot be scored. */
static shoal_status check_held_out(const shoal_team *team, const shoal_dataset *dataset,
                                   const shoal_selection *selection, shoal_error *err)
{
    shoal_vector photos = {0};
    for (size_t i = (size_t)team->rank; i < selection->held_out_count; i += (size_t)team->size)
        SHOAL_VECTOR_PUSH(&photos, (&(shoal_photo){selection->held_out[i], 1, SHOAL_SAMPLE_UINT8}));
    const shoal_status status = photos.out_of_memory
                                    ? SHOAL_NO_MEMORY(err, "the views")
                                    : shoal_photos_read(dataset, photos.items, photos.count, err);
    shoal_vector_free(&photos);
    return shoal_team_agree(team, status, err);
}

typedef struct {
    char text[6 * 24];
} box_label;

static box_label label_box(const shoal_box *box)
{
    box_label label;
    const double *low = box->low.at, *high = box->high.at;
    snprintf(label.text, sizeof label.text, "%.10g,%.10g,%.10g,%.10g,%.10g,%.10g", low[0], low[1], low[2],
             high[0], high[1], high[2]);
    return label;
}

static void announce(const shoal_call *call, const shoal_job *job, const shoal_dataset *dataset,
                     const shoal_reconstruction *r, const char *box_source)
{
    shoal_progress progress = shoal_progress_start(job, call->common.run.quiet);
    shoal_warn_lines(job->device, dataset->warning);
    SHOAL_NOTE(&progress, "%zu views; --resolution %d --box %s, from the %s", r->selection.used_count,
               shoal_grid_resolution(&r->scene.frame.grid), label_box(&r->scene.frame.box).text, box_source);
}

static void summarise(const shoal_call *call, const shoal_reconstruction *r, size_t streamed,
                      const shoal_score *score, const shoal_job *job, const shoal_run_outcome *outcome)
{
    const shoal_scene *scene = &r->scene;
    const shoal_update_cost *cost = &r->update_cost;
    json_object *summary = json_object_new_object();
    shoal_summary_text(summary, "output", call->common.run.output);
    shoal_summary_count(summary, "views", r->selection.used_count);
    if (r->method.continues) shoal_summary_count(summary, "new_views", r->selection.new_count);
    shoal_summary_count(summary, "streamed_views", streamed);
    shoal_summary_text(summary, "box", label_box(&scene->frame.box).text);
    shoal_summary_count(summary, "resolution", (uint64_t)shoal_grid_resolution(&scene->frame.grid));
    shoal_summary_real(summary, "cell_size", scene->frame.cell_size);
    shoal_summary_count(summary, "cells", scene->all_cells);
    shoal_summary_count(summary, "vertices", scene->all_vertices);
    shoal_summary_real(summary, "largest_share", (double)scene->largest_share / (double)scene->all_cells);
    if (score) {
        shoal_summary_count(summary, "held_out", r->selection.held_out_count);
        shoal_summary_real(summary, "psnr", score->psnr);
        shoal_summary_real(summary, "ssim", score->ssim);
        shoal_summary_real(summary, "object_psnr", score->object_psnr);
    }
    shoal_summary_real(summary, "update_seconds", cost->seconds / (double)cost->updates);
    shoal_summary_count(summary, "update_bytes_exchanged", cost->bytes_sent / shoal_max(1, cost->updates));
    shoal_summary_count(summary, "bytes_exchanged", shoal_team_sum(call->team, scene->bytes_sent));
    shoal_summary_run(summary, job, outcome);
    shoal_summary_finish(call, summary);
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    shoal_reconstruction_request request;
    shoal_device_wish wish;
    shoal_dataset dataset = {0};
    shoal_device *device = NULL;
    shoal_reconstruction r = {0};
    shoal_job job;
    shoal_run_outcome outcome;
    shoal_score score;
    const char *box_source = NULL;

    shoal_status status = check_options(call, &request, err);
    if (!status) status = shoal_command_wish(call, false, &wish, err);
    if (!status) status = read_views(call, &dataset, &request, &box_source, err);
    if ((status = shoal_team_agree(call->team, status, err))) goto done;
    if ((status = shoal_device_open(call->team, &wish, &device, err))) goto done;
    if ((status = shoal_reconstruction_open(device, &request, &r, &job, err))) goto done;
    if ((status = check_held_out(call->team, &dataset, &r.selection, err))) goto done;
    announce(call, &job, &dataset, &r, box_source);
    status = shoal_run(&job, &call->common.run, &outcome, err);

    const size_t streamed = r.album.count - r.album.resident;
    const bool scores = !status && r.selection.held_out_count;
    shoal_reconstruction_rest(&r);
    if (scores)
        status = shoal_scene_score(&r.scene, &dataset, r.selection.held_out, r.selection.held_out_count,
                                   &score, err);

    if (status == SHOAL_OK || status == SHOAL_STOPPED)
        summarise(call, &r, streamed, scores ? &score : NULL, &job, &outcome);
done:
    shoal_reconstruction_close(&r);
    shoal_device_close(&device);
    shoal_dataset_free(&dataset);
    return status;
}

const shoal_command shoal_reconstruct_command = {
    .name = "reconstruct",
    .usage = "DATASET -o SCENE.h5",
    .summary =
        "Make a 3-D scene from photographs and their cameras.\n"
        "DATASET is a COLMAP folder, a transforms.json, a Middlebury par file or a folder of VXL cameras.\n"
        "If a run is stopped or killed, the same command continues it, on any number of ranks.",
    .example = "shoal reconstruct colmap-project --holdout 8 -o scene.h5",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_WRITES_HDF5 | SHOAL_USES_DEVICE | SHOAL_RUNS_LONG,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
