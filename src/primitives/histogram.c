#include "primitives/histogram.h"

#include "kernel_sources.h"

#include <float.h>
#include <math.h>

static bool needs_doubles(shoal_binning binning)
{
    const double largest = fmax(fabs(binning.low), fabs(binning.high));
    const double width = (binning.high - binning.low) / (double)binning.bins;
    if (largest > FLT_MAX) return true;
    if (binning.type == SHOAL_FLOAT32 || shoal_type(binning.type)->bytes < sizeof(float)) return false;
    return width < 256 * FLT_EPSILON * fmax(largest, FLT_MIN);
}

static uint64_t count_slots(shoal_binning binning)
{
    return binning.channels * (binning.bins + 1);
}

/* A GPU's local memory has 32 banks, and a copy in each never conflicts. A CPU's tallies are on its stack. */
static uint64_t choose_copies(shoal_packing packing, uint64_t slots)
{
    const uint64_t room = packing.group > 1 ? 8448 : 8192;
    uint64_t copies = packing.group > 1 ? 32 : 4;
    while (copies * slots > room) copies /= 2;
    return copies || packing.group > 1 ? copies : slots <= 1 << 18;
}

shoal_status shoal_histogram_create(shoal_device *device, shoal_binning binning, shoal_histogram *histogram,
                                    shoal_error *err)
{
    *histogram = (shoal_histogram){binning, shoal_packing_for(device, binning.type),
                                   .is_wide = needs_doubles(binning)};
    if (histogram->packing.group > 1) histogram->packing.groups /= 2; /* their tallies must all fit at once */
    const shoal_status status = shoal_packing_build(
        device, &shoal_source_primitives_histogram, binning.type, histogram->packing, &histogram->program,
        err, "-cl-fp32-correctly-rounded-divide-sqrt -DREAL=%s -DBINS=%u -DCHANNELS=%u -DCOPIES=%u",
        histogram->is_wide ? "double" : "float", (unsigned)binning.bins, (unsigned)binning.channels,
        (unsigned)choose_copies(histogram->packing, count_slots(binning)));
    if (status) return status;
    return shoal_team_agree(
        shoal_device_team(device),
        shoal_buffer_create(device, count_slots(binning) * sizeof(uint64_t), NULL, &histogram->counts, err),
        err);
}

void shoal_histogram_free(shoal_histogram *histogram)
{
    shoal_buffer_free(&histogram->counts);
}

shoal_status shoal_histogram_add(shoal_histogram *histogram, const shoal_buffer *values, shoal_range range,
                                 shoal_error *err)
{
    const shoal_binning binning = histogram->binning;
    const shoal_packing packing = histogram->packing;
    const bool is_wide = histogram->is_wide;
    const double low = is_wide ? binning.low : (float)binning.low,
                 high = is_wide ? binning.high : (float)binning.high;
    const double scale = high - low > (is_wide ? DBL_MAX : FLT_MAX) ? 0.5 : 1;
    const double wide[] = {low, high, scale, high > low ? high * scale - low * scale : 1};
    const float narrow[] = {(float)low, (float)high, (float)scale, (float)wide[3]};
    /* A group's work must repay its clearing of the tallies, and must not overflow them. */
    const uint64_t worthwhile =
        shoal_divide_up(range.count, 4 * shoal_max(4096, shoal_min(count_slots(binning), 1 << 18)));
    const uint64_t groups =
        shoal_max(shoal_min(packing.groups, worthwhile), shoal_divide_up(range.count, INT32_MAX));
    return SHOAL_LAUNCH_GROUPS(
        histogram->program, "count", groups * packing.group, packing.group, err, SHOAL_BUFFER(values),
        SHOAL_VALUE(uint64_t, range.first), SHOAL_VALUE(uint64_t, range.first + range.count),
        is_wide ? SHOAL_STRUCT(wide) : SHOAL_STRUCT(narrow), SHOAL_BUFFER(histogram->counts));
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
