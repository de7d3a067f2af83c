/* Cells of the CSV files that shoal writes. All Local. */
#ifndef SHOAL_CSV_H
#define SHOAL_CSV_H

#include "core/error.h"

#include <stdint.h>
#include <stdio.h>

/* With every digit that it takes to read the same number back. */
void shoal_csv_put_real(FILE *stream, double value);
/* Quoted where it must be, and after an apostrophe if a spreadsheet would take it for a formula. */
void shoal_csv_put_text(FILE *stream, const char *text);

typedef void shoal_line_printer(const void *context, uint64_t line, FILE *stream);

/* Prints so many lines on all cores, since printing numbers takes far longer than writing them. */
shoal_status shoal_csv_put_lines(FILE *stream, uint64_t count, shoal_line_printer *print, const void *context,
                                 shoal_error *err);

#endif
