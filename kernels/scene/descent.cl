/* Going down the gradient, and tidying the exposures and the sky afterwards. */
#include "scene/field.cl"
#include "scene/sums.cl"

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

/* The scene keeps the views' mean exposure. This is one work-group. */
kernel void centre_exposures(uint views, global float8 *exposures)
{
    local float8 parts[SHOAL_CENTRING_GROUP];
    const uint own = (uint)get_local_id(0), step = (uint)get_local_size(0);
    float8 total = 0;
    for (uint view = own; view < views; view += step) total += exposures[view];
    parts[own] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    total = 0;
    for (uint i = 0; i < step; i++) total += parts[i];
    for (uint view = own; view < views; view += step) exposures[view] -= total / views;
}

/* Leaves a first moment only where the sky has shown, and has little doubt. Only rays that mostly reach the
 * sky move its doubt. */
kernel void judge_sky(global const float8 *sky, global float8 *moments, float least_moment, float most_doubt)
{
    const uint vertex = get_global_id(0);
    if (vertex >= SHOAL_SKY_SIDE * SHOAL_SKY_SIDE) return;
    if (moments[vertex].s0 <= least_moment * moments[vertex].s7 || sky[vertex].s0 > most_doubt)
        moments[vertex].s0 = 0;
}

/* Fills in the rest from the nearest of those, with more doubt the farther they are. */
kernel void complete_sky(global float8 *sky, global const float8 *moments)
{
    const uint vertex = get_global_id(0);
    if (vertex >= SHOAL_SKY_SIDE * SHOAL_SKY_SIDE || moments[vertex].s0 > 0) return;
    float4 total = 0;
    float total_weight = 0;
    for (uint other = 0; other < SHOAL_SKY_SIDE * SHOAL_SKY_SIDE; other++) {
        if (moments[other].s0 == 0) continue;
        const float3 apart = direction_of_sky(vertex) - direction_of_sky(other);
        const float nearness = 1 / (dot(apart, apart) + 0.01F), weight = nearness * nearness * nearness;
        total += weight * (sky[other].lo + (float4)(0.03F * fast_length(apart), 0, 0, 0));
        total_weight += weight;
    }
    if (total_weight > 0) sky[vertex].lo = total / total_weight;
}
