/* The tables that shoal image makes, as columns of a result and as CSV. All Local. */
#ifndef SHOAL_IMAGE_TABLES_H
#define SHOAL_IMAGE_TABLES_H

#include "io/store.h"

#include <stdio.h>

enum {
    SHOAL_BIN_CHANNEL,
    SHOAL_BIN_NUMBER,
    SHOAL_BIN_LOW,
    SHOAL_BIN_HIGH,
    SHOAL_BIN_COUNT,
    SHOAL_BIN_CUMULATIVE,
    SHOAL_MOST_IMAGE_COLUMNS
};
enum { SHOAL_CORNER_X, SHOAL_CORNER_Y, SHOAL_CORNER_SCORE };
enum { SHOAL_HISTOGRAM_TABLE, SHOAL_MEAN_TABLE, SHOAL_CORNER_TABLE, SHOAL_IMAGE_TABLES };

/* Its name is its fields' group. */
typedef struct {
    size_t count;
    shoal_field fields[SHOAL_MOST_IMAGE_COLUMNS];
} shoal_image_table;

extern const shoal_image_table shoal_image_tables[SHOAL_IMAGE_TABLES];
/* A row has the pixels of a row, with their channels side by side. Its width is the caller's to set. */
extern const shoal_field shoal_preview_field;

enum { SHOAL_ROWS_A_CHUNK = 1 << 14 };

typedef struct {
    uint64_t rows;
    shoal_cell columns[SHOAL_MOST_IMAGE_COLUMNS][SHOAL_ROWS_A_CHUNK];
} shoal_table_chunk;

/* The caller checks the stream. */
void shoal_image_csv_header(const shoal_image_table *table, FILE *stream);
void shoal_image_csv_rows(const shoal_image_table *table, const shoal_table_chunk *chunk, FILE *stream);
/* The stored rows from this one on, as many as fit, and none at the end. Messages leave the path to the
 * caller. */
shoal_status shoal_image_table_read(const shoal_image_table *table, shoal_store *store, uint64_t first,
                                    shoal_table_chunk *chunk, shoal_error *err);

#endif
