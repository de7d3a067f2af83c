/* Some columns of numbers, row by row, with only a block of them in memory. All Local. */
#ifndef SHOAL_ROW_READER_H
#define SHOAL_ROW_READER_H

#include "io/segments.h"

enum { SHOAL_READER_COLUMNS = 8 };

/* The caller sets the first group and leaves the rest zero. Columns with a second axis, which are all equally
 * wide, are gone through entry by entry, and the others repeat meanwhile. */
typedef struct {
    shoal_field fields[SHOAL_READER_COLUMNS]; /* up to the first with no name */
    shoal_store *store;                       /* borrowed, or NULL to read the history */
    shoal_range rows;                         /* of that store */
    shoal_segments history;

    double at[SHOAL_READER_COLUMNS]; /* integers too */
    uint64_t row, across;

    shoal_block block;
    uint64_t breadth;
    size_t count;
    double *values;
    shoal_status status;
} shoal_row_reader;

/* False at the end, or after a failure. */
bool shoal_row_reader_next(shoal_row_reader *reader, shoal_error *err);
/* Returns the failure, if there was one. */
shoal_status shoal_row_reader_close(shoal_row_reader *reader);

#endif
