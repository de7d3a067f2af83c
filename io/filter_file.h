/* The weights of a filter, or of a bank of them: an array, or a table of text with no header. */
#ifndef SHOAL_FILTER_FILE_H
#define SHOAL_FILTER_FILE_H

#include "core/error.h"

#include <stdint.h>

enum { SHOAL_LONGEST_FILTER = 1 << 14, SHOAL_MOST_WEIGHTS = 1 << 22 };

typedef struct {
    uint64_t layers, rows, columns;
    double *weights; /* in that order, and all finite as floats */
} shoal_filter_bank;

/* Local. The caller frees the weights whatever this returns. Messages name the file. */
shoal_status shoal_filter_file_read(const char *name, shoal_filter_bank *bank, shoal_error *err);

#endif
