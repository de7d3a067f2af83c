#include "image/transform.h"

#include "kernel_sources.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The size of the fewest equal parts of at most so many. */
static unsigned divide_evenly(unsigned length, unsigned most)
{
    return (unsigned)shoal_divide_up(length, shoal_divide_up(length, most));
}

/* The sums that a work-item keeps. A tall filter wants many, as far as a block fits a GPU's 48 KiB. */
static unsigned choose_rows(bool is_gpu, unsigned part_height)
{
    enum { MOST_BLOCK_ROWS = 45 };
    if (!is_gpu) return 8;
    return part_height < 8 ? 16 : (unsigned)shoal_min(30, (MOST_BLOCK_ROWS + 1 - part_height) & ~1U);
}

static shoal_status open_convolution(shoal_device *device, const shoal_picture *from, uint64_t tile_rows,
                                     shoal_transform *t, shoal_error *err)
{
    enum { TALLEST_PART = 17, WIDEST_REACH = 64, SPAN = 256, CPU_DEPTH = 32 };
    const shoal_filter *filter = &t->stage->filter;
    const bool is_gpu = t->lanes == 1;
    const unsigned height = (unsigned)filter->rows, width = (unsigned)filter->columns,
                   channels = (unsigned)from->channels;
    const unsigned part_height = filter->is_separable ? height : divide_evenly(height, TALLEST_PART);
    const unsigned part_width =
        filter->is_separable ? width : divide_evenly(width, 1 + WIDEST_REACH / channels);
    const unsigned rows = choose_rows(is_gpu, part_height), unit = is_gpu ? 8 : t->lanes;
    const unsigned kept = (SPAN - (part_width - 1) * channels) / unit * unit;
    t->block =
        is_gpu ? (shoal_block_size){SPAN, SPAN, kept, rows} : (shoal_block_size){1, SPAN, kept, CPU_DEPTH};
    const bool is_estimated = shoal_spectra_suit(device, t->stage);
    shoal_status status = shoal_image_build(
        device, &shoal_source_image_convolve, from, t->stage->shape.type, t->block, &t->program, err,
        "-DROWS=%u -DLAYERS=%u -DBORDER=%d -DHEIGHT=%u -DWIDTH=%u -DPART_HEIGHT=%u -DPART_WIDTH=%u "
        "-DSEPARABLE=%d -DESTIMATED=%d",
        rows, (unsigned)filter->layers, (int)t->stage->border, height, width, part_height, part_width,
        filter->is_separable, is_estimated);
    if (!status && is_estimated)
        status = shoal_spectra_open(device, t->stage, from, tile_rows, &t->spectra, err);
    return status ? status
                  : shoal_buffer_create(device, shoal_filter_count_weights(filter) * sizeof(float),
                                        filter->weights, &t->constants, err);
}

static shoal_status open_downsampling(shoal_device *device, const shoal_picture *from, shoal_transform *t,
                                      shoal_error *err)
{
    enum { MOST_UNROLLED = 24, LARGEST_UNROLLED_FACTOR = 8 };
    const uint64_t factor = t->stage->factor;
    const bool unrolls = !t->stage->is_aside && factor <= LARGEST_UNROLLED_FACTOR &&
                         factor * (uint64_t)from->channels <= MOST_UNROLLED;
    t->block.depth = t->lanes == 1 && unrolls && factor <= 2 ? 2 : 1;
    return shoal_image_build(
        device, &shoal_source_image_downsample, from, t->stage->shape.type, t->block, &t->program, err,
        "-cl-fp32-correctly-rounded-divide-sqrt -DFACTOR=%u -DROWS=DEPTH -DSUM=%s",
        unrolls ? (unsigned)factor : 0, from->type == SHOAL_SAMPLE_FLOAT ? "float" : "uint");
}

/* For each bin, white times the fraction of all samples but alpha that lie in it or below. */
static shoal_status tabulate(shoal_device *device, const shoal_picture *from, shoal_census census,
                             shoal_transform *t, shoal_error *err)
{
    const uint64_t colours = (uint64_t)from->channels - shoal_image_has_alpha(from);
    const bool rounds = from->type != SHOAL_SAMPLE_FLOAT && t->stage->shape.type != SHOAL_SAMPLE_FLOAT;
    float *table = calloc(census.bins + 1, sizeof *table);
    if (!table) return SHOAL_NO_MEMORY(err, "an equalization");
    uint64_t total = 0, below = 0;
    for (uint64_t i = 0; i < colours * census.bins; i++) total += census.counts[i];
    for (uint64_t bin = 0; bin < census.bins; bin++) {
        for (uint64_t colour = 0; colour < colours; colour++)
            below += census.counts[colour * census.bins + bin];
        const double level = t->stage->scale * (total ? (double)below / (double)total : 1);
        table[bin] = table[bin + 1] = (float)(rounds ? rint(level) : level);
    }
    /* Halves keep the distance between any two floats finite. */
    t->line[0] = (float)(census.low / 2);
    t->line[1] = (float)fmin(2 * (double)census.bins / (census.high - census.low), FLT_MAX);
    t->last_bin = (float)(census.bins - 1);
    const shoal_status status =
        shoal_buffer_create(device, (census.bins + 1) * sizeof *table, table, &t->constants, err);
    free(table);
    return status;
}

shoal_status shoal_transform_open(shoal_device *device, const shoal_stage *stage, const shoal_picture *from,
                                  uint64_t tile_rows, shoal_census census, shoal_transform *transform,
                                  shoal_error *err)
{
    *transform = (shoal_transform){stage, .lanes = shoal_image_lanes(device)};
    shoal_status status;
    if (stage->kind == SHOAL_STAGE_CONVOLVE)
        status = open_convolution(device, from, tile_rows, transform, err);
    else if (stage->kind == SHOAL_STAGE_DOWNSAMPLE)
        status = open_downsampling(device, from, transform, err);
    else
        status =
            shoal_image_build(device, &shoal_source_image_points, from, stage->shape.type, transform->block,
                              &transform->program, err, "-DHAS_ALPHA=%d", shoal_image_has_alpha(from));
    if (!status && stage->kind == SHOAL_STAGE_EQUALIZE)
        status = tabulate(device, from, census, transform, err);
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_transform_close(shoal_transform *transform)
{
    shoal_buffer_free(&transform->constants);
    shoal_spectra_close(&transform->spectra);
}

static shoal_status run_on_points(const shoal_transform *t, shoal_band from, shoal_band to, shoal_error *err)
{
    const int first = (int)shoal_band_samples(from, to.rows).first,
              count = (int)shoal_band_samples(to, to.rows).count;
    const uint64_t items = shoal_divide_up((uint64_t)count, t->lanes);
#define SAMPLES SHOAL_BUFFER(from.samples), SHOAL_STRUCT(first), SHOAL_BUFFER(to.samples), SHOAL_STRUCT(count)
    if (t->stage->kind == SHOAL_STAGE_GREY) return SHOAL_LAUNCH(t->program, "grey", items, err, SAMPLES);
    if (t->stage->kind == SHOAL_STAGE_CONVERT)
        return SHOAL_LAUNCH(t->program, "convert", items, err, SAMPLES,
                            SHOAL_VALUE(float, (float)t->stage->scale));
    return SHOAL_LAUNCH(t->program, "equalize", items, err, SAMPLES, SHOAL_BUFFER(t->constants),
                        SHOAL_STRUCT(t->line), SHOAL_STRUCT(t->last_bin));
#undef SAMPLES
}

shoal_status shoal_transform_run(const shoal_transform *t, shoal_band from, shoal_band to, shoal_error *err)
{
    const shoal_stage *stage = t->stage;
    const shoal_window in = shoal_band_window(from), out = shoal_band_window(to);
    if (stage->kind == SHOAL_STAGE_DOWNSAMPLE)
        return SHOAL_LAUNCH(t->program, "downsample",
                            shoal_divide_up((uint64_t)out.width, t->lanes) *
                                shoal_divide_up(to.rows.count, t->block.depth),
                            err, SHOAL_BUFFER(from.samples), SHOAL_STRUCT(in), SHOAL_BUFFER(to.samples),
                            SHOAL_STRUCT(out), SHOAL_VALUE(int, (int)stage->factor));
    if (stage->kind != SHOAL_STAGE_CONVOLVE) return run_on_points(t, from, to, err);
    const int reach[] = {(int)stage->left, (int)stage->above};
    const uint64_t items = shoal_block_count_items(
        t->block, (uint64_t)out.width * (uint64_t)from.shape->channels, to.rows.count);
    shoal_status status = SHOAL_OK;
    for (int layer = 0; !status && layer < (int)stage->filter.layers; layer++) {
        if (t->spectra.program) status = shoal_spectra_estimate(&t->spectra, from, to, layer, err);
        if (!status)
            status = SHOAL_LAUNCH_GROUPS(
                t->program, "convolve", items, t->block.group, err, SHOAL_BUFFER(from.samples),
                SHOAL_STRUCT(in), SHOAL_BUFFER(to.samples), SHOAL_STRUCT(out), SHOAL_BUFFER(t->constants),
                SHOAL_STRUCT(reach), SHOAL_STRUCT(layer), SHOAL_BUFFER(t->spectra.estimates));
    }
    return status;
}
