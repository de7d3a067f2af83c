#include "image/band.h"

#include "io/image_file.h"

#include <stdarg.h>

shoal_window shoal_band_window(shoal_band band)
{
    return (shoal_window){band.shape->width, band.shape->height, (int)band.rows.first, (int)band.rows.count};
}

shoal_range shoal_band_samples(shoal_band band, shoal_range rows)
{
    const uint64_t row = (uint64_t)band.shape->width * (uint64_t)band.shape->channels;
    return (shoal_range){(rows.first - band.rows.first) * row, rows.count * row};
}

unsigned shoal_image_lanes(const shoal_device *device)
{
    const shoal_device_traits *traits = shoal_device_get_traits(device);
    return traits->is_gpu ? 1 : traits->double_lanes < 8 ? 8 : 16;
}

uint64_t shoal_block_count_items(shoal_block_size block, uint64_t samples, uint64_t rows)
{
    return shoal_divide_up(samples, block.kept) * shoal_divide_up(rows, block.depth) * block.group;
}

shoal_status shoal_image_build(shoal_device *device, const shoal_source *source, const shoal_picture *from,
                               shoal_sample_type to, shoal_block_size block, shoal_program **out,
                               shoal_error *err, const char *defines, ...)
{
    char all[768];
    const int used =
        snprintf(all, sizeof all,
                 "-DIN=%s -DOUT=%s -DCHANNELS=%d -DLANES=%u -DGROUP=%u -DSPAN=%u -DKEPT=%u -DDEPTH=%u ",
                 shoal_type(shoal_image_value_type(from->type))->opencl_name,
                 shoal_type(shoal_image_value_type(to))->opencl_name, from->channels,
                 shoal_image_lanes(device), block.group, block.span, block.kept, block.depth);
    va_list args;
    va_start(args, defines);
    vsnprintf(all + used, sizeof all - (size_t)used, defines, args);
    va_end(args);
    return shoal_program_get(device, (shoal_recipe){source, all}, out, err);
}
