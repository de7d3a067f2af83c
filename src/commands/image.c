#include "commands/image_options.h"
#include "commands/summary.h"
#include "image/job.h"

static const shoal_image_settings defaults = {.arc = SHOAL_NOT_GIVEN,
                                              .edge = SHOAL_NOT_GIVEN,
                                              .most_corners = SHOAL_NOT_GIVEN,
                                              .quality = SHOAL_NOT_GIVEN};

#define AT(member) offsetof(shoal_image_settings, member)

static const shoal_option options[] = {
    {"expand", NULL, SHOAL_OPTION_FLAG, AT(expands), "convolve gives every pixel that the filter touches"},
    {"border", "zero|reflect|nearest", SHOAL_OPTION_TEXT, AT(border),
     "default: zero for convolve, reflect for gaussian"},
    {"range", "LO,HI", SHOAL_OPTION_TEXT, AT(range), "of the histogram (default: the image's extremes)"},
    {"arc", "N", SHOAL_OPTION_COUNT, AT(arc), "a corner has so many ring pixels in a row, 9 (default) to 16"},
    {"no-suppression", NULL, SHOAL_OPTION_FLAG, AT(keeps_all), "keep corners that a neighbour outscores"},
    {"edge", "N", SHOAL_OPTION_COUNT, AT(edge), "no corners within so many pixels of the border (default 3)"},
    {"corner-ratio", "R", SHOAL_OPTION_POSITIVE, AT(corner_ratio),
     "keep the best, at most this share of the pixels (default 0.05)"},
    {"max-corners", "N", SHOAL_OPTION_COUNT, AT(most_corners), "or at most this many"},
    {"type", "uint8|uint16|float32", SHOAL_OPTION_TEXT, AT(type),
     "of the output; with float32 no step rounds"},
    {"format", "EXTENSION", SHOAL_OPTION_TEXT, AT(format),
     "of a folder's outputs: png, tif, jpg, npy, csv or h5"},
    {"quality", "Q", SHOAL_OPTION_COUNT, AT(quality), "of a JPEG, from 1 to 100 (default 95)"},
    {"tiff-tile", "SIDE", SHOAL_OPTION_COUNT, AT(tiff_tile),
     "write a TIFF in tiles, such as 256, rather than strips"},
    {"compress", NULL, SHOAL_OPTION_FLAG, AT(compresses), "deflate a TIFF"},
    {"tile", "ROWS", SHOAL_OPTION_COUNT, AT(tile_rows),
     "of the output, that a rank takes at a time; results do not change"},
    {0}};

static void summarise_image(const shoal_pipeline *p, bool is_complete, json_object *summary)
{
    const shoal_image_plan *plan = &p->plan;
    const shoal_picture *shape = &plan->stages[plan->last].shape;
    shoal_summary_count(summary, "width", (uint64_t)shape->width);
    shoal_summary_count(summary, "height", (uint64_t)shape->height);
    shoal_summary_count(summary, "channels", (uint64_t)shape->channels);
    shoal_summary_text(summary, "type", shoal_type(shoal_image_value_type(shape->type))->name);
    shoal_summary_count(summary, "passes", plan->passes);
    shoal_summary_count(summary, "tile_rows", p->round.tile_rows);
    if (!plan->sums || !is_complete) return;
    const int channels = plan->stages[plan->sums].shape.channels;
    double sum = 0;
    for (int channel = 0; channel < channels; channel++) sum += shoal_image_mean(p, (size_t)channel);
    shoal_summary_precise(summary, "mean", sum / channels);
}

static void summarise(const shoal_call *call, const shoal_image_work *work, const shoal_job *job,
                      shoal_run_outcome outcome)
{
    const shoal_roster *roster = work->roster;
    const shoal_image_steps *steps = roster->steps;
    const bool is_complete = outcome.step == job->steps;
    uint64_t corners[] = {work->corners_kept, work->corners_found}, separable = 0;
    shoal_team_sum_each(call->team, corners, SHOAL_LEN(corners));
    outcome.compute_seconds = work->compute_seconds;
    shoal_team_max(call->team, &outcome.compute_seconds, 1);
    json_object *summary = json_object_new_object();
    shoal_summary_text(summary, "output", call->common.run.output);
    shoal_summary_count(summary, "images", roster->inputs.count);
    if (!roster->is_folder && work->pipeline) summarise_image(work->pipeline, is_complete, summary);
    for (size_t i = 0; i < steps->count; i++)
        separable += steps->steps[i].file && steps->steps[i].filter.is_separable;
    if (shoal_image_steps_find(steps, SHOAL_STEP_CONVOLVE))
        shoal_summary_count(summary, "separable_filters", separable);
    if (shoal_image_steps_find(steps, SHOAL_STEP_FAST) && is_complete) {
        shoal_summary_count(summary, "corners", corners[0]);
        shoal_summary_count(summary, "corners_before_cap", corners[1]);
    }
    shoal_summary_run(summary, job, &outcome);
    shoal_summary_finish(call, summary);
}

static void warn_of_clipping(const shoal_call *call, const shoal_roster *roster)
{
    bool may_clip = false;
    for (size_t i = 0; i < roster->inputs.count; i++) may_clip |= roster->entries[i].may_clip;
    if (may_clip && !roster->steps->type && call->team->rank == 0)
        fputs("shoal: warning: the filter may give values below black or above white, which this format "
              "clips; .tif and .npy keep them\n",
              stderr);
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    const shoal_image_settings *given = call->settings;
    const shoal_team *team = call->team;
    shoal_run_options run_options = call->common.run;
    const shoal_image_places places = {call->operands[0], run_options.output, given->format,
                                       run_options.force};
    shoal_image_steps steps = {0};
    shoal_roster roster = {0};
    shoal_device_wish wish;
    shoal_device *device = NULL;
    shoal_image_work work = {0};
    shoal_job job;
    shoal_run_outcome outcome;

    shoal_status status = shoal_image_options_resolve(call, &steps, err);
    if (!status)
        status = shoal_command_wish(call, shoal_image_steps_find(&steps, SHOAL_STEP_MEAN), &wish, err);
    if (!(status = shoal_team_agree(team, status, err)))
        status = shoal_roster_make(team, &steps, places, &roster, err);
    run_options.output = roster.work.text;
    if (!status) status = shoal_device_open(team, &wish, &device, err);
    if (!status)
        status = shoal_image_work_open(device, &roster, given->tile_rows, &run_options, &work, &job, err);
    if (status) goto done;
    warn_of_clipping(call, &roster);
    status = shoal_run(&job, &run_options, &outcome, err);
    if (status == SHOAL_OK || status == SHOAL_STOPPED) summarise(call, &work, &job, outcome);
done:
    shoal_image_work_close(&work);
    shoal_device_close(&device);
    shoal_roster_free(&roster);
    shoal_image_steps_free(&steps);
    return status;
}

const shoal_command shoal_image_command = {
    .name = "image",
    .usage = "IN STEP... -o OUT",
    .summary =
        "Filter and measure an image of any size, or a folder of them, tile by tile.\n"
        "IN and OUT are .tif, .png, .jpg, .npy or FILE.h5:/dataset. OUT.csv gets the last step's table, and\n"
        "OUT.h5 gets everything, for shoal plot. The steps run in the order given:\n"
        "  convolve=FILE    with a filter in .npy or CSV; a bank of filters gives a layer each\n"
        "  gaussian=SIGMA   blur, in pixels\n"
        "  downsample=F     the means of squares of F by F pixels\n"
        "  grey             the brightness of colours\n"
        "  equalize         spread the values evenly from black to white\n"
        "  histogram=BINS   a table of counts and cumulative counts\n"
        "  mean             a table of each channel's mean\n"
        "  fast=THRESHOLD   a table of FAST corners, row by row",
    .example = "shoal image mosaic.tif gaussian=2 downsample=2 equalize fast=20 -o corners.csv",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_USES_DEVICE | SHOAL_RUNS_LONG | SHOAL_TAKES_MORE_FILES,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
