#include "plot/bins.h"

#include <stdlib.h>

shoal_status shoal_bins_allocate(shoal_bins *bins, shoal_error *err)
{
    bins->cells = calloc(bins->columns * bins->rows, sizeof *bins->cells);
    return bins->cells ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a plot");
}

bool shoal_bins_add(shoal_bins *bins, double x, double y, double value)
{
    const double column = (x - bins->x.low) / (bins->x.high - bins->x.low) * (double)bins->columns,
                 row = (y - bins->y.low) / (bins->y.high - bins->y.low) * (double)bins->rows;
    if (!(column >= 0 && column < (double)bins->columns && row >= 0 && row < (double)bins->rows))
        return false;
    shoal_bin *cell = &bins->cells[(size_t)row * bins->columns + (size_t)column];
    *cell = (shoal_bin){{cell->sum.x + x, cell->sum.y + y, cell->sum.value + value}, cell->count + 1};
    return true;
}

shoal_span shoal_bins_bulk(const shoal_bins *bins, double share)
{
    const double width = (bins->x.high - bins->x.low) / (double)bins->columns;
    shoal_span bulk = {0};
    double total = 0, before = 0;
    for (size_t i = 0; i < bins->columns; i++) total += bins->cells[i].count;
    for (size_t i = 0; i < bins->columns; before += bins->cells[i++].count) {
        if (before + bins->cells[i].count <= share * total || before >= (1 - share) * total) continue;
        shoal_span_include(&bulk, bins->x.low + (double)i * width);
        shoal_span_include(&bulk, bins->x.low + (double)(i + 1) * width);
    }
    return bulk;
}

void shoal_bins_fill_layer(const shoal_bins *bins, shoal_bin_figure figure, shoal_layer *layer)
{
    const bool is_tiled = layer->style == SHOAL_TILES || layer->style == SHOAL_SECTORS;
    layer->width = (bins->x.high - bins->x.low) / (double)bins->columns;
    layer->height = (bins->y.high - bins->y.low) / (double)bins->rows;
    for (size_t row = 0; row < bins->rows; row++) {
        for (size_t column = 0; column < bins->columns; column++) {
            const shoal_bin cell = bins->cells[row * bins->columns + column];
            if (cell.count == 0) continue;
            shoal_layer_add(
                layer,
                is_tiled ? bins->x.low + ((double)column + 0.5) * layer->width : cell.sum.x / cell.count,
                is_tiled ? bins->y.low + ((double)row + 0.5) * layer->height : cell.sum.y / cell.count,
                figure == SHOAL_POINT_COUNT ? cell.count : cell.sum.value / cell.count);
        }
    }
}
