/* Writes stored columns side by side as CSV. All Local. */
#ifndef SHOAL_COLUMN_CSV_H
#define SHOAL_COLUMN_CSV_H

#include "io/store.h"

#include <stdio.h>

enum { SHOAL_MOST_CSV_COLUMNS = 32 };

/* Numbers are 8 bytes wide. If some columns have a second axis, each entry along it gets a line. */
typedef struct {
    shoal_field fields[SHOAL_MOST_CSV_COLUMNS];
    size_t count;
    /* The name of a first column that counts the rows, or else the entries along the second axis; or NULL. */
    const char *counter;
    uint64_t first_number;
    /* The column whose values are rows of these names, which follow it; unused without names. */
    size_t named_column, name_bytes;
    const char *names;
    uint64_t name_count;
} shoal_csv_layout;

/* Appends those of the fields that the store has, with their widths there. Returns how many. */
size_t shoal_csv_layout_add(shoal_csv_layout *layout, shoal_store *store, const shoal_field *fields,
                            size_t count);
void shoal_csv_write_header(const shoal_csv_layout *layout, FILE *stream);
/* Adds the lines that it wrote to *lines. The caller checks the stream, and adds the path to a message. */
shoal_status shoal_csv_write_rows(const shoal_csv_layout *layout, shoal_store *store, FILE *stream,
                                  uint64_t *lines, shoal_error *err);

#endif
