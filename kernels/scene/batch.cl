/* Which rays the fit takes, and their pixels. */
#ifndef SHOAL_BATCH_CL
#define SHOAL_BATCH_CL

#include "scene/pixels.cl"
#include "scene/walk.cl"

INLINE uint scramble(uint bits)
{
    bits = (bits ^ bits >> 16) * 0x7FEB352DU;
    bits = (bits ^ bits >> 15) * 0x846CA68BU;
    return bits ^ bits >> 16;
}

INLINE uint view_of_ray(ulong number, uint views)
{
    return number / SHOAL_RUN_OF_RAYS % views;
}

/* Each view's rays follow the plastic number's sequence, which covers a picture evenly at any length. */
INLINE int2 pixel_of_ray(ulong number, uint views, uint seed, int width, int height)
{
    const uint nth = number / SHOAL_RUN_OF_RAYS / views * SHOAL_RUN_OF_RAYS + number % SHOAL_RUN_OF_RAYS;
    const uint offset = scramble(seed + scramble(view_of_ray(number, views)));
    return (int2)((int)mul_hi(offset + nth * 0xC13FA9A9U, (uint)width),
                  (int)mul_hi(scramble(offset) + nth * 0x91E10DA5U, (uint)height));
}

/* Looks up one view's pixels for this rank's share of several batches, which start at ray number first. */
kernel void gather_targets(shoal_pyramid pyramid, global const uchar4 *pixels, uint view, uint views,
                           uint seed, ulong first, uint batch_size, uint batches, shoal_share share,
                           global ushort4 *targets)
{
    const ulong round = first / SHOAL_RUN_OF_RAYS / views + get_global_id(0) / SHOAL_RUN_OF_RAYS;
    const ulong number = (round * views + view) * SHOAL_RUN_OF_RAYS + get_global_id(0) % SHOAL_RUN_OF_RAYS;
    if (number < first || number >= first + (ulong)batches * batch_size) return;
    const uint batch = (uint)(number - first) / batch_size,
               own = (uint)(number - first) % batch_size - share.first;
    if (own >= share.count) return;
    const int2 pixel = pixel_of_ray(number, views, seed, pyramid.width, pyramid.height);
    const float4 colour = read_pixel(pyramid, pixels, pixel.y * pyramid.width + pixel.x);
    targets[batch * share.count + own] = convert_ushort4(65535 * colour + 0.5F);
}

/* A ray is its origin, where it starts, its direction and where it ends. */
kernel void cast(global const shoal_viewpoint *viewpoints, uint views, uint seed, ulong first, uint count,
                 global float8 *rays)
{
    const uint index = get_global_id(0);
    if (index >= count) return;
    const shoal_viewpoint from = viewpoints[view_of_ray(first + index, views)];
    float axial;
    const ray along = ray_through(
        &from, pixel_of_ray(first + index, views, seed, from.eye.lens.width, from.eye.lens.height), &axial);
    rays[index] = (float8)(along.origin, along.near, along.direction, along.far);
}

INLINE ray load_ray(float8 stored)
{
    const ray loaded = {stored.s012, stored.s456, stored.s3, stored.s7};
    return loaded;
}

#endif
