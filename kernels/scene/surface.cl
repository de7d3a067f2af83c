/* The surface is where the mean signed distance to the views' depth maps changes sign. */
#include "scene/grid.cl"
#include "scene/surface_point.h"

/* In sides of a vertex's leaves. A view says nothing of what lies farther behind its surface than this. */
#define REACH 4.0F
/* A view witnesses a vertex whose distance is below this part of the reach. */
#define CLOSE 0.3F

/* What the views say of a vertex. Votes carry a distance, and sightings of a nearby surface a colour. */
typedef struct {
    float distance, votes, witnesses, sightings;
    float4 colour;
} tally;

INLINE bool is_exported(const shoal_grid *grid, uint link, ushort4 place)
{
    const forest trees = make_forest(grid, 0, 0, 0);
    return link == SHOAL_FITTED_LEAF && touches_box(&trees, convert_int3(place.xyz), place.w);
}

/* A spot is x and y, and then z and one more than the shift of the largest leaf there. */
kernel void place_vertices(shoal_grid grid, uint count, global const uint *links,
                           global const ushort4 *places, global const uint *corners, global uint *spots)
{
    const size_t item = get_global_id(0), cell = item / 8;
    if (cell >= count || !is_exported(&grid, links[cell], places[cell])) return;
    const ushort4 place = places[cell];
    const int3 at = convert_int3(place.xyz) + (corner_offset((int)(item % 8)) << (int)place.w);
    const size_t vertex = corners[item];
    atomic_max(spots + 2 * vertex, at.x | (uint)at.y << 16);
    atomic_max(spots + 2 * vertex + 1, at.z | (place.w + 1U) << 16);
}

/* The depth between four pixels, and its slopes across and down. NaN unless all four have one. */
INLINE float3 depth_between(global const float *depths, int width, int height, float2 pixel)
{
    const int2 last = (int2)(width, height) - 1;
    const int2 low = clamp(convert_int2_rtn(pixel - 0.5F), (int2)0, last), high = min(low + 1, last);
    const float2 within = clamp(pixel - 0.5F - convert_float2(low), 0.0F, 1.0F);
    const float2 upper = (float2)(depths[low.y * width + low.x], depths[low.y * width + high.x]);
    const float2 lower = (float2)(depths[high.y * width + low.x], depths[high.y * width + high.x]);
    const float2 row = mix(upper, lower, within.y), fall = lower - upper;
    return (float3)(mix(row.x, row.y, within.x), row.y - row.x, mix(fall.x, fall.y, within.x));
}

kernel void fuse_view(shoal_eye eye, float cell_size, global const float *depths,
                      global const uchar4 *colours, uint count, global const uint2 *spots,
                      global tally *tallies)
{
    const uint vertex = get_global_id(0);
    if (vertex >= count) return;
    const uint2 spot = spots[vertex];
    const float3 point = convert_float3((uint3)(spot.x, spot.x >> 16, spot.y) & 0xFFFFU);
    const float3 offset = point - AS_FLOAT3(eye.centre);
    const float own_depth = dot(offset, AS_FLOAT3(eye.rotation + 6));
    float2 pixel;
    if (!spot.y || own_depth <= 0 || !lands_in_picture(&eye, point, &pixel)) return;

    const int nearest = (int)pixel.y * eye.lens.width + (int)pixel.x;
    const float3 found = depth_between(depths, eye.lens.width, eye.lens.height, pixel) / cell_size;
    /* The cosine of the surface's tilt. It is near 0 at an edge, where a blend of depths means nothing. */
    const float facing = isnan(found.x) ? 0 : rsqrt(1 + pown(length(found.yz) * eye.lens.fx / found.x, 2));
    const float depth = facing > 0.1F ? found.x : depths[nearest] / cell_size;
    const float reach = REACH * (float)(1 << ((spot.y >> 16) - 1));
    const float ahead = isnan(depth) ? INFINITY : (depth / own_depth - 1) * length(offset) / reach;
    const float distance = ahead * max(facing, 0.4F);
    if (distance <= -1) return;

    tally sum = tallies[vertex];
    const float weight = distance >= 1 ? 0.3F : max(facing, 0.1F) * min(1.0F, 2 * (1 + distance));
    sum.distance += weight * min(distance, 1.0F);
    sum.votes += weight;
    if (distance < 1) {
        const float closeness = weight * pown(1 - fabs(distance), 4);
        if (fabs(distance) < CLOSE) sum.witnesses++;
        sum.sightings += closeness;
        sum.colour += closeness * convert_float4(colours[nearest]);
    }
    tallies[vertex] = sum;
}

/* A bit for each corner behind the surface, or 0 unless enough views saw a surface pass between them. */
INLINE uint solid_corners(global const uint *corners, global const tally *tallies, float witnesses)
{
    uint solid = 0;
    float most = 0;
    for (int corner = 0; corner < 8; corner++) {
        const tally sum = tallies[corners[corner]];
        if (sum.votes == 0) return 0;
        solid |= (sum.distance < 0) << corner;
        if (sum.distance < 0) most = max(most, sum.witnesses);
    }
    return solid != 0xFF && most >= witnesses ? solid : 0;
}

/* One more than there are cells, so that the scan leaves the total behind them. */
kernel void count_points(shoal_grid grid, uint count, global const uint *links, global const ushort4 *places,
                         global const uint *corners, global const tally *tallies, float witnesses,
                         global ulong *counts)
{
    const size_t cell = get_global_id(0);
    if (cell > count) return;
    counts[cell] = cell < count && is_exported(&grid, links[cell], places[cell]) &&
                   solid_corners(corners + 8 * cell, tallies, witnesses);
}

/* The mean of the places where the distance is zero on a leaf's edges. */
INLINE float3 centre_of_crossings(const float distances[8])
{
    float4 sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        for (int step = 1; step < 8; step *= 2) {
            const float from = distances[corner], to = distances[corner | step];
            if ((from < 0) == (to < 0)) continue;
            sum += (float4)(convert_float3(corner_offset(corner)) +
                                from / (from - to) * convert_float3(corner_offset(step)),
                            1);
        }
    }
    return sum.xyz / sum.w;
}

kernel void list_points(uint count, global const ushort4 *places, global const uint *corners,
                        global const float8 *values, global const tally *tallies, global const ulong *starts,
                        ulong first, ulong wanted, global shoal_surface_point *points)
{
    const size_t cell = get_global_id(0);
    if (cell >= count || starts[cell] == starts[cell + 1] || starts[cell] - first >= wanted) return;
    const ushort4 place = places[cell];
    float distances[8], sightings = FLT_MIN, density = 0, witnesses = 0;
    float3 slope = 0;
    float4 colour = 0;
    for (int corner = 0; corner < 8; corner++) {
        const uint vertex = corners[8 * cell + corner];
        const tally sum = tallies[vertex];
        distances[corner] = sum.distance / sum.votes;
        slope += distances[corner] * convert_float3(2 * corner_offset(corner) - 1);
        if (sum.distance < 0) witnesses = max(witnesses, sum.witnesses);
        sightings += sum.sightings;
        colour += sum.colour;
        density += exp(values[vertex].s0) / 8;
    }
    const float side = (float)(1 << place.w);
    const float3 offset = side * centre_of_crossings(distances), normal = normalize(slope);
    const uchar4 bytes = convert_uchar4_sat_rte(colour / sightings);
    const shoal_surface_point point = {{place.x, place.y, place.z},
                                       place.w,
                                       solid_corners(corners + 8 * cell, tallies, 0),
                                       {offset.x, offset.y, offset.z},
                                       {normal.x, normal.y, normal.z},
                                       -expm1(-density * side),
                                       {bytes.x, bytes.y, bytes.z},
                                       convert_uchar_sat(witnesses)};
    points[starts[cell] - first] = point;
}
