/* Fills some of the slots of a systematic resampling with copies of this rank's particles. */
/* Checked with: -DLANES=4 -DGROUP=128 -DIS_GPU=1 -DHAS_LASER=1 */
#include "localize/comb.h"
#include "localize/packs.cl"

#define SUM ulong
#include "primitives/group.cl"

/* Masses up to the start of each tile, and up to the end of the last. */
typedef struct {
    global const ulong *within;
    ulong before, own;
    long tiles;
} ledger;

INLINE ulong mass_before(const ledger *masses, long tile)
{
    return masses->before + (tile < masses->tiles ? masses->within[tile] : masses->own);
}

INLINE long find_tile(const ledger *masses, shoal_comb comb, long slot)
{
    long tile = 0;
    for (long after = masses->tiles; after - tile > 1;) {
        const long middle = (tile + after) / 2;
        if ((long)shoal_comb_slots_before(comb, mass_before(masses, middle)) <= slot)
            tile = middle;
        else
            after = middle;
    }
    return tile;
}

/* The wanted slots are cut where a tile's share of them starts, and at every SHOAL_SLOTS_A_GROUP. A
 * work-group fills one piece: the first groups take those that start at a regular cut, and the rest one
 * tile's first. Slot s goes to to_x[s - to_first], and each further coordinate a pitch further on in its
 * buffer. */
kernel TILE_KERNEL void resample(global const float *xs, global const float *ys, global const float *thetas,
                                 global const floats *costs, shoal_portion portion, float unit_mass,
                                 global const ulong *masses_within, ulong masses_before, ulong own_mass,
                                 shoal_comb comb, long first_wanted, long end_wanted, global float *to_x,
                                 global float *to_y, global float *to_theta, long to_first, long pitch)
{
    local group_scratch scratch;
    local uints ends[PACKS_A_TILE];
    const ledger masses = {masses_within, masses_before, own_mass,
                           (portion.count + SHOAL_TILE - 1) / SHOAL_TILE};
    const long group = (long)get_group_id(0), cuts = (long)get_num_groups(0) - masses.tiles;
    const long cut = first_wanted + (group < cuts ? (group + 1) * SHOAL_SLOTS_A_GROUP : 0);
    const long tile = group < cuts ? find_tile(&masses, comb, cut) : group - cuts;
    const ulong start_mass = mass_before(&masses, tile);
    const long tile_first = (long)shoal_comb_slots_before(comb, start_mass), first = max(tile_first, cut);
    const long next_cut = first + SHOAL_SLOTS_A_GROUP - (first - first_wanted) % SHOAL_SLOTS_A_GROUP;
    const long end =
        min(min(end_wanted, next_cut), (long)shoal_comb_slots_before(comb, mass_before(&masses, tile + 1)));
    if (first >= end || (group < cuts && tile_first == cut)) return;

    const int first_pack = (int)get_local_id(0) * PACKS_AN_ITEM;
    uint_lanes own[PACKS_AN_ITEM];
    ulong mass = 0, tile_mass;
    for (int i = 0; i < PACKS_AN_ITEM; i++) {
        own[i].all = masses_of(weights_of(costs, portion, tile * PACKS_A_TILE + first_pack + i), unit_mass);
        for (int lane = 0; lane < LANES; lane++) mass += own[i].each[lane];
    }
    mass = start_mass + group_scan(&scratch, mass, &tile_mass);
    for (int i = 0; i < PACKS_AN_ITEM; i++) {
        for (int lane = 0; lane < LANES; lane++) {
            mass += own[i].each[lane];
            own[i].each[lane] = (uint)(clamp((long)shoal_comb_slots_before(comb, mass), first, end) - first);
        }
        ends[first_pack + i] = own[i].all;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint slot = get_local_id(0); slot < (uint)(end - first); slot += GROUP) {
        uint parent = 0;
#pragma unroll
        for (uint reach = SHOAL_TILE / 2; reach > 0; reach /= 2)
            parent += ((local const uint *)ends)[parent + reach - 1] <= slot ? reach : 0;
        const long from = tile * SHOAL_TILE + parent, to = first - to_first + slot;
        const float x = xs[from], y = ys[from], theta = thetas[from];
        to_x[to] = x;
        to_y[to + pitch] = y;
        to_theta[to + 2 * pitch] = theta;
    }
}
