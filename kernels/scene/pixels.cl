/* Reading a photograph's pyramid. The fourth channel is the mask's weight. */
#ifndef SHOAL_PIXELS_CL
#define SHOAL_PIXELS_CL

#include "scene/grid.cl"

INLINE float4 read_pixel(shoal_pyramid pyramid, global const uchar4 *pixels, size_t index)
{
    return pyramid.is_deep ? convert_float4(((global const ushort4 *)pixels)[index]) * (1.0F / 65535)
                           : convert_float4(pixels[index]) * (1.0F / 255);
}

/* Means go through these two, so that masked pixels lend them no colour. */
INLINE float4 read_weighted(shoal_pyramid pyramid, global const uchar4 *pixels, size_t index)
{
    const float4 pixel = read_pixel(pyramid, pixels, index);
    return pixel.w * (float4)(pixel.xyz, 1);
}

INLINE float4 unweighted(float4 mean)
{
    return (float4)(min(mean.xyz / max(mean.w, 1e-9F), 1.0F), mean.w);
}

INLINE size_t start_of_level(shoal_pyramid pyramid, int level)
{
    size_t start = 0;
    for (int below = 0; below < level; below++)
        start += (size_t)(pyramid.width >> below) * (pyramid.height >> below);
    return start;
}

/* The mean round a point of the full picture, over a square whose side is about the footprint. */
INLINE float4 read_blurred(shoal_pyramid pyramid, global const uchar4 *pixels, float2 point, float footprint)
{
    const int level = 31 - clz((int)clamp(footprint, 1.0F, (float)min(pyramid.width, pyramid.height)));
    const int2 size = (int2)(pyramid.width, pyramid.height) >> level;
    const float2 spot = min(max(point / (1 << level) - 0.5F, 0.0F), convert_float2(size - 1));
    const int2 low = convert_int2(spot), high = min(low + 1, size - 1);
    const float2 within = spot - convert_float2(low);
    const size_t start = start_of_level(pyramid, level), top = start + (size_t)low.y * size.x,
                 bottom = start + (size_t)high.y * size.x;
    const float4 upper = mix(read_weighted(pyramid, pixels, top + low.x),
                             read_weighted(pyramid, pixels, top + high.x), within.x);
    const float4 lower = mix(read_weighted(pyramid, pixels, bottom + low.x),
                             read_weighted(pyramid, pixels, bottom + high.x), within.x);
    return unweighted(mix(upper, lower, within.y));
}

#endif
