/* Finding the plain regions of a photograph, at half its size, that lie beyond the box. */
#include "scene/field.cl"
#include "scene/pixels.cl"

/* How far a bright colour may range among a plain pixel and its eight neighbours, and where a matte grows. */
#define PLAIN_RANGE 0.025F
#define GROWTH_RANGE 0.075F
#define NOT_PLAIN UINT_MAX
/* A region is backdrop if this many more of its probes pass through the box than end in it. */
#define LEAST_MAJORITY 2
#define GROWTH 3 /* in pixels */
#define THICKNESS_SCALE 0x1p16F

INLINE int2 pixel_of_probe(uint probe, int2 size)
{
    return (2 * (int2)((int)probe % SHOAL_PROBES_ACROSS, (int)probe / SHOAL_PROBES_ACROSS) + 1) * size /
           (2 * SHOAL_PROBES_ACROSS);
}

INLINE int2 half_size(shoal_pyramid pyramid)
{
    return (int2)(pyramid.width, pyramid.height) / 2;
}

/* The optical thickness of this rank's part of the box along each probe of each view. */
kernel void probe_box(FOREST_PARAMETERS, global const uint8 *corners, global const float8 *values,
                      global const shoal_viewpoint *viewpoints, uint count, global ulong *thicknesses)
{
    const uint index = get_global_id(0);
    if (index >= count) return;
    const forest trees = FOREST;
    const shoal_viewpoint from = viewpoints[index / SHOAL_PROBES];
    float axial, thickness = 0;
    ray along = ray_through(
        &from, pixel_of_probe(index % SHOAL_PROBES, (int2)(from.eye.lens.width, from.eye.lens.height)),
        &axial);
    const float2 span = span_in_box(along, trees.box_low, trees.box_high);
    along.near = span.x;
    along.far = span.y;
    walk path = start_walk(&trees, along);
    FOR_EACH_CROSSING(across, trees, path, true, thickness < 1)
    {
        thickness += take_sample(corners, values, &path, &across).thickness;
    }
    thicknesses[index] = (ulong)(THICKNESS_SCALE * thickness);
}

/* Dark things differ from a dark backdrop by little. */
INLINE bool is_within(float4 low, float4 high, float range)
{
    return all(high - low < 0.006F + range * greater(greater(high.x, high.y), high.z));
}

/* Each plain pixel starts as a region of its own. */
kernel void find_plain(shoal_pyramid pyramid, global const uchar4 *pixels, global uint *parents,
                       global int *votes)
{
    const int2 size = half_size(pyramid);
    const uint index = get_global_id(0);
    if (index >= size.x * size.y) return;
    const int2 centre = (int2)((int)index % size.x, (int)index / size.x);
    float4 low = 1, high = 0;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        const int2 at = clamp(centre + (int2)(i % 3, i / 3) - 1, (int2)0, size - 1);
        const float4 pixel =
            read_pixel(pyramid, pixels, start_of_level(pyramid, 1) + (size_t)at.y * size.x + at.x);
        low = min(low, pixel);
        high = max(high, pixel);
    }
    parents[index] = low.w == 1 && is_within(low, high, PLAIN_RANGE) ? index : NOT_PLAIN;
    votes[index] = 0;
}

/* A parent is never after its child, so a region's root ends up as its first pixel, in any order of work. */
INLINE uint find_root(volatile global uint *parents, uint pixel)
{
    uint parent = parents[pixel];
    for (uint next; (next = parents[parent]) != parent; parent = next) {
        atomic_min(parents + pixel, next);
        pixel = parent;
    }
    return parent;
}

INLINE void unite(volatile global uint *parents, uint one, uint other)
{
    while ((one = find_root(parents, one)) != (other = find_root(parents, other)))
        if (atomic_cmpxchg(parents + max(one, other), max(one, other), min(one, other)) == max(one, other))
            return;
}

kernel void join_plain(shoal_pyramid pyramid, volatile global uint *parents)
{
    const uint2 size = convert_uint2(half_size(pyramid));
    const uint index = get_global_id(0);
    if (index >= size.x * size.y || parents[index] == NOT_PLAIN) return;
    const bool left = index % size.x && parents[index - 1] != NOT_PLAIN;
    const bool above = index >= size.x && parents[index - size.x] != NOT_PLAIN;
    if (left) unite(parents, index, index - 1);
    if (above && !(left && parents[index - size.x - 1] != NOT_PLAIN)) unite(parents, index, index - size.x);
}

kernel void vote(shoal_pyramid pyramid, uint view, global const ulong *thicknesses,
                 volatile global uint *parents, global int *votes)
{
    const uint probe = get_global_id(0);
    if (probe >= SHOAL_PROBES) return;
    const int2 size = half_size(pyramid), at = pixel_of_probe(probe, size);
    const bool passes = (float)thicknesses[view * SHOAL_PROBES + probe] < M_LN2_F * THICKNESS_SCALE;
    if (parents[at.y * size.x + at.x] != NOT_PLAIN)
        atomic_add(votes + find_root(parents, at.y * size.x + at.x), passes ? 1 : -1);
}

INLINE bool is_elected(volatile global uint *parents, global const int *votes, uint pixel)
{
    return parents[pixel] != NOT_PLAIN && votes[find_root(parents, pixel)] >= LEAST_MAJORITY;
}

/* Plain regions stop short of an edge, so they are grown over the pixels of their own colour. */
kernel void draw_matte(shoal_pyramid pyramid, global const uchar4 *pixels, volatile global uint *parents,
                       global const int *votes, global uchar *matte)
{
    const int2 size = half_size(pyramid);
    const uint index = get_global_id(0);
    if (index >= size.x * size.y) return;
    const int2 centre = (int2)((int)index % size.x, (int)index / size.x);
    const int growth = parents[index] == NOT_PLAIN ? GROWTH : 0;
    const int2 low = max(centre - growth, (int2)0), high = min(centre + growth, size - 1);
    const size_t start = start_of_level(pyramid, 1);
    const float4 own = read_pixel(pyramid, pixels, start + index);
    bool is_backdrop = false;
    for (int y = low.y; y <= high.y && !is_backdrop; y++)
        for (int x = low.x; x <= high.x && !is_backdrop; x++) {
            if (!is_elected(parents, votes, y * size.x + x)) continue;
            const float4 other = read_pixel(pyramid, pixels, start + (size_t)y * size.x + x);
            is_backdrop = is_within(min(own, other), max(own, other), GROWTH_RANGE);
        }
    matte[index] = is_backdrop;
}

/* The view objects to the fitted leaves in the box that it sees wholly against its backdrop. */
kernel void object_to_leaves(shoal_grid grid, shoal_eye eye, shoal_pyramid pyramid, uint view,
                             global const uchar *matte, uint count, global const uint *links,
                             global const ushort4 *places, global uint *objections)
{
    const uint cell = get_global_id(0);
    if (cell >= count || links[cell] != SHOAL_FITTED_LEAF) return;
    const forest trees = make_forest(&grid, 0, 0, 0);
    const ushort4 place = places[cell];
    float2 pixel;
    if (!touches_box(&trees, convert_int3(place.xyz), place.w) ||
        !lands_in_picture(&eye, centre_of(place), &pixel))
        return;
    const float radius =
        0.5F * eye.lens.fx * side_of(place.w) / length(centre_of(place) - AS_FLOAT3(eye.centre));
    const int2 size = half_size(pyramid);
    const int2 low = clamp(convert_int2_sat(0.5F * (pixel - radius)), (int2)0, size - 1),
               high = clamp(convert_int2_sat(0.5F * (pixel + radius)), (int2)0, size - 1);
    for (int y = low.y; y <= high.y; y++)
        for (int x = low.x; x <= high.x; x++)
            if (!matte[y * size.x + x]) return;
    objections[cell] |= 1U << view % 32;
}
