/* Sums over the population: its mass, its moments, and how many bins it occupies. */
/* Checked with: -DLANES=4 -DGROUP=128 -DIS_GPU=1 -DHAS_LASER=1 */
#include "localize/packs.cl"

enum { PARTS = GROUP < 16 ? GROUP : 16 };

INLINE void add_moments(floats *sums, floats weights, poses at, const shoal_gate *gate)
{
    const floats offsets[3] = {at.x - gate->centre[0], at.y - gate->centre[1],
                               wrap(at.theta - gate->centre[2])};
    floats products[6], distance = 0;
    for (int i = 0, k = 0; i < 3; i++)
        for (int j = i; j < 3; j++, k++) {
            products[k] = offsets[i] * offsets[j];
            distance = FMA(gate->form[k], products[k], distance);
        }

    weights = distance <= 1 ? weights : (floats)0;
    sums[SHOAL_SUM_WEIGHT] += weights;
    for (int i = 0; i < 3; i++)
        sums[SHOAL_SUM_FIRST + i] = FMA(weights, offsets[i], sums[SHOAL_SUM_FIRST + i]);
    for (int k = 0; k < 6; k++)
        sums[SHOAL_SUM_SECOND + k] = FMA(weights, products[k], sums[SHOAL_SUM_SECOND + k]);
}

INLINE ulong total_mass(uints masses)
{
    const uint_lanes lanes = {masses};
    ulong total = 0;
    for (int lane = 0; lane < LANES; lane++) total += lanes.each[lane];
    return total;
}

/* Writes each tile's sums into a column of rows, and its mass into masses too unless that is null. The least
 * cost is the fresh one, unless that is null. */
kernel TILE_KERNEL void survey(global const floats *xs, global const floats *ys, global const floats *thetas,
                               global const floats *costs, shoal_portion portion, float unit_mass,
                               int takes_moments, shoal_gate gate, global long *rows, global ulong *masses,
                               global const float *fresh_least, global float *next_least)
{
    local float cells[SHOAL_SUMS][GROUP + PARTS];
    local ulong mass_cells[GROUP];
    const int item = (int)get_local_id(0), taken = takes_moments ? SHOAL_SUMS : 1;
    const long tile = (long)get_group_id(0), tiles = (long)get_num_groups(0);
    if (fresh_least) portion.least_cost = *fresh_least;
    floats sums[SHOAL_SUMS];
    ulong mass = 0;
    for (int i = 0; i < SHOAL_SUMS; i++) sums[i] = 0;
    for (int turn = 0; turn < PACKS_AN_ITEM; turn++) {
        const long pack = pack_of(tile, turn);
        const floats weights = weights_of(costs, portion, pack);
        mass += total_mass(masses_of(weights, unit_mass));
        sums[SHOAL_SUM_SQUARES] = FMA(weights, weights, sums[SHOAL_SUM_SQUARES]);
        if (takes_moments) add_moments(sums, weights, (poses){xs[pack], ys[pack], thetas[pack]}, &gate);
    }
    mass_cells[item] = mass;
#pragma unroll
    for (int i = 0; i < SHOAL_SUMS; i++) {
        if (i >= taken) break;
        const float_lanes lanes = {sums[i]};
        float own = 0;
        for (int lane = 0; lane < LANES; lane++) own += lanes.each[lane];
        cells[i][item] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int job = item; job < taken * PARTS; job += GROUP) {
        float sum = 0;
        for (int k = job % PARTS; k < GROUP; k += PARTS) sum += cells[job / PARTS][k];
        cells[job / PARTS][job % PARTS] = sum;
    }
    /* The last work-items are idle meanwhile. */
    const int mass_part = GROUP - 1 - item;
    if (mass_part < PARTS) {
        mass = 0;
        for (int k = mass_part; k < GROUP; k += PARTS) mass += mass_cells[k];
        mass_cells[mass_part] = mass;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = item; i < SHOAL_SUMS; i += GROUP) {
        float sum = 0;
        for (int part = 0; i < taken && part < PARTS; part++) sum += cells[i][part];
        rows[tiles * 2 * i + tile] = convert_long_sat(sum);
        rows[tiles * (2 * i + 1) + tile] =
            convert_int_sat_rte((sum - trunc(sum)) * (float)(1 << SHOAL_FRACTION_BITS));
    }
    if (item != GROUP - 1) return;
    mass = 0;
    for (int part = 0; part < PARTS; part++) mass += mass_cells[part];
    rows[SHOAL_MASS_ROW * tiles + tile] = (long)mass;
    if (masses) masses[tile] = mass;
    rows[SHOAL_LEAST_ROW * tiles + tile] = tile == 0 ? as_uint(portion.least_cost) : 0;
    if (tile == 0) *next_least = INFINITY;
}

/* A HyperLogLog sketch of the bins that resampling would keep: a particle counts with the chance that it
 * survives. Each register holds the most leading zeros, plus one, among the hashes that chose it. */
kernel void sketch_bins(global const float *xs, global const float *ys, global const float *thetas,
                        global const float *costs, shoal_portion portion, float mean_weight,
                        float bins_a_metre, float bins_a_radian, global uint *registers)
{
    const long i = (long)get_global_id(0);
    if (i >= portion.count) return;
    const uint golden_ratio = 0x9E3779B9U;
    const float chance = (float)((uint)(portion.first + i) * golden_ratio) * 0x1p-32F;
    if (!portion.is_even && exp2(portion.least_cost - costs[i]) <= chance * mean_weight) return;
    const int4 bin = convert_int4_sat_rtn(
        (float4)(xs[i] * bins_a_metre, ys[i] * bins_a_metre, thetas[i] * bins_a_radian, 0));
    const uint4 hash = random_bits(0, (uint)bin.z, upsample((uint)bin.x, (uint)bin.y));
    volatile global uint *chosen = registers + (hash.x >> (32 - SHOAL_SKETCH_BITS));
    /* Registers only grow, so a stale reading costs no more than a needless atomic. */
    if (*chosen <= clz(hash.y)) atomic_max(chosen, clz(hash.y) + 1);
}
