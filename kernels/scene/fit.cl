/* Gradient descent on the loss of whole rays. With w the chance that a ray ends at a sample, the loss is a
 * function of sums of w times something, so its slope in w is each sample's "price". */
#include "scene/batch.cl"
#include "scene/field.cl"
#include "scene/sums.cl"

/* A pixel looks like sky if it is this close to a sky that has no more doubt than this. */
#define SKY_LIKENESS 0.03F
#define TRUSTED_DOUBT 0.015F

INLINE float depth_unit(const forest *trees)
{
    const int3 sides = trees->box_high - trees->box_low;
    return 1.0F / (float)max(sides.x, max(sides.y, sides.z));
}

/* What it costs a ray to end inside the box, which is less where the sky is a poor explanation; and where it
 * enters the box, if it does. */
typedef struct {
    float inside, entry;
} tariff;

INLINE tariff make_tariff(const shoal_loss *loss, const forest *trees, global const float8 *sky, ray along)
{
    const float2 span = span_in_box(along, trees->box_low, trees->box_high);
    const tariff made = {
        loss->inside - loss->doubt * clamp(look_at_sky(sky, along.direction).doubt - 0.02F, 0.0F, 0.05F),
        span.x < span.y ? span.x : 0};
    return made;
}

/* The part of a sample's price that the rest of the ray does not affect. */
INLINE float own_price(const shoal_loss *loss, const forest *trees, tariff costs, const crossing *across,
                       float3 colour)
{
    return loss->colour_variance * dot(colour, colour) + (touches_box(trees, across->in.low, across->in.shift)
                                                              ? costs.inside
                                                          : across->near < costs.entry ? loss->before
                                                                                       : loss->outside);
}

/* Only some samples get a gradient, with a chance that grows with their weight and is made up for. The draw
 * depends on the ray and the leaf alone, so that no cut between ranks changes it. */
INLINE float chance_to_learn(const shoal_loss *loss, float weight)
{
    return lesser(loss->draws * weight, 1);
}

INLINE bool is_drawn(const shoal_loss *loss, float weight, uint ray_key, int3 low)
{
    return (float)scramble(ray_key + low.x + 4099 * (low.y + 4099U * low.z)) * 0x1p-32F <
           chance_to_learn(loss, weight);
}

/* A stretch is its start, its transparency, and the sums of w times colour, depth, distance to the
 * stretch's other samples, and own price. A sample that may be drawn leaves a record: its leaf and end, and
 * the stretch before it, with its own start. */
kernel void forward(FOREST_PARAMETERS, global const uint8 *corners, global const float8 *values,
                    global const float8 *sky, shoal_loss loss, uint count, global const float8 *rays,
                    uint first_key, global float8 *stretches, global uchar *record_counts,
                    global uint2 *record_leaves, global float8 *record_stretches)
{
    const uint index = get_global_id(0), key = scramble(first_key + index);
    if (index >= count) return;
    const forest trees = FOREST;
    const float unit = depth_unit(&trees);
    const ray along = load_ray(rays[index]);
    const tariff costs = make_tariff(&loss, &trees, sky, along);
    walk path = start_walk(&trees, along);
    float start = INFINITY, visibility = 1, depth = 0, spread = 0, price = 0;
    float3 colour = 0;
    uint records = 0;
    FOR_EACH_CROSSING(across, trees, path, true, visibility > LEAST_VISIBILITY)
    {
        const sample taken = take_sample(corners, values, &path, &across);
        const float weight = visibility * chance_to_stop(taken.thickness);
        if (records < SHOAL_MOST_RECORDS && is_drawn(&loss, weight, key, across.in.low)) {
            const uint record = index * SHOAL_MOST_RECORDS + records++;
            record_leaves[record] = (uint2)(across.in.cell, as_uint(across.far));
            record_stretches[record] = (float8)(across.near, visibility, colour, depth, spread, price);
        }
        start = lesser(start, across.near);
        colour += weight * taken.colour;
        spread += 2 * weight * (unit * taken.t * (1 - visibility) - depth);
        depth += weight * unit * taken.t;
        price += weight * own_price(&loss, &trees, costs, &across, taken.colour);
        visibility -= weight;
    }
    stretches[index] = (float8)(start, visibility, colour, depth, spread, price);
    record_counts[index] = records;
}

/* The stretch near followed by the stretch far. */
INLINE float8 join(float8 near, float8 far)
{
    float8 both = near + near.s1 * far;
    both.s1 = near.s1 * far.s1;
    both.s6 = near.s6 + near.s1 * (near.s1 * far.s6 + 2 * ((1 - near.s1) * far.s5 - near.s5 * (1 - far.s1)));
    return both;
}

/* Compares whole rays with their pixels. Each stretch is told the slope of the loss in the ray's colour; the
 * visibility and depth before it; the sum of w times price from it on; and the ray's opacity and depth. That
 * depth is negated if the pixel looks like sky, and so is no witness of matter. */
kernel void compare(shoal_share share, global const float8 *inbox, global float8 *outbox, shoal_loss loss,
                    global const float8 *rays, global const ushort4 *targets, uint batch, ulong first,
                    uint views, global const float8 *sky, global long4 *sky_sums,
                    global const float8 *exposures, global long4 *exposure_sums)
{
    const uint own = get_global_id(0);
    if (own >= share.count) return;
    const float8 clear = (float8)(0, 1, 0, 0, 0, 0, 0, 0), cast_ray = rays[share.first + own];
    const float4 target = convert_float4(targets[batch * share.count + own]) * (1.0F / 65535);
    if (target.w == 0 || cast_ray.s7 == 0) {
        for (uint rank = 0; rank < share.ranks; rank++) outbox[rank * share.count + own] = 0;
        return;
    }
    float8 whole = clear;
    FOR_EACH_STRETCH(rank, inbox, share, own) whole = join(whole, inbox[rank * share.count + own]);

    const uint view = view_of_ray(first + share.first + own, views);
    const sky_patch behind = look_at_sky(sky, cast_ray.s456);
    const float left = whole.s1;
    const float3 colour = whole.s234 + left * behind.colour, gain = 1 + exposures[view].s123,
                 glare = exposures[view].s456;
    float3 error = clamp(gain * colour + glare - target.xyz, -loss.outlier, loss.outlier);
    error = target.xyz > 0.99F && error > 0 ? (float3)0 : error; /* the sensor was saturated */
    const float3 slope = gain * error - 2 * loss.colour_variance * colour;
    const float3 sky_slope = left * loss.shared_scale * (slope + 2 * loss.colour_variance * behind.colour);
    const float miss = fast_length(min(gain * behind.colour + glare, 1.0F) - target.xyz) * rsqrt(3.0F);
    const bool looks_like_sky = miss < SKY_LIKENESS && behind.doubt < TRUSTED_DOUBT;
    const float doubt_slope =
        left > 0.5F ? copysign(loss.shared_scale * loss.outlier, behind.doubt - miss) : 0;
    add_to_sums(exposure_sums + view, loss.shared_scale * (float8)(0, error * colour, error, 0));
    for (int corner = 0; corner < 4; corner++)
        add_to_sums(sky_sums + behind.vertices[corner],
                    behind.weights[corner] * (float8)(doubt_slope, sky_slope, 0, 0, 0, 0));

    const float sky_price = dot(slope + loss.colour_variance * behind.colour, behind.colour) +
                            loss.translucency * (1 - 2 * left) - (looks_like_sky ? loss.sky : 0);
    float8 before = clear;
    FOR_EACH_STRETCH(rank, inbox, share, own)
    {
        /* Pairs of later samples count twice in the prices from here on, and mixed pairs once. */
        const float mixed = 2 * ((1 - before.s1) * (whole.s5 - before.s5) - before.s5 * (before.s1 - left));
        const float ahead = dot(slope, whole.s234 - before.s234) + whole.s7 - before.s7 + left * sky_price +
                            loss.depth_spread * (2 * (whole.s6 - before.s6) - mixed);
        outbox[rank * share.count + own] =
            (float8)(slope, before.s1, before.s5, ahead, 1 - left, looks_like_sky ? -whole.s5 : whole.s5);
        before = join(before, inbox[rank * share.count + own]);
    }
}

/* The sum of w times price from a sample on, given the reply to its stretch and the part of that before it.
 */
INLINE float price_ahead(const shoal_loss *loss, float8 reply, float8 part)
{
    const float entering = reply.s3, weight = entering * (1 - part.s1), depth = entering * part.s5;
    const float to_earlier = depth * (1 - entering) - reply.s4 * weight;
    const float to_later =
        weight * (fabs(reply.s7) - reply.s4 - depth) - depth * (reply.s6 - 1 + entering * part.s1);
    return reply.s5 - entering * (dot(reply.s012, part.s234) + part.s7) -
           2 * loss->depth_spread * (entering * entering * part.s6 + to_earlier + to_later);
}

/* Smoothing draws each corner towards the mean of the eight. */
INLINE void spread_gradient(const shoal_loss *loss, const sample *taken, float weight, float8 gradient,
                            float scale, global const float8 *values, global long4 *sums)
{
    const float8 roughness =
        weight * (float8)(loss->rough_density, (float3)loss->rough_colour, (float3)loss->rough_colour, 0);
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        const uint vertex = taken->corners.each[corner];
        const float8 smoothing = roughness * min(max(values[vertex] - taken->mean, -1.0F), 1.0F);
        add_to_sums(sums + vertex, scale * (corner_weight(corner, taken->within) * gradient + smoothing));
    }
}

/* Several work-items share each ray's records, so no ray is walked twice. */
kernel void backward(shoal_grid grid, global const ushort4 *places, global const uint8 *corners,
                     global const float8 *values, global const float8 *sky, shoal_loss loss, uint count,
                     global const float8 *rays, uint first_key, global const float8 *replies,
                     global const uchar *record_counts, global const uint2 *record_leaves,
                     global const float8 *record_stretches, uint sharers, ulong first, uint views,
                     global long4 *sums, volatile global uint *witnesses)
{
    const uint index = get_global_id(0) / sharers, key = scramble(first_key + index);
    if (index >= count || get_global_id(0) % sharers >= record_counts[index]) return;
    const forest trees = make_forest(&grid, 0, 0, 0);
    const uint witness = 1U << view_of_ray(first + index, views) % 32;
    const ray along = load_ray(rays[index]);
    const tariff costs = make_tariff(&loss, &trees, sky, along);
    const walk path = {along.origin, along.direction};
    for (uint nth = get_global_id(0) % sharers; nth < record_counts[index]; nth += sharers) {
        const uint2 record = record_leaves[index * SHOAL_MOST_RECORDS + nth];
        const float8 part = record_stretches[index * SHOAL_MOST_RECORDS + nth], reply = replies[index];
        const ushort4 place = places[record.x];
        const crossing across = {{record.x, SHOAL_FITTED_LEAF, convert_int3(place.xyz), place.w},
                                 .near = part.s0,
                                 .far = as_float(record.y)};
        const sample taken = take_sample(corners, values, &path, &across);
        const float visibility = reply.s3 * part.s1, weight = visibility * chance_to_stop(taken.thickness);
        if (visibility <= LEAST_VISIBILITY || !is_drawn(&loss, weight, key, across.in.low)) continue;

        const float3 slope = reply.s012;
        const float distances = depth_unit(&trees) * taken.t * (2 * (1 - visibility) - reply.s6) -
                                (2 * (reply.s4 + reply.s3 * part.s5) - fabs(reply.s7));
        const float price = dot(slope, taken.colour) +
                            own_price(&loss, &trees, costs, &across, taken.colour) +
                            2 * loss.depth_spread * distances;
        /* Behind the end of the walk only rounding is left of the prices, which a thick cell would magnify.
         */
        const float in_density =
            lesser(taken.thickness, 8) * (visibility * price - price_ahead(&loss, reply, part));
        const float3 in_colour = weight * (slope + 2 * loss.colour_variance * taken.colour);
        const float3 in_slopes =
            dot(in_colour, taken.value.s123) * path.direction + weight * loss.slopes * taken.value.s456;
        spread_gradient(&loss, &taken, weight, (float8)(in_density, taken.shade * in_colour, in_slopes, 0),
                        loss.vertex_scale / chance_to_learn(&loss, weight), values, sums);
        if (witnesses && reply.s7 > 0 && weight > loss.witness && !(witnesses[record.x] & witness))
            atomic_or(witnesses + record.x, witness);
    }
}
