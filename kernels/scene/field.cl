/* The fitted values: between the corners of a leaf, and at infinity. */
#ifndef SHOAL_FIELD_CL
#define SHOAL_FIELD_CL

#include "scene/walk.cl"

typedef union {
    uint8 all;
    uint each[8];
} corner_list;

INLINE float corner_weight(int corner, float3 within)
{
    return (corner & 1 ? within.x : 1 - within.x) * (corner & 2 ? within.y : 1 - within.y) *
           (corner & 4 ? within.z : 1 - within.z);
}

/* A crossing is sampled once, half way. */
typedef struct {
    corner_list corners;
    float3 within; /* the leaf, from 0 to 1 */
    float8 value, mean;
    float3 colour;
    float shade, density, thickness, t;
} sample;

INLINE void interpolate(global const float8 *values, sample *taken)
{
    taken->value = taken->mean = 0;
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        const float8 value = values[taken->corners.each[corner]];
        taken->value += corner_weight(corner, taken->within) * value;
        taken->mean += 0.125F * value;
    }
}

INLINE sample take_sample(global const uint8 *corners, global const float8 *values, const walk *path,
                          const crossing *across)
{
    sample taken;
    taken.t = 0.5F * (across->near + across->far);
    taken.within = (path->origin + taken.t * path->direction - convert_float3(across->in.low)) *
                   as_float((127 - across->in.shift) << 23);
    taken.corners.all = corners[across->in.cell];
    interpolate(values, &taken);
    taken.shade = 1 + dot(taken.value.s456, path->direction);
    taken.colour = taken.shade * taken.value.s123;
    taken.density = native_exp(taken.value.s0);
    taken.thickness = taken.density * (across->far - across->near);
    return taken;
}

/* The four vertices of the sky round a direction. */
typedef struct {
    uint vertices[4];
    float weights[4];
    float3 colour;
    float doubt; /* the median error of that colour, over the views that look this way */
} sky_patch;

INLINE sky_patch look_at_sky(global const float8 *sky, float3 direction)
{
    sky_patch patch;
    float2 folded = direction.xy / (fabs(direction.x) + fabs(direction.y) + fabs(direction.z));
    if (direction.z < 0) folded = copysign(1 - fabs(folded.yx), folded);
    const float2 spot = (0.5F * folded + 0.5F) * (SHOAL_SKY_SIDE - 1);
    const int2 low = clamp(convert_int2(spot), (int2)0, (int2)(SHOAL_SKY_SIDE - 2));
    const float3 within = (float3)(spot - convert_float2(low), 0);
    patch.colour = patch.doubt = 0;
#pragma unroll
    for (int corner = 0; corner < 4; corner++) {
        patch.vertices[corner] = low.x + (corner & 1) + SHOAL_SKY_SIDE * (low.y + (corner >> 1));
        patch.weights[corner] = corner_weight(corner, within);
        patch.colour += patch.weights[corner] * sky[patch.vertices[corner]].s123;
        patch.doubt += patch.weights[corner] * sky[patch.vertices[corner]].s0;
    }
    return patch;
}

INLINE float3 direction_of_sky(uint vertex)
{
    const float2 folded = convert_float2((uint2)(vertex % SHOAL_SKY_SIDE, vertex / SHOAL_SKY_SIDE)) *
                              (2.0F / (SHOAL_SKY_SIDE - 1)) -
                          1;
    const float up = 1 - fabs(folded.x) - fabs(folded.y);
    return fast_normalize((float3)(up < 0 ? copysign(1 - fabs(folded.yx), folded) : folded, up));
}

#endif
