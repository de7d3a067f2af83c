#ifndef SHOAL_AFFINE_CL
#define SHOAL_AFFINE_CL

#include "device/lanes.cl"
#include "track/arguments.h"

INLINE real map_coordinate(const shoal_affine_map *map, int row, const real *from)
{
    real sum = map->offset[row];
    for (int i = 0; i < SHOAL_SAMPLE_COORDINATES; i++) sum = FMA(map->matrix[row][i], from[i], sum);
    return sum;
}

#endif
