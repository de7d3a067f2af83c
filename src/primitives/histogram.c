#include "primitives/histogram.h"

#include "kernel_sources.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* In words: 32 copies of 256 bins, one in each bank of a GPU's local memory; or on a CPU's stack. */
enum { GPU_ROOM = 8448, CPU_ROOM = 1 << 18, RULE_ROWS = 4 };

shoal_status shoal_extremes_read(const shoal_reducer *reducer, uint64_t channels, shoal_interval *ranges,
                                 shoal_error *err)
{
    double *totals = calloc(2 * channels, sizeof *totals);
    const shoal_status status =
        totals ? shoal_buffer_read(reducer->totals, 0, 2 * channels * sizeof *totals, totals, err)
               : SHOAL_NO_MEMORY(err, "the extremes");
    for (uint64_t i = 0; !status && i < channels; i++)
        ranges[i] = (shoal_interval){0 - totals[i], 0 + totals[channels + i]};
    free(totals);
    return status;
}

static bool needs_doubles(shoal_binning binning)
{
    const bool fits_float = binning.type == SHOAL_FLOAT32 || shoal_type(binning.type)->bytes < sizeof(float);
    for (const shoal_interval *range = binning.ranges; range < binning.ranges + binning.channels; range++) {
        const double largest = fmax(fabs(range->low), fabs(range->high));
        const double width = (range->high - range->low) / (double)binning.bins;
        if (largest > FLT_MAX || (!fits_float && width < 256 * FLT_EPSILON * fmax(largest, FLT_MIN)))
            return true;
    }
    return false;
}

/* Whether each value of an unsigned type has a bin of its own number. */
static bool counts_levels(shoal_binning binning)
{
    const uint64_t levels = binning.type == SHOAL_UINT8 ? 256 : binning.type == SHOAL_UINT16 ? 65536 : 0;
    for (uint64_t i = 0; i < binning.channels; i++)
        if (binning.ranges[i].low != 0 || binning.ranges[i].high != (double)levels) return false;
    return binning.bins == levels;
}

static uint64_t count_slots(shoal_binning binning)
{
    return binning.channels * (binning.bins + 1);
}

static shoal_status create_rule(shoal_device *device, shoal_binning binning, bool is_wide, shoal_buffer **out,
                                shoal_error *err)
{
    const uint64_t length = binning.channels + shoal_pack_for(device, binning.type);
    void *table = calloc(RULE_ROWS * length, sizeof(double));
    if (!table) return SHOAL_NO_MEMORY(err, "a histogram");
    for (uint64_t i = 0; binning.channels > 0 && i < RULE_ROWS * length; i++) {
        const shoal_interval range = binning.ranges[i % length % binning.channels];
        const double low = is_wide ? range.low : (float)range.low,
                     high = is_wide ? range.high : (float)range.high;
        const double scale = high - low > (is_wide ? DBL_MAX : FLT_MAX) ? 0.5 : 1;
        const double rows[RULE_ROWS] = {low, high, scale, high > low ? high * scale - low * scale : 1};
        if (is_wide)
            ((double *)table)[i] = rows[i / length];
        else
            ((float *)table)[i] = (float)rows[i / length];
    }
    const shoal_status status =
        shoal_buffer_create(device, RULE_ROWS * length * sizeof(double), table, out, err);
    free(table);
    return status;
}

shoal_status shoal_histogram_create(shoal_device *device, shoal_binning binning, shoal_histogram *histogram,
                                    shoal_error *err)
{
    const shoal_device_traits *traits = shoal_device_get_traits(device);
    const uint64_t slots = count_slots(binning), room = traits->is_gpu ? GPU_ROOM : CPU_ROOM;
    const bool is_wide = needs_doubles(binning);
    *histogram = (shoal_histogram){binning, traits->is_gpu ? 256 : 1, shoal_pack_for(device, binning.type),
                                   UINT64_C(4) * traits->compute_units, traits->is_gpu ? 32 : 4};
    while (histogram->copies > 1 && histogram->copies * slots > GPU_ROOM) histogram->copies /= 2;
    shoal_status status = shoal_build_for(
        device, &shoal_source_primitives_histogram, binning.type, &histogram->program, err,
        "-cl-fp32-correctly-rounded-divide-sqrt -DREAL=%s -DPACK=%u -DGROUP=%zu -DCHANNELS=%u -DROOM=%u %s",
        is_wide ? "double" : "float", shoal_pack_for(device, binning.type), histogram->group,
        (unsigned)binning.channels, slots <= room ? (unsigned)room : 0,
        !traits->is_gpu && counts_levels(binning) ? "-DBY_LEVEL" : "");
    if (status) return status;
    status = create_rule(device, binning, is_wide, &histogram->rule, err);
    if (!status)
        status = shoal_buffer_create(device, slots * sizeof(uint64_t), NULL, &histogram->counts, err);
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_histogram_free(shoal_histogram *histogram)
{
    SHOAL_BUFFERS_FREE(&histogram->rule, &histogram->counts);
}

shoal_status shoal_histogram_add(shoal_histogram *histogram, const shoal_buffer *values, shoal_range range,
                                 shoal_error *err)
{
    /* A group's work must repay its clearing of the tallies, and must not overflow them. */
    const uint64_t slots = count_slots(histogram->binning);
    const uint64_t worthwhile =
        shoal_divide_up(range.count, 4 * (slots > CPU_ROOM ? 4096 : shoal_max(4096, slots)));
    const uint64_t groups =
        shoal_max(shoal_min(histogram->groups, worthwhile), shoal_divide_up(range.count, INT32_MAX));
    return SHOAL_LAUNCH_GROUPS(
        histogram->program, "count", groups * histogram->group, histogram->group, err, SHOAL_BUFFER(values),
        SHOAL_VALUE(uint64_t, range.first), SHOAL_VALUE(uint64_t, range.first + range.count),
        SHOAL_BUFFER(histogram->rule), SHOAL_VALUE(uint32_t, (uint32_t)histogram->binning.bins),
        SHOAL_VALUE(uint32_t, (uint32_t)histogram->copies), SHOAL_BUFFER(histogram->counts));
}

shoal_status shoal_histogram_add_lines(const shoal_histogram *histogram, const shoal_buffer *values,
                                       shoal_axis_view view, shoal_buffer *counts, shoal_error *err)
{
    return SHOAL_LAUNCH(histogram->program, "count_lines",
                        shoal_divide_up(view.outer * view.along * view.inner, histogram->pack), err,
                        SHOAL_BUFFER(values), SHOAL_STRUCT(view), SHOAL_BUFFER(histogram->rule),
                        SHOAL_VALUE(uint32_t, (uint32_t)histogram->binning.bins), SHOAL_BUFFER(counts));
}

shoal_status shoal_histogram_read(const shoal_histogram *histogram, uint64_t *counts, shoal_error *err)
{
    const uint64_t bins = histogram->binning.bins;
    shoal_status status = SHOAL_OK;
    for (uint64_t channel = 0; !status && channel < histogram->binning.channels; channel++)
        status = shoal_buffer_read(histogram->counts, channel * (bins + 1) * sizeof *counts,
                                   bins * sizeof *counts, counts + channel * bins, err);
    return status;
}
