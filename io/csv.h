/* Cells of the CSV files that shoal writes. All Local. */
#ifndef SHOAL_CSV_H
#define SHOAL_CSV_H

#include <stdio.h>

/* With every digit that it takes to read the same number back. */
void shoal_csv_put_real(FILE *stream, double value);
/* Quoted where it must be, and after an apostrophe if a spreadsheet would take it for a formula. */
void shoal_csv_put_text(FILE *stream, const char *text);

#endif
