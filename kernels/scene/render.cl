/* The expected colour of each ray, how well that explains a photograph, and percentiles of its depth. */
#include "scene/field.cl"
#include "scene/mixture.cl"

#define FITTED_NOISE 0.07F

INLINE float3 colour_of(uchar4 pixel)
{
    return convert_float3(pixel.xyz) * (1.0F / 255);
}

/* The fitted colour counts as one more view in the cell's mixture. */
INLINE float explain(global const ushort *appearance, float3 fitted, float3 seen)
{
    const float2 learnt = appearance ? weigh_colour(appearance, seen) : (float2)0;
    return (learnt.x + gaussian(seen - min(fitted, 1.0F), FITTED_NOISE * FITTED_NOISE)) / (learnt.y + 1);
}

/* A stretch is its start, its transparency, its colour, its opacity inside the box, and the density of the
 * photograph's pixel. The photograph holds the sheet's rows alone. */
kernel void trace_colour(FOREST_PARAMETERS, global const uint8 *corners, global const float8 *values,
                         shoal_sheet sheet, global const ushort *appearances, global const uchar4 *photograph,
                         global float8 *stretches)
{
    uint index;
    float axial;
    if (!take_from_sheet(&sheet, &index)) return;
    const forest trees = FOREST;
    walk path = start_walk(&trees, ray_through(&sheet.from, pixel_of_sheet(&sheet, index), &axial));
    float start = INFINITY, visibility = 1, inside = 0, explained = 0;
    float3 colour = 0;
    FOR_EACH_CROSSING(across, trees, path, true, visibility > LEAST_VISIBILITY)
    {
        const sample taken = take_sample(corners, values, &path, &across);
        const float weight = visibility * chance_to_stop(taken.thickness);
        start = lesser(start, across.near);
        colour += weight * taken.colour;
        if (touches_box(&trees, across.in.low, across.in.shift)) inside += weight;
        if (photograph && weight > LEAST_VISIBILITY)
            explained += weight * explain(appearances + (size_t)across.in.cell * APPEARANCE_NUMBERS,
                                          taken.colour, colour_of(photograph[index]));
        visibility -= weight;
    }
    stretches[index] = (float8)(start, visibility, colour, inside, explained, 0);
}

/* Tells each stretch the visibility before it. */
kernel void blend(shoal_share share, global const float8 *inbox, global float8 *outbox, shoal_sheet sheet,
                  global const float8 *sky, global const uchar4 *photograph, global uchar4 *colours,
                  global float *changes)
{
    const uint own = get_global_id(0), index = share.first + own;
    if (own >= share.count) return;
    float axial, visibility = 1;
    float8 whole = 0;
    FOR_EACH_STRETCH(rank, inbox, share, own)
    {
        const float8 stretch = inbox[rank * share.count + own];
        outbox[rank * share.count + own].s0 = visibility;
        whole += visibility * stretch;
        visibility *= stretch.s1;
    }
    const ray along = ray_through(&sheet.from, pixel_of_sheet(&sheet, index), &axial);
    const float3 behind = along.far > 0 ? look_at_sky(sky, along.direction).colour : (float3)0;
    const float3 colour = whole.s234 + visibility * behind;
    colours[own] = convert_uchar4(255 * clamp((float4)(colour, whole.s5), 0.0F, 1.0F) + 0.5F);
    if (!photograph) return;
    /* A pixel on an edge is a blend that no one cell explains. The alternative is uniform, at even odds. */
    const float3 seen = colour_of(photograph[index]);
    const float explained =
        0.5F * (whole.s6 + visibility * explain(0, behind, seen) + explain(0, colour, seen));
    changes[own] = photograph[index].w && along.far > 0 ? 1 / (1 + explained) : 0;
}

/* A stretch is its start, where its ray has ended with 16, 50 and 84 per cent probability, and that median
 * again if it lies inside the box. Each is infinite if it falls elsewhere. */
kernel void trace_depth(FOREST_PARAMETERS, global const uint8 *corners, global const float8 *values,
                        shoal_sheet sheet, global const float8 *replies, global float8 *stretches)
{
    uint index;
    float axial;
    if (!take_from_sheet(&sheet, &index) || stretches[index].s0 == INFINITY) return;
    const forest trees = FOREST;
    const float3 levels = (float3)(0.84F, 0.5F, 0.16F);
    walk path = start_walk(&trees, ray_through(&sheet.from, pixel_of_sheet(&sheet, index), &axial));
    float visibility = replies[index].s0;
    float3 found = INFINITY;
    FOR_EACH_CROSSING(across, trees, path, true, visibility > levels.z)
    {
        const sample taken = take_sample(corners, values, &path, &across);
        const float after = visibility - visibility * chance_to_stop(taken.thickness);
        const int3 falls = visibility > levels && after <= levels;
        if (any(falls))
            found = falls ? min(across.near + log(visibility / levels) / taken.density, across.far) : found;
        visibility = after;
    }
    const bool is_inside =
        found.y < INFINITY &&
        lies_within(convert_int3(path.origin + found.y * path.direction), trees.box_low, trees.box_high);
    stretches[index].s1234 = axial * (float4)(found, is_inside ? found.y : INFINITY);
}

kernel void settle_depth(shoal_share share, global const float8 *inbox, float cell_size, global float *depths,
                         global float *spreads)
{
    const uint own = get_global_id(0);
    if (own >= share.count) return;
    float4 found = NAN;
    FOR_EACH_STRETCH(rank, inbox, share, own)
    {
        const float4 stretch = inbox[rank * share.count + own].s1234;
        found = isfinite(found) ? found : stretch;
    }
    found *= cell_size;
    depths[own] = isfinite(found.w) ? found.w : NAN;
    spreads[own] = isfinite(found.w) ? 0.5F * fabs(found.z - found.x) : NAN;
}
