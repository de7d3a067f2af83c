#include "image/tally.h"

#include "io/image_file.h"

#include <math.h>
#include <stdlib.h>

shoal_census shoal_tally_census(const shoal_image_plan *plan, const shoal_tally *tallies, size_t counts)
{
    const shoal_stage *stage = &plan->stages[counts];
    shoal_census census = {tallies[counts].total.items, stage->bins, plan->steps->low, plan->steps->high};
    if (stage->shape.type != SHOAL_SAMPLE_FLOAT) {
        census.low = 0;
        census.high = (double)stage->bins;
    } else if (stage->helper) {
        const shoal_interval *extremes = tallies[stage->helper].total.items;
        const bool has_values = extremes && extremes->low <= extremes->high;
        census.low = has_values ? extremes->low : 0;
        census.high = has_values ? extremes->high : 0;
    }
    return census;
}

static uint64_t count_channels(const shoal_tally *tally)
{
    return (uint64_t)tally->stage->shape.channels;
}

/* A total of fixed size starts as zeros, unless a checkpoint has given it. */
static shoal_status allocate_total(shoal_tally *tally, uint64_t bytes, shoal_error *err)
{
    if (tally->total.count == bytes) return SHOAL_OK;
    shoal_vector_free(&tally->total);
    if (!(tally->total.items = calloc(1, bytes))) return SHOAL_NO_MEMORY(err, "a table");
    tally->total.count = tally->total.capacity = bytes;
    return SHOAL_OK;
}

static shoal_status start_extremes(shoal_tally *tally, uint64_t rows, shoal_error *err)
{
    const shoal_picture *shape = &tally->stage->shape;
    const shoal_axis_view view = {1, rows * (uint64_t)shape->width * count_channels(tally), 1};
    if (!tally->total.count)
        shoal_vector_append(&tally->total, &(shoal_interval){INFINITY, -INFINITY}, sizeof(shoal_interval), 1);
    const shoal_status status =
        shoal_reducer_create(tally->device, (shoal_reduction_wish){SHOAL_EXTREMES, SHOAL_FLOAT32, view, view},
                             &tally->reducer, err);
    return status || !tally->total.out_of_memory ? status : SHOAL_NO_MEMORY(err, "a table");
}

static shoal_status start_counts(shoal_tally *tally, shoal_census census, shoal_error *err)
{
    const uint64_t channels = count_channels(tally);
    shoal_interval ranges[SHOAL_IMAGE_MOST_CHANNELS];
    for (uint64_t channel = 0; channel < channels; channel++)
        ranges[channel] = (shoal_interval){census.low, census.high};
    const shoal_binning binning = {shoal_image_value_type(tally->stage->shape.type), channels, census.bins,
                                   ranges};
    const shoal_status status = shoal_histogram_create(tally->device, binning, &tally->histogram, err);
    return status ? status : allocate_total(tally, channels * census.bins * sizeof(uint64_t), err);
}

static shoal_status start_sums(shoal_tally *tally, uint64_t rows, shoal_error *err)
{
    const shoal_picture *shape = &tally->stage->shape;
    const uint64_t width = (uint64_t)shape->width, channels = count_channels(tally);
    const shoal_reduction_wish wish = {SHOAL_SUM,
                                       shoal_image_value_type(shape->type),
                                       {(uint64_t)shape->height, width, channels},
                                       {rows, width, channels}};
    shoal_status status = shoal_reducer_create(tally->device, wish, &tally->reducer, err);
    if (!status)
        status = shoal_buffer_create_mirrored(tally->device, rows * channels * sizeof(double), &tally->handed,
                                              err);
    return status ? status : allocate_total(tally, channels * sizeof(double), err);
}

shoal_status shoal_tally_start(shoal_device *device, const shoal_image_plan *plan, shoal_tally *tallies,
                               size_t leaf, uint64_t tile_rows, shoal_error *err)
{
    shoal_tally *tally = &tallies[leaf];
    const shoal_stage *stage = tally->stage = &plan->stages[leaf];
    const uint64_t rows = shoal_stage_most_rows(stage, tile_rows);
    shoal_corner_rule rule = plan->steps->rule;
    shoal_status status;
    tally->device = device;
    switch (stage->kind) {
    case SHOAL_STAGE_EXTREMES: status = start_extremes(tally, rows, err); break;
    case SHOAL_STAGE_COUNTS:
        status = start_counts(tally, shoal_tally_census(plan, tallies, leaf), err);
        break;
    case SHOAL_STAGE_SUMS: status = start_sums(tally, rows, err); break;
    case SHOAL_STAGE_CORNERS:
        rule.threshold = (float)shoal_image_steps_find(plan->steps, SHOAL_STEP_FAST)->number;
        status = shoal_corner_finder_open(device, &stage->shape, rows, rule, &tally->finder, err);
        break;
    default:
        status = shoal_buffer_create_mirrored(device, rows * shoal_picture_row_bytes(&stage->shape),
                                              &tally->handed, err);
    }
    return shoal_team_agree(shoal_device_team(device), status, err);
}

static shoal_status hand_over(shoal_tally *tally, const shoal_buffer *from, uint64_t offset, uint64_t bytes,
                              shoal_error *err)
{
    tally->fresh = shoal_buffer_mirror(tally->handed);
    tally->fresh_bytes = bytes;
    return shoal_buffer_read(from, offset, bytes, shoal_buffer_mirror(tally->handed), err);
}

static shoal_status add_extremes(shoal_tally *tally, const shoal_buffer *values, shoal_range samples,
                                 shoal_error *err)
{
    const bool continues = tally->has_reduced;
    tally->has_reduced = true;
    return shoal_reducer_add(&tally->reducer,
                             &(shoal_reduction_part){{1, samples.count, 1}, values, samples.first}, continues,
                             err);
}

static shoal_status add_sums(shoal_tally *tally, shoal_band from, shoal_range rows, shoal_error *err)
{
    const uint64_t channels = count_channels(tally);
    const shoal_reduction_part part = {{rows.count, (uint64_t)from.shape->width, channels},
                                       from.samples,
                                       shoal_band_samples(from, rows).first};
    const shoal_status status = shoal_reducer_add(&tally->reducer, &part, false, err);
    return status ? status
                  : hand_over(tally, tally->reducer.totals, 0, rows.count * channels * sizeof(double), err);
}

static shoal_status add_corners(shoal_tally *tally, shoal_band from, shoal_range rows, shoal_error *err)
{
    const shoal_corner *corners = NULL;
    uint64_t count = 0;
    const shoal_status status = shoal_corner_finder_run(&tally->finder, from, rows, &corners, &count, err);
    tally->fresh = corners;
    tally->fresh_bytes = count * sizeof *corners;
    return status;
}

shoal_status shoal_tally_add(shoal_tally *tally, shoal_band from, shoal_range rows, shoal_error *err)
{
    const shoal_range samples = shoal_band_samples(from, rows);
    switch (tally->stage->kind) {
    case SHOAL_STAGE_EXTREMES: return add_extremes(tally, from.samples, samples, err);
    case SHOAL_STAGE_COUNTS: return shoal_histogram_add(&tally->histogram, from.samples, samples, err);
    case SHOAL_STAGE_SUMS: return add_sums(tally, from, rows, err);
    case SHOAL_STAGE_CORNERS: return add_corners(tally, from, rows, err);
    default:
        return hand_over(tally, from.samples, samples.first * sizeof(float), samples.count * sizeof(float),
                         err);
    }
}

/* Row after row, which no tile size or number of ranks changes. */
static shoal_status add_rows(void *context, const void *sums, uint64_t rows, shoal_error *err)
{
    const shoal_tally *tally = context;
    (void)err;
    for (uint64_t i = 0; i < rows * count_channels(tally); i++)
        ((double *)tally->total.items)[i % count_channels(tally)] += ((const double *)sums)[i];
    return SHOAL_OK;
}

shoal_status shoal_tally_collect(shoal_tally *tally, shoal_taker for_corners, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(tally->device);
    const uint64_t bytes = tally->fresh_bytes, row = count_channels(tally) * sizeof(double);
    tally->fresh_bytes = 0;
    switch (tally->stage->kind) {
    case SHOAL_STAGE_SUMS:
        return shoal_team_funnel(team, row, tally->fresh, bytes / row, (shoal_taker){add_rows, tally}, err);
    case SHOAL_STAGE_CORNERS:
        return shoal_team_funnel(team, sizeof(shoal_corner), tally->fresh, bytes / sizeof(shoal_corner),
                                 for_corners, err);
    case SHOAL_STAGE_PREVIEW: return shoal_team_collect(team, tally->fresh, bytes, &tally->total, err);
    default: return SHOAL_OK;
    }
}

static shoal_status settle_extremes(shoal_tally *tally, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(tally->device);
    shoal_interval *total = tally->total.items, own = *total;
    const shoal_status status = shoal_team_agree(
        team, tally->has_reduced ? shoal_extremes_read(&tally->reducer, 1, &own, err) : SHOAL_OK, err);
    double largest[] = {-fmin(own.low, total->low), fmax(own.high, total->high)};
    shoal_team_max(team, largest, 2);
    *total =
        (shoal_interval){0 - largest[0], 0 + largest[1]}; /* never -0, which only some tilings would give */
    return status;
}

static shoal_status settle_counts(shoal_tally *tally, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(tally->device);
    const size_t count = tally->total.count / sizeof(uint64_t);
    uint64_t *counts = malloc(tally->total.count);
    const shoal_status status = shoal_team_agree(team,
                                                 counts ? shoal_histogram_read(&tally->histogram, counts, err)
                                                        : SHOAL_NO_MEMORY(err, "a histogram"),
                                                 err);
    if (!status) shoal_team_sum_each(team, counts, count);
    for (size_t i = 0; !status && i < count; i++) ((uint64_t *)tally->total.items)[i] += counts[i];
    free(counts);
    return status;
}

static void release(shoal_tally *tally)
{
    shoal_reducer_free(&tally->reducer);
    shoal_histogram_free(&tally->histogram);
    shoal_corner_finder_close(&tally->finder);
    shoal_buffer_free(&tally->handed);
    *tally = (shoal_tally){tally->total};
}

shoal_status shoal_tally_settle(shoal_tally *tally, shoal_error *err)
{
    const shoal_stage_kind kind = tally->stage ? tally->stage->kind : SHOAL_STAGE_SOURCE;
    const shoal_status status = kind == SHOAL_STAGE_EXTREMES ? settle_extremes(tally, err)
                                : kind == SHOAL_STAGE_COUNTS ? settle_counts(tally, err)
                                                             : SHOAL_OK;
    release(tally);
    return status;
}

void shoal_tally_free(shoal_tally *tally)
{
    release(tally);
    shoal_vector_free(&tally->total);
}
