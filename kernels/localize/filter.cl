/* Moves the particles and adds to their costs. With what it includes, this is the filter's one program. */
/* Checked with: -DLANES=4 -DGROUP=128 -DIS_GPU=1 -DHAS_LASER=1 */
#include "localize/resample.cl"
#include "localize/scatter.cl"
#include "localize/survey.cl"

INLINE poses move(poses at, const shoal_motion *motion, draws noise)
{
    floats moves[SHOAL_MOVES], cosine;
    for (int i = 0; i < SHOAL_MOVES; i++) {
        moves[i] = motion->mean[i];
        for (int j = 0; j <= i; j++) moves[i] = FMA(motion->mixture[i][j], noise.value[j], moves[i]);
    }
    const floats sine = lanes_sincos(at.theta + moves[SHOAL_VEER], &cosine);
    return (poses){at.x + FMA(cosine, moves[SHOAL_FORWARD], -sine * moves[SHOAL_SIDEWAYS]),
                   at.y + FMA(sine, moves[SHOAL_FORWARD], cosine * moves[SHOAL_SIDEWAYS]),
                   wrap(at.theta + moves[SHOAL_TURN])};
}

/* Stores a pack's costs, and returns the lesser of them and the least so far. */
INLINE floats keep_costs(global floats *costs, shoal_portion portion, long pack, floats cost, floats least)
{
    cost = cost > 0 ? cost : (floats)0;
    costs[pack] = cost;
    return is_present(portion, pack) && cost < least ? cost : least;
}

/* Floats that are not negative are ordered as their bits are. */
INLINE void report_least(floats least, local uint *of_group, global uint *of_rank)
{
    const uint_lanes lanes = {LANED(as_uint)(least)};
    uint own = UINT_MAX;
    for (int lane = 0; lane < LANES; lane++) own = min(own, lanes.each[lane]);
    if (get_local_id(0) == 0) *of_group = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(of_group, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_min(of_rank, *of_group);
}

kernel TILE_KERNEL void advance(global floats *xs, global floats *ys, global floats *thetas,
                                global floats *costs, shoal_portion portion, shoal_motion motion,
                                shoal_dice dice, shoal_view view, global const float *readings,
                                global const uchar *field, global floats *view_costs, global uint *least_cost)
{
    local uint of_group;
    floats least = INFINITY;
    for (int turn = 0; turn < PACKS_AN_ITEM; turn++) {
        const long pack = pack_of((long)get_group_id(0), turn);
        poses at = {xs[pack], ys[pack], thetas[pack]};
        const floats before = portion.is_even ? (floats)0 : costs[pack] - portion.least_cost;
        if (motion.is_moving) {
            at = move(at, &motion, to_gaussian(draw_uniform(dice, portion.first + pack * LANES)));
            xs[pack] = at.x;
            ys[pack] = at.y;
            thetas[pack] = at.theta;
        }
        const floats added = cost_of_view(at, view, readings, field);
        view_costs[pack] = added;
        least = keep_costs(costs, portion, pack, before + added, least);
    }
    report_least(least, &of_group, least_cost);
}

/* Takes back a share of what the last view cost. */
kernel TILE_KERNEL void soften(global floats *costs, shoal_portion portion, float share,
                               global const floats *view_costs, global uint *least_cost)
{
    local uint of_group;
    floats least = INFINITY;
    for (int turn = 0; turn < PACKS_AN_ITEM; turn++) {
        const long pack = pack_of((long)get_group_id(0), turn);
        least = keep_costs(costs, portion, pack, FMA(-share, view_costs[pack], costs[pack]), least);
    }
    report_least(least, &of_group, least_cost);
}
