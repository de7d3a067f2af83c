/* An array that lies in a file as it would in memory. All Local, and safe in threads. Messages leave the path
 * to the caller. */
#ifndef SHOAL_RAW_ARRAY_H
#define SHOAL_RAW_ARRAY_H

#include "core/slab_source.h"

typedef struct {
    int file;
    uint64_t offset;
    shoal_shape shape;
    bool is_swapped, is_fortran_order; /* neither, if it is to be written */
} shoal_raw_array;

/* Checks that the file is as long as the shape claims. */
shoal_status shoal_raw_array_check(const shoal_raw_array *raw, shoal_error *err);
/* Borrows it. In Fortran's order, this is its transpose. */
shoal_slab_source shoal_raw_array_as_stored(const shoal_raw_array *raw);
shoal_status shoal_raw_array_read(const shoal_raw_array *raw, shoal_slab slab, void *values,
                                  shoal_error *err);
shoal_status shoal_raw_array_write(const shoal_raw_array *raw, shoal_slab slab, const void *values,
                                   shoal_error *err);

#endif
