/* What the array kernels are told about a tile. The host includes this too. */
#ifndef SHOAL_ARRAY_ARGUMENTS_H
#define SHOAL_ARRAY_ARGUMENTS_H

typedef struct {
    unsigned long outer, positions, inner; /* of the results */
    unsigned long length;                  /* of the whole axis */
    /* The samples that are at hand. Their last is only a neighbour, unless it is the axis's last. */
    unsigned long first_sample, samples;
    double start, step, off_grid;
} shoal_interpolation_tile;

/* Rows and columns count from the tile's corner. */
typedef struct {
    long matrices, rows, columns;         /* of the tile */
    long side, blocks, block_rows;        /* of what is given, by block, matrix, row and column */
    long first_row, first_column, stride; /* where that begins */
} shoal_block_tile;

#endif
