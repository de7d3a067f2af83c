/* Gradient descent on the loss of whole rays. With w the chance that a ray ends at a sample, the loss is a
 * function of sums of w times something, so its slope in w is each sample's "price". */
#include "scene/field.cl"
#include "scene/pixels.cl"
#include "scene/sums.cl"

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
    return (int2)(mul_hi(offset + nth * 0xC13FA9A9U, (uint)width),
                  mul_hi(scramble(offset) + nth * 0x91E10DA5U, (uint)height));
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

INLINE float depth_unit(const forest *trees)
{
    const int3 sides = trees->box_high - trees->box_low;
    return 1.0F / max(sides.x, max(sides.y, sides.z));
}

/* The part of a sample's price that the rest of the ray does not affect. */
INLINE float own_price(const shoal_loss *loss, const forest *trees, const crossing *across, float3 colour)
{
    return loss->colour_variance * dot(colour, colour) +
           (touches_box(trees, across->in.low, across->in.shift) ? loss->inside : loss->outside);
}

/* A stretch is its start, its transparency, and the sums of w times colour, depth, distance to the
 * stretch's other samples, and own price. */
kernel void forward(FOREST_PARAMETERS, global const uint8 *corners, global const float8 *values,
                    shoal_loss loss, uint count, global const float8 *rays, global float8 *stretches)
{
    const uint index = get_global_id(0);
    if (index >= count) return;
    const forest trees = FOREST;
    const float unit = depth_unit(&trees);
    walk path = start_walk(&trees, load_ray(rays[index]));
    float start = INFINITY, visibility = 1, depth = 0, spread = 0, price = 0;
    float3 colour = 0;
    crossing across;
    while (visibility > LEAST_VISIBILITY && cross_next(&trees, &path, true, &across)) {
        const sample taken = take_sample(corners, values, &path, &across);
        const float weight = visibility * chance_to_stop(taken.thickness);
        start = lesser(start, across.near);
        colour += weight * taken.colour;
        spread += 2 * weight * (unit * taken.t * (1 - visibility) - depth);
        depth += weight * unit * taken.t;
        price += weight * own_price(&loss, &trees, &across, taken.colour);
        visibility -= weight;
    }
    stretches[index] = (float8)(start, visibility, colour, depth, spread, price);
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
 * visibility and depth before it; the sum of w times price from it on; and the ray's opacity and depth. */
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
    const float3 colour = whole.s234 + left * behind.colour, gain = 1 + exposures[view].s123;
    float3 error = clamp(gain * colour - target.xyz, -loss.outlier, loss.outlier);
    error = target.xyz > 0.99F && error > 0 ? (float3)0 : error; /* the sensor was saturated */
    const float3 slope = gain * error - 2 * loss.colour_variance * colour;
    const float3 sky_slope = left * loss.shared_scale * (slope + 2 * loss.colour_variance * behind.colour);
    add_to_sums(exposure_sums + view, (float8)(0, loss.shared_scale * error * colour, 0, 0, 0, 0));
    for (int corner = 0; corner < 4; corner++)
        add_to_sums(sky_sums + behind.vertices[corner],
                    (float8)(0, behind.weights[corner] * sky_slope, 0, 0, 0, 0));

    const float sky_price =
        dot(slope + loss.colour_variance * behind.colour, behind.colour) + loss.translucency * (1 - 2 * left);
    float8 before = clear;
    FOR_EACH_STRETCH(rank, inbox, share, own)
    {
        /* Pairs of later samples count twice in the prices from here on, and mixed pairs once. */
        const float mixed = 2 * ((1 - before.s1) * (whole.s5 - before.s5) - before.s5 * (before.s1 - left));
        const float ahead = dot(slope, whole.s234 - before.s234) + whole.s7 - before.s7 + left * sky_price +
                            loss.depth_spread * (2 * (whole.s6 - before.s6) - mixed);
        outbox[rank * share.count + own] = (float8)(slope, before.s1, before.s5, ahead, 1 - left, whole.s5);
        before = join(before, inbox[rank * share.count + own]);
    }
}

INLINE void spread_gradient(const shoal_loss *loss, const sample *taken, float weight, float8 gradient,
                            uint random, global const float8 *values, global long4 *sums)
{
    const float8 roughness =
        weight * (float8)(loss->rough_density, (float3)loss->rough_colour, (float3)loss->rough_colour, 0);
    if (weight < loss->faint) {
        const int3 high =
            convert_float3((uint3)(random, random >> 10, random >> 20) & 1023) < 1024 * taken->within;
        const uint4 face = high.z ? taken->corners.all.hi : taken->corners.all.lo;
        const uint2 edge = high.y ? face.hi : face.lo;
        const uint vertex = high.x ? edge.hi : edge.lo;
        add_to_sums(sums + vertex,
                    loss->vertex_scale *
                        (gradient + 8 * roughness * clamp(values[vertex] - taken->mean, -1.0F, 1.0F)));
        return;
    }
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        const uint vertex = taken->corners.each[corner];
        const float8 smoothing = roughness * clamp(values[vertex] - taken->mean, -1.0F, 1.0F);
        add_to_sums(sums + vertex,
                    loss->vertex_scale * (corner_weight(corner, taken->within) * gradient + smoothing));
    }
}

kernel void backward(FOREST_PARAMETERS, global const uint8 *corners, global const float8 *values,
                     shoal_loss loss, uint count, global const float8 *rays, global const float8 *stretches,
                     global const float8 *replies, ulong first, uint views, global long4 *sums,
                     global uint *witnesses)
{
    const uint index = get_global_id(0);
    if (index >= count || stretches[index].s0 == INFINITY) return;
    const forest trees = FOREST;
    const float8 reply = replies[index];
    const float3 slope = reply.s012;
    const float unit = depth_unit(&trees), opacity = reply.s6, whole_depth = reply.s7;
    const uint witness = 1U << view_of_ray(first + index, views) % 32, key = scramble(first + index);
    float visibility = reply.s3, depth = reply.s4, ahead = reply.s5;
    ray along = load_ray(rays[index]);
    along.near = stretches[index].s0;
    walk path = start_walk(&trees, along);
    crossing across;
    while (visibility > LEAST_VISIBILITY && cross_next(&trees, &path, true, &across)) {
        const sample taken = take_sample(corners, values, &path, &across);
        const float weight = visibility * chance_to_stop(taken.thickness), own_depth = unit * taken.t;
        const float distances = own_depth * (2 * (1 - visibility) - opacity) - (2 * depth - whole_depth);
        const float price = dot(slope, taken.colour) + own_price(&loss, &trees, &across, taken.colour) +
                            2 * loss.depth_spread * distances;
        visibility -= weight;
        depth += weight * own_depth;
        ahead -= weight * price;
        if (weight * loss.vertex_scale < 8) continue; /* it would round to nothing */

        const float3 in_colour = weight * (slope + 2 * loss.colour_variance * taken.colour);
        const float3 in_slopes =
            dot(in_colour, taken.value.s123) * path.direction + weight * loss.slopes * taken.value.s456;
        /* Behind the end of the walk only rounding is left of the prices, which a thick cell would magnify.
         */
        const float in_density = lesser(taken.thickness, 8) * (visibility * price - ahead);
        const int3 low = across.in.low;
        spread_gradient(&loss, &taken, weight, (float8)(in_density, taken.shade * in_colour, in_slopes, 0),
                        scramble(key + low.x + 4099 * (low.y + 4099U * low.z)), values, sums);
        if (witnesses && weight > loss.witness && !(witnesses[across.in.cell] & witness))
            atomic_or(witnesses + across.in.cell, witness);
    }
}

/* RMSProp, on the vertices that the batch reached. The last moment corrects the others for their start at 0.
 */
kernel void descend(uint count, shoal_descent descent, global float8 *values, global long4 *sums,
                    global float8 *moments)
{
    const uint vertex = get_global_id(0);
    if (vertex >= count) return;
    const long4 pairs = sums[vertex];
    if (!(pairs.s0 | pairs.s1 | pairs.s2 | pairs.s3)) return;
    float8 gradient = read_sums(pairs);
    gradient.s7 = 1;
    const float8 moment = descent.memory * moments[vertex] + (1 - descent.memory) * gradient * gradient;
    const float8 step =
        vload8(0, descent.rates) * gradient * native_rsqrt(moment * (1 / moment.s7) + descent.floor);
    values[vertex] = min(max(values[vertex] - step, vload8(0, descent.lowest)), vload8(0, descent.highest));
    moments[vertex] = moment;
    sums[vertex] = 0;
}

/* The scene keeps the views' mean exposure. */
kernel void centre_exposures(uint views, global float8 *exposures)
{
    if (get_global_id(0)) return;
    float8 total = 0;
    for (uint view = 0; view < views; view++) total += exposures[view];
    for (uint view = 0; view < views; view++) exposures[view] -= total / views;
}
