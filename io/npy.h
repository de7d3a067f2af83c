/* The header of NumPy's .npy files. All Local. Messages leave the path to the caller. */
#ifndef SHOAL_NPY_H
#define SHOAL_NPY_H

#include "io/raw_array.h"

/* Fills in all but raw->file, from which it reads. Booleans count as uint8. */
shoal_status shoal_npy_read_header(shoal_raw_array *raw, shoal_error *err);

enum { SHOAL_NPY_HEADER_BYTES = 256 };

typedef struct {
    char bytes[SHOAL_NPY_HEADER_BYTES];
} shoal_npy_header;

shoal_npy_header shoal_npy_make_header(const shoal_shape *shape, bool is_fortran_order);

#endif
