/* Which blocks each rank owns. All Local: every rank works out the same answer from the same numbers. */
#ifndef SHOAL_REGIONS_H
#define SHOAL_REGIONS_H

#include "scene/scene.h"

/* Cuts the blocks by planes into one box for each rank, of about equal weight. Weights run x fastest. */
void shoal_regions_cut(const int blocks[3], const uint64_t *weights, int ranks, shoal_region *regions);

uint64_t shoal_region_volume(const shoal_region *region);
/* The index among all blocks of a region's nth. */
uint64_t shoal_region_block(const shoal_region *region, const int blocks[3], uint64_t nth);

static inline uint64_t shoal_grid_block_count(const shoal_grid *grid)
{
    return (uint64_t)grid->blocks[0] * (uint64_t)grid->blocks[1] * (uint64_t)grid->blocks[2];
}

static inline int shoal_block_coordinate(const int blocks[3], uint64_t index, int axis)
{
    for (int before = 0; before < axis; before++) index /= (uint64_t)blocks[before];
    return (int)(index % (uint64_t)blocks[axis]);
}

#endif
