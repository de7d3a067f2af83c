#include "image/spectra.h"

#include "kernel_sources.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LANES = 16, DOUBLES_A_LINE = 8 };

bool shoal_spectra_suit(const shoal_device *device, const shoal_stage *stage)
{
    /* What they cost, in weights of a direct sum. A GPU does direct sums in less time than it reads files. */
    enum { FOR_TRANSFORMS = 500, FOR_A_ROW = 8 };
    const shoal_device_traits *traits = shoal_device_get_traits(device);
    const shoal_filter *filter = &stage->filter;
    return !traits->is_gpu && traits->has_doubles && !filter->is_separable &&
           filter->rows * filter->columns > FOR_TRANSFORMS + FOR_A_ROW * filter->rows;
}

/* An odd number of cache lines spreads the frequencies over the cache's sets. */
static int pitch_for(uint64_t rows)
{
    return (int)(shoal_divide_up(rows + MOST_LANES, DOUBLES_A_LINE) | 1) * DOUBLES_A_LINE;
}

static uint64_t count_doubles(shoal_spectra_plan plan, int pitch)
{
    return ((uint64_t)plan.length + 1) * 2 * (uint64_t)pitch;
}

static shoal_spectra lay_out(const shoal_device *device, const shoal_stage *stage, uint64_t tile_rows)
{
    enum { LEAST_LENGTH = 128, LEAST_DEPTH = 256, SHARE_OF_BUDGET = 8 };
    const uint64_t height = stage->filter.rows, width = stage->filter.columns;
    const uint64_t depth =
        shoal_min(shoal_stage_most_rows(stage, tile_rows), shoal_max(LEAST_DEPTH, 2 * height));
    uint64_t length = LEAST_LENGTH;
    while (2 * length < 5 * width) length *= 2;
    const shoal_spectra_plan plan = {
        (int)length, (int)(length - width + 1), (int)height,
        (int)depth,  pitch_for(depth + height), (int)shoal_divide_up(height, MOST_LANES) * MOST_LANES};
    const uint64_t fitting = shoal_device_get_binding(device)->memory_budget / SHARE_OF_BUDGET /
                             (count_doubles(plan, plan.pitch) * sizeof(double));
    return (shoal_spectra){stage, plan,
                           shoal_max(1, shoal_min(shoal_device_get_traits(device)->compute_units, fitting))};
}

static uint64_t count_filter_bytes(const shoal_spectra *s)
{
    return s->stage->filter.layers * count_doubles(s->plan, s->plan.filter_pitch) * sizeof(double);
}

static uint64_t count_scratch_bytes(const shoal_spectra *s)
{
    return s->items * count_doubles(s->plan, s->plan.pitch) * sizeof(double);
}

static uint64_t count_estimate_bytes(const shoal_stage *stage, uint64_t tile_rows)
{
    const uint64_t row =
        (uint64_t)stage->shape.width * (uint64_t)stage->shape.channels / stage->filter.layers;
    return (shoal_stage_most_rows(stage, tile_rows) * row + MOST_LANES) * sizeof(float);
}

uint64_t shoal_spectra_bytes(const shoal_device *device, const shoal_stage *stage, uint64_t tile_rows)
{
    const shoal_spectra s = lay_out(device, stage, tile_rows);
    return (uint64_t)s.plan.length * sizeof(double) + count_filter_bytes(&s) + count_scratch_bytes(&s) +
           count_estimate_bytes(stage, tile_rows);
}

/* The weights, divided by the transforms' gain, and after them the sum of each row's sizes. */
static void spread_filter(const shoal_filter *filter, shoal_spectra_plan plan, double *to)
{
    const uint64_t step = 2 * (uint64_t)plan.filter_pitch;
    const float *weight = filter->weights;
    for (uint64_t layer = 0; layer < filter->layers; layer++, to += count_doubles(plan, plan.filter_pitch))
        for (uint64_t x = 0; x < filter->columns; x++)
            for (uint64_t y = 0; y < filter->rows; y++, weight++) {
                to[x * step + y] = (double)*weight / plan.length;
                to[(uint64_t)plan.length * step + y] += fabsf(*weight);
            }
}

static shoal_status upload_constants(shoal_device *device, shoal_spectra *s, shoal_error *err)
{
    const size_t length = (size_t)s->plan.length;
    double *roots = calloc(length, sizeof *roots), *filters = calloc(count_filter_bytes(s), 1);
    shoal_status status = roots && filters ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a filter's spectra");
    for (size_t i = 0; !status && i < length; i += 2)
        sincos(M_PI * (double)i / (double)length, &roots[i + 1], &roots[i]);
    if (!status) spread_filter(&s->stage->filter, s->plan, filters);
    if (!status) status = shoal_buffer_create(device, length * sizeof *roots, roots, &s->roots, err);
    if (!status) status = shoal_buffer_create(device, count_filter_bytes(s), filters, &s->filters, err);
    free(roots);
    free(filters);
    return status;
}

shoal_status shoal_spectra_open(shoal_device *device, const shoal_stage *stage, const shoal_picture *from,
                                uint64_t tile_rows, shoal_spectra *s, shoal_error *err)
{
    *s = lay_out(device, stage, tile_rows);
    shoal_status status =
        shoal_image_build(device, &shoal_source_image_spectra, from, SHOAL_SAMPLE_FLOAT,
                          (shoal_block_size){0}, &s->program, err, "-DBORDER=%d", (int)stage->border);
    if (!status) status = upload_constants(device, s, err);
    if (!status)
        status = SHOAL_BUFFERS_CREATE(device, err, {&s->scratch, count_scratch_bytes(s)},
                                      {&s->estimates, count_estimate_bytes(stage, tile_rows)});
    if (status) return status;
    return SHOAL_LAUNCH_GROUPS(
        s->program, "transform_filter",
        stage->filter.layers * (uint64_t)s->plan.filter_pitch / shoal_image_lanes(device), 1, err,
        SHOAL_BUFFER(s->filters), SHOAL_STRUCT(s->plan), SHOAL_BUFFER(s->roots));
}

void shoal_spectra_close(shoal_spectra *s)
{
    SHOAL_BUFFERS_FREE(&s->roots, &s->filters, &s->scratch, &s->estimates);
}

shoal_status shoal_spectra_estimate(const shoal_spectra *s, shoal_band from, shoal_band to, int layer,
                                    shoal_error *err)
{
    const shoal_window in = shoal_band_window(from), out = shoal_band_window(to);
    const int reach[] = {(int)s->stage->left, (int)s->stage->above};
    return SHOAL_LAUNCH_GROUPS(s->program, "estimate", s->items, 1, err, SHOAL_BUFFER(from.samples),
                               SHOAL_STRUCT(in), SHOAL_BUFFER(s->estimates), SHOAL_STRUCT(out),
                               SHOAL_STRUCT(s->plan), SHOAL_BUFFER(s->roots), SHOAL_BUFFER(s->filters),
                               SHOAL_BUFFER(s->scratch), SHOAL_STRUCT(reach), SHOAL_STRUCT(layer));
}
