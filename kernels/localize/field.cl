/* The likelihood field: what a beam costs that ends in each cell, by its distance from the nearest occupied
 * one. The distance is exact up to reach cells, beyond which every beam costs the most. */
#include "localize/arguments.h"

#pragma OPENCL FP_CONTRACT OFF

/* For the map's rows, with their margins. */
kernel void measure_rows(global const uchar *cells, uchar occupied, shoal_grid_frame grid, int reach,
                         global ushort *gaps)
{
    const long i = (long)get_global_id(0), width = grid.width + 2 * grid.margin, row = i / width;
    if (row >= grid.height) return;
    const int column = (int)(i % width) - grid.margin;
    int gap = reach;
    for (int other = max(column - reach, 0); other < min(column + gap, grid.width); other++)
        if (cells[row * grid.width + other] == occupied) gap = (int)abs(other - column);
    gaps[i] = (ushort)gap;
}

kernel void price_cells(global const ushort *gaps, shoal_grid_frame grid, int reach, float cost_a_square,
                        float outlier, global uchar *field)
{
    const long i = (long)get_global_id(0), width = grid.width + 2 * grid.margin;
    const int column = (int)(i % (width + 1)), row = (int)(i / (width + 1)) - grid.margin;
    if (row > grid.height + grid.margin) return;
    const bool is_beyond = column == width || row == grid.height + grid.margin;
    int square = reach * reach;
    for (int other = max(row - reach, 0); !is_beyond && other < min(row + reach, grid.height); other++) {
        const int gap = gaps[other * width + column];
        square = min(square, gap * gap + (other - row) * (other - row));
    }
    const float likelihood = (1 - outlier) * exp2(-cost_a_square * (float)square) + outlier;
    field[SHOAL_FIELD_INDEX((long)column, row + grid.margin, grid.height + 2 * grid.margin)] =
        square < reach * reach ? convert_uchar_sat_rte(UCHAR_MAX * log2(likelihood) / log2(outlier))
                               : UCHAR_MAX;
}
