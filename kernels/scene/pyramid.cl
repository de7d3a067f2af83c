#include "scene/pixels.cl"

/* Makes a level from the one below.  */
kernel void halve(shoal_pyramid pyramid, global uchar4 *pixels, int level)
{
    const uint index = get_global_id(0), width = pyramid.width >> level,
               below_width = pyramid.width >> (level - 1);
    if (index >= width * (pyramid.height >> level)) return;
    const size_t first =
        start_of_level(pyramid, level - 1) + (size_t)2 * (index / width * below_width + index % width);
    float4 total = 0;
    for (int corner = 0; corner < 4; corner++)
        total += read_weighted(pyramid, pixels, first + (corner & 1) + (size_t)(corner >> 1) * below_width);
    const float4 mean = unweighted(total / 4);
    const size_t place = start_of_level(pyramid, level) + index;
    if (pyramid.is_deep)
        ((global ushort4 *)pixels)[place] = convert_ushort4(65535 * mean + 0.5F);
    else
        pixels[place] = convert_uchar4(255 * mean + 0.5F);
}
