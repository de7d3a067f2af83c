/* A table of text with named columns, as people and spreadsheets save it: separated by commas, semicolons,
 * tabs, bars or spaces, with quotes, comments, blank rows and titles. All Local. Messages name the line,
 * and leave the path to the caller. */
#ifndef SHOAL_TABLE_H
#define SHOAL_TABLE_H

#include "core/error.h"
#include "core/numbers.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SHOAL_TABLE_MOST_COLUMNS = 1024 };

typedef struct shoal_table shoal_table;

/* "At Turn [1]" has the name at_turn and the unit 1. */
typedef struct {
    char name[64], unit[32];
} shoal_heading;

/* The header is the early line that holds most of the expected names. Close *out whatever this returns. */
shoal_status shoal_table_open(const char *path, const char *const *expected, size_t expected_count,
                              shoal_table **out, shoal_error *err);
/* A table with no header, whose first row sets the separator and the columns. Close it likewise. */
shoal_status shoal_table_open_bare(const char *path, bool may_have_title, shoal_table **out,
                                   shoal_error *err);
/* Accepts a NULL handle and leaves one behind. */
void shoal_table_close(shoal_table **table);

uint64_t shoal_table_rows(const shoal_table *table);
size_t shoal_table_columns(const shoal_table *table);
const shoal_heading *shoal_table_heading(const shoal_table *table, size_t column);

/* Makes a row, counted from 0, the current one. Going forwards is cheap. */
shoal_status shoal_table_go_to(shoal_table *table, uint64_t row, shoal_error *err);

typedef struct {
    /* The view's current row is the one that is so many after the first. Several run at a time. */
    shoal_status (*visit)(void *context, shoal_table *view, uint64_t index, shoal_error *err);
    void *context;
} shoal_row_visitor;

/* Reads many rows on all cores, and reports the earliest failure. */
shoal_status shoal_table_visit(shoal_table *table, shoal_range rows, shoal_row_visitor visitor,
                               shoal_error *err);

uint64_t shoal_table_line_number(const shoal_table *table);
/* Of the current row, without quotes or padding. */
const char *shoal_table_text(const shoal_table *table, size_t column);
/* A finite number in the current row. It may have a decimal comma, or Fortran's D for an exponent. */
shoal_status shoal_table_real(shoal_table *table, size_t column, double *value, shoal_error *err);
shoal_status shoal_table_integer(shoal_table *table, size_t column, int64_t *value, shoal_error *err);

#endif
