#include "image/corner_finder.h"

#include "kernel_sources.h"
#include "primitives/scan.h"

static uint64_t count_stretches(uint64_t pixels)
{
    return shoal_divide_up(pixels, UINT64_C(32) * SHOAL_WORDS_A_STRETCH);
}

shoal_status shoal_corner_finder_open(shoal_device *device, const shoal_picture *shape, uint64_t most_rows,
                                      shoal_corner_rule rule, shoal_corner_finder *finder, shoal_error *err)
{
    const bool is_gpu = shoal_image_lanes(device) == 1;
    const unsigned span = is_gpu ? 128 : 256;
    const uint64_t pixels = most_rows * (uint64_t)shape->width, stretches = count_stretches(pixels);
    *finder = (shoal_corner_finder){
        device, .rule = rule,
        .block = {is_gpu ? span : 1, span, span - 2 * SHOAL_CORNER_REACH, is_gpu ? 16 : 32}};
    shoal_status status =
        shoal_image_build(device, &shoal_source_image_corners, shape, SHOAL_SAMPLE_FLOAT, finder->block,
                          &finder->program, err, "-DBORDER=%d", SHOAL_BORDER_ZERO);
    if (status) return status;
    status = SHOAL_BUFFERS_CREATE(
        device, err, {&finder->bits, stretches * SHOAL_WORDS_A_STRETCH * sizeof(uint32_t)},
        {&finder->scores, pixels * sizeof(float)}, {&finder->places, shoal_scan_bytes(stretches)});
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_corner_finder_close(shoal_corner_finder *finder)
{
    SHOAL_BUFFERS_FREE(&finder->bits, &finder->scores, &finder->places, &finder->list);
}

static shoal_status place_corners(shoal_corner_finder *finder, uint64_t stretches, uint64_t *count,
                                  shoal_error *err)
{
    const shoal_status status =
        SHOAL_LAUNCH(finder->program, "count", stretches, err, SHOAL_BUFFER(finder->bits),
                     SHOAL_STRUCT(stretches), SHOAL_BUFFER(finder->places));
    if (status) return status;
    /* Other ranks may have no tile, so this one builds the scan by itself. */
    const shoal_team *team = shoal_device_team(finder->device), alone = shoal_team_alone();
    shoal_device_join(finder->device, &alone);
    const shoal_status scanned = shoal_scan_exclusive(finder->device, finder->places, stretches, count, err);
    shoal_device_join(finder->device, team);
    return scanned;
}

shoal_status shoal_corner_finder_run(shoal_corner_finder *finder, shoal_band from, shoal_range rows,
                                     const shoal_corner **found, uint64_t *count, shoal_error *err)
{
    const shoal_window held = shoal_band_window(from),
                       wanted = {held.width, held.height, (int)rows.first, (int)rows.count};
    const uint64_t pixels = rows.count * (uint64_t)held.width, stretches = count_stretches(pixels);
    shoal_status status = SHOAL_LAUNCH_GROUPS(
        finder->program, "mark", shoal_block_count_items(finder->block, (uint64_t)held.width, rows.count),
        finder->block.group, err, SHOAL_BUFFER(from.samples), SHOAL_STRUCT(held), SHOAL_STRUCT(wanted),
        SHOAL_STRUCT(finder->rule), SHOAL_BUFFER(finder->bits), SHOAL_BUFFER(finder->scores));
    if (status || (status = place_corners(finder, stretches, count, err)) || *count == 0) return status;
    if (*count > finder->room) {
        shoal_buffer_free(&finder->list);
        finder->room = shoal_min(2 * *count, pixels);
        if ((status = shoal_buffer_create_mirrored(finder->device, finder->room * sizeof **found,
                                                   &finder->list, err)))
            return status;
    }
    status = SHOAL_LAUNCH(finder->program, "list", stretches, err, SHOAL_BUFFER(finder->bits),
                          SHOAL_STRUCT(stretches), SHOAL_BUFFER(finder->places), SHOAL_BUFFER(finder->scores),
                          SHOAL_STRUCT(wanted), SHOAL_BUFFER(finder->list));
    *found = shoal_buffer_mirror(finder->list);
    return status ? status
                  : shoal_buffer_read(finder->list, 0, *count * sizeof **found,
                                      shoal_buffer_mirror(finder->list), err);
}
