/* Any number of points, gathered into a fixed number of cells. All Local. */
#ifndef SHOAL_BINS_H
#define SHOAL_BINS_H

#include "plot/figure.h"

typedef struct {
    shoal_point sum;
    double count;
} shoal_bin;

typedef struct {
    shoal_span x, y;
    size_t columns, rows;
    shoal_bin *cells;
} shoal_bins;

/* Gives bins whose other members are set their cells, which the caller frees. */
shoal_status shoal_bins_allocate(shoal_bins *bins, shoal_error *err);
/* Leaves out a point that lies beyond the spans, and returns false. */
bool shoal_bins_add(shoal_bins *bins, double x, double y, double value);

/* Of bins with one row: the stretch of x that is left without this share of the points at each end. */
shoal_span shoal_bins_bulk(const shoal_bins *bins, double share);

typedef enum { SHOAL_MEAN_VALUE, SHOAL_POINT_COUNT } shoal_bin_figure;

/* Adds a point for each cell that has any: a dot at their mean position, or a tile that fills the cell. */
void shoal_bins_fill_layer(const shoal_bins *bins, shoal_bin_figure figure, shoal_layer *layer);

#endif
