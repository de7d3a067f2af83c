/* Fresh poses: the first population, and the scouts that look for a robot that is lost. */
/* Checked with: -DLANES=4 -DGROUP=128 -DIS_GPU=1 -DHAS_LASER=1 */
#include "localize/sensors.cl"

/* A point on the circle round a beacon, and the heading that gives its bearing from there. */
INLINE poses draw_on_circles(draws uniform, shoal_view view, global const float *readings)
{
    float_lanes choice = {uniform.value[0]}, x, y, range, bearing;
    for (int lane = 0; lane < LANES; lane++) {
        const long chosen = min((long)(choice.each[lane] * (float)view.count), view.count - 1);
        const shoal_beacon_reading seen =
            ((global const shoal_beacon_reading *)readings)[view.first + chosen];
        x.each[lane] = seen.beacon_x;
        y.each[lane] = seen.beacon_y;
        range.each[lane] = seen.range;
        bearing.each[lane] = seen.bearing_gain > 0 ? atan2(seen.towards_y, seen.towards_x) : INFINITY;
    }
    const floats direction = FMA(uniform.value[1], 2 * M_PI_F, -M_PI_F);
    const floats theta = wrap(isinf(bearing.all) ? 2 * M_PI_F * uniform.value[2] : direction - bearing.all);
    floats east, cosine;
    const floats north = lanes_sincos(direction, &east), sine = lanes_sincos(theta, &cosine);
    return (poses){x.all - range.all * east - cosine * view.mount_x + sine * view.mount_y,
                   y.all - range.all * north - sine * view.mount_x - cosine * view.mount_y, theta};
}

/* The part of a box or of a list of cells that a draw falls in, in units of 2^-64 of the whole. */
typedef struct {
    ulong first, size;
} stratum;

INLINE poses draw_poses(const shoal_pose_source *source, draws uniform, stratum part, shoal_grid_frame grid,
                        global const uint *cells)
{
    const float *centre = source->centre, *spread = source->spread;
    if (source->kind == SHOAL_FROM_GAUSSIAN) {
        const draws noise = to_gaussian(uniform);
        return (poses){FMA(spread[0], noise.value[0], centre[0]), FMA(spread[1], noise.value[1], centre[1]),
                       wrap(FMA(spread[2], noise.value[2], centre[2]))};
    }
    const floats theta = FMA(uniform.value[3], 2 * M_PI_F, -M_PI_F);
    float_lanes along = {uniform.value[0]}, column, row;
    for (int lane = 0; lane < LANES; lane++) {
        const ulong place = part.first + mul_hi(part.size, (ulong)(along.each[lane] * 0x1p64F));
        const uint cell = source->kind == SHOAL_FROM_CELLS ? cells[mul_hi(place, (ulong)source->cells)] : 0;
        const uint width = max(grid.width, 1), cell_row = cell / width;
        along.each[lane] = (float)place * 0x1p-63F - 1;
        column.each[lane] = (float)(cell % width);
        row.each[lane] = (float)cell_row;
    }
    if (source->kind == SHOAL_FROM_BOX)
        return (poses){FMA(spread[0], along.all, centre[0]),
                       FMA(spread[1], 2 * uniform.value[1] - 1, centre[1]), theta};
    const floats across = (column.all + uniform.value[1]) / grid.cells_a_metre,
                 up = (row.all + uniform.value[2]) / grid.cells_a_metre;
    return (poses){grid.origin_x + grid.cosine * across - grid.sine * up,
                   grid.origin_y + grid.sine * across + grid.cosine * up, theta};
}

/* An even start is stratified: a run of particles shares a patch of ground, and fans out over the headings.
 * That leaves fewer gaps, and the beams of neighbours end in the same lines of the cache. A run is whole
 * packs. */
kernel TILE_KERNEL void start(global floats *xs, global floats *ys, global floats *thetas,
                              shoal_portion portion, long total, long run, shoal_pose_source source,
                              shoal_dice dice, shoal_grid_frame grid, global const uint *cells)
{
    for (int turn = 0; turn < PACKS_AN_ITEM; turn++) {
        const long pack = pack_of((long)get_group_id(0), turn), first = portion.first + pack * LANES;
        if (first >= total) return;
        const long run_first = first - first % run, run_size = min(run, total - run_first);
        const ulong each = ULONG_MAX / total;
        draws uniform = draw_uniform(dice, first);
        float_lanes heading = {uniform.value[3]};
        for (int lane = 0; source.kind != SHOAL_FROM_GAUSSIAN && lane < LANES; lane++)
            heading.each[lane] = ((float)(first - run_first + lane) + heading.each[lane]) / (float)run_size;
        uniform.value[3] = heading.all;
        const poses at =
            draw_poses(&source, uniform, (stratum){run_first * each, run_size * each}, grid, cells);
        xs[pack] = at.x;
        ys[pack] = at.y;
        thetas[pack] = at.theta;
    }
}

/* Keeps the cheapest: x, y, theta and its cost. */
INLINE float4 choose_best(float4 best, poses at, floats costs)
{
    const float_lanes x = {at.x}, y = {at.y}, theta = {at.theta}, cost = {costs};
    for (int lane = 0; lane < LANES; lane++)
        if (cost.each[lane] < best.w)
            best = (float4)(x.each[lane], y.each[lane], theta.each[lane], cost.each[lane]);
    return best;
}

/* A work-item finds one party's pose: the best fit among some broods drawn from the source, and then among
 * further broods ever nearer to the best so far. With no broods it is a plain draw. */
kernel void send_scouts(global float *xs, global float *ys, global float *thetas, global float *costs,
                        shoal_portion portion, shoal_scouts scouts, long first_party, shoal_dice dice,
                        shoal_view view, global const float *readings, global const uchar *field,
                        global const uint *cells)
{
    const long party = first_party + (long)get_global_id(0);
    const long first = scouts.first + party * scouts.party_size * scouts.stride - portion.first;
    if (first >= portion.count) return;
    const int wide_broods = scouts.wide_broods, broods = max(wide_broods + scouts.near_broods, 1);
    float4 best = INFINITY;
    shoal_pose_source near = {0, SHOAL_FROM_GAUSSIAN, {0}, {0.25F, 0.25F, 0.1F}};
    for (int brood = 0; brood < broods; brood++) {
        const bool is_near = brood >= wide_broods && brood > 0;
        for (int part = 0; part < (wide_broods ? SHOAL_BROOD : 1); part += LANES) {
            const draws uniform = draw_uniform(dice, (party * broods + brood) * SHOAL_BROOD + part);
            const shoal_pose_source from = is_near ? near : scouts.source;
            const poses at = from.kind == SHOAL_FROM_CIRCLES
                                 ? draw_on_circles(uniform, view, readings)
                                 : draw_poses(&from, uniform, (stratum){0, ULONG_MAX}, view.grid, cells);
            best = choose_best(best, at, wide_broods ? cost_of_view(at, view, readings, field) : (floats)0);
        }
        near.centre[0] = best.x;
        near.centre[1] = best.y;
        near.centre[2] = best.z;
        for (int k = 0; is_near && k < 3; k++) near.spread[k] *= 0.7F;
    }
    for (long member = 0, i = first; member < scouts.party_size && i < portion.count;
         member++, i += scouts.stride) {
        if (i < 0) continue;
        xs[i] = best.x;
        ys[i] = best.y;
        thetas[i] = best.z;
        costs[i] = scouts.cost;
    }
}
