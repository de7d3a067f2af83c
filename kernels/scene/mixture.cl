/* A cell's appearance: a mixture of Gaussians over colour, which can unlearn what it has learnt. */
#ifndef SHOAL_MIXTURE_CL
#define SHOAL_MIXTURE_CL

#include "scene/grid.cl"

#define APPEARANCE_NUMBERS ((size_t)SHOAL_MODES * SHOAL_MODE_NUMBERS)
/* The noise that every mode has besides its own spread. */
#define COLOUR_NOISE 0.04F

typedef struct {
    float weight; /* in 256ths of a view */
    float3 mean;
    float variance;
} mode;

INLINE mode load_mode(global const ushort *appearance, int index)
{
    global const ushort *numbers = appearance + (size_t)index * SHOAL_MODE_NUMBERS;
    const float sigma = (float)numbers[4] * (1.0F / 65535);
    const mode loaded = {numbers[0], AS_FLOAT3(numbers + 1) * (1.0F / 65535), sigma * sigma};
    return loaded;
}

INLINE ushort to_16_bits(float value)
{
    return (ushort)(min(max(value, 0.0F), 65535.0F) + 0.5F);
}

INLINE float mean_square(float3 difference)
{
    return dot(difference, difference) * (1.0F / 3);
}

INLINE float gaussian(float3 difference, float variance)
{
    const float scale = native_rsqrt(2 * M_PI_F * variance);
    return scale * scale * scale * native_exp(max(-1.5F * mean_square(difference) / variance, -60.0F));
}

/* The sum over the modes of weight times density, and the sum of the weights, both in views. */
INLINE float2 weigh_colour(global const ushort *appearance, float3 colour)
{
    float2 total = 0;
    for (int index = 0; index < SHOAL_MODES; index++) {
        const mode one = load_mode(appearance, index);
        if (one.weight > 0)
            total += one.weight *
                     (float2)(gaussian(colour - one.mean, one.variance + COLOUR_NOISE * COLOUR_NOISE), 1);
    }
    return total / SHOAL_WHOLE_VIEW;
}

/* The mean colour, and the weight in views. */
INLINE float4 expect_colour(global const ushort *appearance)
{
    float4 total = 0;
    for (int index = 0; index < SHOAL_MODES; index++) {
        const mode one = load_mode(appearance, index);
        total += one.weight * (float4)(one.mean, 1);
    }
    return (float4)(total.xyz / max(total.w, 1.0F), total.w / SHOAL_WHOLE_VIEW);
}

/* The nearest mode within 2.5 sigma; else one that is too light to matter; else the nearest. */
INLINE int choose_mode(global const ushort *appearance, float3 colour, float weight)
{
    int nearest = 0, lightest = 0;
    float least_distance = INFINITY, least_weight = INFINITY;
    for (int index = 0; index < SHOAL_MODES; index++) {
        const mode one = load_mode(appearance, index);
        const float distance = mean_square(colour - one.mean) / (one.variance + COLOUR_NOISE * COLOUR_NOISE);
        if (one.weight > 0 && distance < least_distance) {
            least_distance = distance;
            nearest = index;
        }
        if (one.weight < least_weight) {
            least_weight = one.weight;
            lightest = index;
        }
    }
    return least_distance > 2.5F * 2.5F && 4 * least_weight < weight ? lightest : nearest;
}

/* A negative weight takes an observation back. */
INLINE void add_to_mode(global ushort *appearance, int index, float3 colour, float weight)
{
    global ushort *numbers = appearance + (size_t)index * SHOAL_MODE_NUMBERS;
    const mode one = load_mode(appearance, index);
    const float total = one.weight + weight, share = total > 0 ? weight / total : 0;
    const float3 mean = one.mean + share * (colour - one.mean);
    const float variance = (1 - share) * (one.variance + share * mean_square(colour - one.mean));
    numbers[0] = to_16_bits(total);
    numbers[1] = to_16_bits(65535 * mean.x);
    numbers[2] = to_16_bits(65535 * mean.y);
    numbers[3] = to_16_bits(65535 * mean.z);
    numbers[4] = to_16_bits(65535 * sqrt(max(variance, 0.0F)));
}

#endif
