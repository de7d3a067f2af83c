#include "scene/regions.h"

uint64_t shoal_region_volume(const shoal_region *region)
{
    uint64_t volume = 1;
    for (int axis = 0; axis < 3; axis++) volume *= (uint64_t)(region->high[axis] - region->low[axis]);
    return volume;
}

uint64_t shoal_region_block(const shoal_region *region, const int blocks[3], uint64_t nth)
{
    uint64_t index = 0, stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t side = (uint64_t)(region->high[axis] - region->low[axis]);
        index += stride * ((uint64_t)region->low[axis] + nth % side);
        nth /= side;
        stride *= (uint64_t)blocks[axis];
    }
    return index;
}

static double weigh(const shoal_region *region, const int blocks[3], const uint64_t *weights)
{
    uint64_t total = 0;
    const uint64_t volume = shoal_region_volume(region);
    for (uint64_t nth = 0; nth < volume; nth++) total += weights[shoal_region_block(region, blocks, nth)];
    return (double)total;
}

/* Leaves the lower part in *lower. Of two cuts that balance alike, the one through less weight is the better,
 * since it makes a smaller border. A single block leaves the upper part empty. */
static shoal_region cut(shoal_region *lower, double lower_share, const int blocks[3], const uint64_t *weights)
{
    const shoal_region whole = *lower;
    shoal_region upper = {0};
    const double total = weigh(&whole, blocks, weights);
    double least_cost = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double below = 0;
        for (int plane = whole.low[axis] + 1; plane < whole.high[axis]; plane++) {
            shoal_region slab = whole;
            slab.low[axis] = plane - 1;
            slab.high[axis] = plane;
            const double weight = weigh(&slab, blocks, weights);
            below += weight;
            const double cost =
                fmax(below / lower_share, (total - below) / (1 - lower_share)) + 0.25 * weight;
            if (cost >= least_cost) continue;
            least_cost = cost;
            *lower = upper = whole;
            lower->high[axis] = upper.low[axis] = plane;
        }
    }
    return upper;
}

void shoal_regions_cut(const int blocks[3], const uint64_t *weights, int ranks, shoal_region *regions)
{
    /* A group of ranks keeps its region at its first. Each round halves every group. */
    regions[0] = (shoal_region){.high = {blocks[0], blocks[1], blocks[2]}};
    for (int64_t groups = 1; groups < ranks; groups *= 2) {
        for (int64_t group = 0; group < groups; group++) {
            const int64_t first = group * ranks / groups, end = (group + 1) * ranks / groups;
            const int64_t middle = (2 * group + 1) * ranks / (2 * groups);
            if (middle > first && middle < end)
                regions[middle] =
                    cut(&regions[first], (double)(middle - first) / (double)(end - first), blocks, weights);
        }
    }
}
