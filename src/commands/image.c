#include "commands/summary.h"
#include "core/quantity.h"
#include "image/job.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *border, *range, *type, *format;
    bool expands, keeps_all, compresses;
    uint64_t arc, edge, most_corners, quality, tiff_tile, tile_rows;
    double corner_ratio;
} settings;

static const settings defaults = {.arc = SHOAL_NOT_GIVEN,
                                  .edge = SHOAL_NOT_GIVEN,
                                  .most_corners = SHOAL_NOT_GIVEN,
                                  .quality = SHOAL_NOT_GIVEN};

#define AT(member) offsetof(settings, member)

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

static uint64_t or_else(uint64_t given, uint64_t usual)
{
    return given == SHOAL_NOT_GIVEN ? usual : given;
}

/* An option that would have no effect is more likely a mistake than not. */
static shoal_status refuse_idle_options(const settings *given, const shoal_image_steps *steps,
                                        const char *output, shoal_error *err)
{
    const bool convolves = shoal_image_steps_find(steps, SHOAL_STEP_CONVOLVE),
               blurs = shoal_image_steps_find(steps, SHOAL_STEP_GAUSSIAN);
    const bool tunes_corners = given->keeps_all || given->corner_ratio > 0 ||
                               (given->arc & given->edge & given->most_corners) != SHOAL_NOT_GIVEN;
    const shoal_picture_format format = shoal_picture_format_of(output);
    const char *problem = given->expands && !convolves ? "--expand needs the step convolve"
                          : given->border && !blurs && (!convolves || given->expands)
                              ? "--border needs the step gaussian, or convolve without --expand"
                          : given->range && !shoal_image_steps_find(steps, SHOAL_STEP_HISTOGRAM)
                              ? "--range needs the step histogram"
                          : tunes_corners && !shoal_image_steps_find(steps, SHOAL_STEP_FAST)
                              ? "--arc, --no-suppression, --edge and the caps on corners need the step fast"
                          : given->quality != SHOAL_NOT_GIVEN && format != SHOAL_JPEG
                              ? "--quality needs a .jpg output, or --format jpg"
                          : (given->tiff_tile || given->compresses) && format != SHOAL_TIFF_FILE
                              ? "--tiff-tile and --compress need a .tif output, or --format tif"
                              : NULL;
    return problem ? SHOAL_FAIL(err, SHOAL_EINPUT, "%s", problem) : SHOAL_OK;
}

static shoal_status check_between(const char *option, uint64_t value, uint64_t least, uint64_t most,
                                  shoal_error *err)
{
    if (value >= least && value <= most) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s takes %" PRIu64 " to %" PRIu64 ", not %" PRIu64, option, least,
                      most, value);
}

static shoal_status take_numbers(const settings *given, shoal_image_steps *steps, shoal_error *err)
{
    const uint64_t arc = or_else(given->arc, 9), edge = or_else(given->edge, 3),
                   quality = or_else(given->quality, 95);
    shoal_status status = check_between("arc", arc, 9, 16, err);
    if (!status) status = check_between("edge", edge, 3, SHOAL_IMAGE_MOST_ROWS, err);
    if (!status) status = check_between("quality", quality, 1, 100, err);
    if (status) return status;
    if (given->tiff_tile % 16 || given->tiff_tile > 4096)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--tiff-tile takes a multiple of 16 up to 4096, not %" PRIu64,
                          given->tiff_tile);
    if (given->corner_ratio > 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--corner-ratio takes at most 1, not %g", given->corner_ratio);
    const int suppresses = !given->keeps_all;
    /* Suppression takes ArrayFire's margins, so that both give the same corners. */
    steps->rule = (shoal_corner_rule){
        0, (int)arc, suppresses, (int)edge, (int)edge + 2 * suppresses, (int)edge + suppresses};
    steps->most_corners = given->most_corners;
    steps->corner_ratio = given->corner_ratio > 0                  ? given->corner_ratio
                          : given->most_corners == SHOAL_NOT_GIVEN ? 0.05
                                                                   : 1;
    steps->style = (shoal_picture_style){.quality = (int)quality, given->tiff_tile, given->compresses};
    return SHOAL_OK;
}

static shoal_status take_words(const settings *given, shoal_image_steps *steps, shoal_error *err)
{
    static const char *const borders[] = {"zero", "reflect", "nearest"};
    steps->expands = given->expands;
    for (size_t i = 0; given->border && i < SHOAL_LEN(borders) && !steps->has_border; i++) {
        steps->has_border = strcasecmp(given->border, borders[i]) == 0;
        steps->border = (shoal_border)i;
    }
    if (given->border && !steps->has_border)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--border takes zero, reflect or nearest, not '%s'",
                          given->border);
    for (shoal_sample_type type = SHOAL_SAMPLE_UINT8; given->type && type <= SHOAL_SAMPLE_FLOAT; type *= 2)
        if (strcasecmp(given->type, shoal_type(shoal_image_value_type(type))->name) == 0) steps->type = type;
    if (given->type && !steps->type)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--type takes uint8, uint16 or float32, not '%s'", given->type);
    const char *range = given->range;
    steps->has_range = range && shoal_take_real(&range, &steps->low) && *range == ',' &&
                       shoal_parse_real(range + 1, &steps->high) && steps->high - steps->low <= FLT_MAX &&
                       fmax(fabs(steps->low), fabs(steps->high)) <= FLT_MAX &&
                       (float)steps->low < (float)steps->high;
    if (!given->range || steps->has_range) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "--range takes LO,HI, with LO below HI as float32, not '%s'",
                      given->range);
}

static shoal_status take_steps(const shoal_call *call, shoal_image_steps *steps, shoal_error *err)
{
    const settings *given = call->settings;
    shoal_status status = take_numbers(given, steps, err);
    if (!status) status = take_words(given, steps, err);
    for (size_t i = 1; !status && i < call->operand_count; i++)
        status = shoal_image_steps_add(steps, call->operands[i], err);
    const shoal_path output = given->format ? shoal_path_format(".%s", given->format)
                                            : shoal_path_format("%s", call->common.run.output);
    return status ? status : refuse_idle_options(given, steps, output.text, err);
}

/* Outputs are renamed into a folder, so where it is a mount point or its parent is closed to us, they are
 * made inside it. */
static shoal_path place_work(const shoal_roster *roster)
{
    const shoal_path parent = shoal_path_parent(roster->output.text);
    struct stat own, above;
    const bool stands_apart = roster->is_folder && stat(roster->output.text, &own) == 0 &&
                              stat(parent.text, &above) == 0 &&
                              (own.st_dev != above.st_dev || access(parent.text, W_OK) != 0);
    return stands_apart ? shoal_path_join(roster->output.text, "images") : roster->output;
}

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
    if (!roster->is_folder) summarise_image(work->pipeline, is_complete, summary);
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
    const settings *given = call->settings;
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

    shoal_status status = take_steps(call, &steps, err);
    if (!status)
        status = shoal_command_wish(call, shoal_image_steps_find(&steps, SHOAL_STEP_MEAN), &wish, err);
    if (!(status = shoal_team_agree(team, status, err)))
        status = shoal_roster_make(team, &steps, places, &roster, err);
    shoal_path work_place = place_work(&roster);
    shoal_team_broadcast(team, &work_place, sizeof work_place);
    run_options.output = work_place.text;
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
