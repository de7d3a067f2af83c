#include "image/tiling.h"

#include "core/quantity.h"
#include "image/corner_finder.h"
#include "image/spectra.h"

#include <inttypes.h>
#include <math.h>

uint64_t shoal_stage_bytes(const shoal_stage *stage, uint64_t tile_rows)
{
    return shoal_stage_most_rows(stage, tile_rows) * shoal_picture_row_bytes(&stage->shape);
}

typedef struct {
    double total, largest, most_samples;
} demand;

static demand weigh(const shoal_device *device, const shoal_image_plan *plan, uint64_t tile_rows)
{
    enum { SMALL_BUFFERS = 1 << 14 };
    demand d = {0};
    for (const shoal_stage *stage = plan->stages; stage < plan->stages + plan->count; stage++) {
        const double bytes = (double)shoal_stage_bytes(stage, tile_rows),
                     samples = bytes / (double)stage->shape.type;
        const double channels = stage->shape.channels;
        d.largest =
            fmax(d.largest, stage->kind == SHOAL_STAGE_CORNERS ? samples * sizeof(shoal_corner) : bytes);
        d.most_samples = fmax(d.most_samples, samples);
        d.total += SMALL_BUFFERS;
        switch (stage->kind) {
        case SHOAL_STAGE_SOURCE:
        case SHOAL_STAGE_OUTPUT: d.total += 2 * bytes; break;
        case SHOAL_STAGE_CONVOLVE:
            d.total += bytes + (double)(shoal_filter_count_weights(&stage->filter) * sizeof(float));
            if (shoal_spectra_suit(device, stage))
                d.total += (double)shoal_spectra_bytes(device, stage, tile_rows);
            break;
        case SHOAL_STAGE_EXTREMES: d.total += samples; break;
        case SHOAL_STAGE_COUNTS:
            d.total += (double)(stage->bins + 1) * channels * 2 * sizeof(uint64_t);
            break;
        case SHOAL_STAGE_SUMS:
            d.total += 4 * samples / stage->shape.width * sizeof(double) + 2 * samples;
            break;
        case SHOAL_STAGE_CORNERS: d.total += samples * SHOAL_CORNER_BYTES_A_PIXEL; break;
        default: d.total += bytes;
        }
    }
    return d;
}

/* A CPU wants a tile in its cache. A GPU wants few launches, unless it would only wait for a decoder; what
 * holds its tiles back is the cost of pinning their mirrors. */
static uint64_t count_rows_that_suit(const shoal_device_traits *traits, const shoal_image_plan *plan,
                                     const shoal_image_file *file)
{
    enum { MEBIBYTE = 1 << 20, PINNED = 320, FOR_A_DECODER = 16, FOR_A_CORE = 4, MOST_FOR_A_CPU = 64 };
    const shoal_stage *source = plan->stages;
    uint64_t widest = 1;
    for (const shoal_stage *stage = source; stage < source + plan->count; stage++)
        widest = shoal_max(widest, stage->rows_a_row * shoal_picture_row_bytes(&stage->shape));
    if (!traits->is_gpu)
        return shoal_min(MOST_FOR_A_CPU, FOR_A_CORE * shoal_max(2, traits->compute_units)) * MEBIBYTE /
               widest;
    if (file->is_compressed) return (uint64_t)FOR_A_DECODER * MEBIBYTE / widest;
    const uint64_t mirrored = source->rows_a_row * shoal_picture_row_bytes(&source->shape) +
                              (plan->output ? shoal_picture_row_bytes(&plan->stages[plan->last].shape) : 0);
    return (uint64_t)PINNED * MEBIBYTE / shoal_max(widest, mirrored);
}

static uint64_t prefer_rows(const shoal_device *device, const shoal_image_plan *plan,
                            const shoal_image_file *file)
{
    enum { ROWS_A_HALO = 4, BANDS_A_TILE = 4, ROUND_NUMBER = 32 };
    const uint64_t ranks = (uint64_t)shoal_device_team(device)->size;
    const shoal_stage *source = plan->stages;
    /* Two ranks both decode a band that their tiles share. */
    const uint64_t least_source_rows =
        shoal_max(ROWS_A_HALO * source->halo, ranks > 1 ? BANDS_A_TILE * file->band_rows : 1);
    uint64_t rows = shoal_max(count_rows_that_suit(shoal_device_get_traits(device), plan, file),
                              shoal_divide_up(least_source_rows, source->rows_a_row));
    if (rows > ROUND_NUMBER) rows = shoal_divide_up(rows, ROUND_NUMBER) * ROUND_NUMBER;
    return shoal_min(rows, shoal_divide_up(plan->rows, ranks));
}

shoal_status shoal_image_choose_tiling(const shoal_device *device, const shoal_image_plan *plan,
                                       const shoal_image_file *file, uint64_t asked,
                                       shoal_image_tiling *tiling, shoal_error *err)
{
    const double most_samples = 2e9, most_kept_on_cpu = 0x1p31;
    const shoal_team *team = shoal_device_team(device);
    const shoal_device_traits *traits = shoal_device_get_traits(device);
    double limits[] = {-(double)shoal_device_get_binding(device)->memory_budget,
                       -(double)traits->largest_buffer,
                       -(double)(asked ? shoal_min(asked, plan->rows) : prefer_rows(device, plan, file))};
    shoal_team_max(team, limits, SHOAL_LEN(limits)); /* the least of each */
    const double budget = -limits[0], largest_buffer = -limits[1];
    uint64_t grains = shoal_divide_up((uint64_t)-limits[2], plan->grain);
    demand d = weigh(device, plan, grains * plan->grain);
    while (grains > 1 && (d.total > budget || d.largest > largest_buffer || d.most_samples > most_samples))
        d = weigh(device, plan, (grains /= 2) * plan->grain);
    *tiling = (shoal_image_tiling){grains * plan->grain};
    tiling->rounds = shoal_divide_up(plan->rows, tiling->rows * (uint64_t)team->size);

    const double kept =
        (double)tiling->rounds * (double)shoal_stage_bytes(&plan->stages[plan->fork], tiling->rows);
    const bool is_dear =
        traits->is_gpu || ((plan->fork > 0 || file->is_compressed) && kept <= most_kept_on_cpu);
    tiling->may_keep = plan->passes > 1 && is_dear && d.total + kept <= budget;
    if (d.largest > largest_buffer || d.most_samples > most_samples)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s: the least tile for these steps has %.3g samples, or %s, which no buffer "
                          "holds; downsample or filter in smaller steps",
                          file->name, d.most_samples, shoal_label_size(d.largest).text);
    if (d.total <= budget) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "%s: the least tile for these steps, %" PRIu64
                      " rows of it, needs %s of device memory, and the budget is %s; raise --memory",
                      file->name, shoal_stage_most_rows(plan->stages, tiling->rows),
                      shoal_label_size(d.total).text, shoal_label_size(budget).text);
}
