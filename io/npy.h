/* NumPy's .npy files of float32 or float64. All Local. Messages leave the path to the caller. */
#ifndef SHOAL_NPY_H
#define SHOAL_NPY_H

#include "core/error.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { SHOAL_NPY_MOST_AXES = 4 };

typedef struct {
    FILE *stream;
    uint64_t data_offset, shape[SHOAL_NPY_MOST_AXES];
    size_t axes, item_size;
    bool is_big_endian, is_fortran_order;
} shoal_npy;

/* Checks that the file is as long as its header claims. Close it whatever this returns. */
shoal_status shoal_npy_open(const char *path, shoal_npy *npy, shoal_error *err);
void shoal_npy_close(shoal_npy *npy);
/* Reads count values, from the one at index first in the order in which they are stored. */
shoal_status shoal_npy_read(shoal_npy *npy, uint64_t first, size_t count, double *values, shoal_error *err);

#endif
