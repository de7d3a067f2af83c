/* What the reader and the writer of array files share. Nothing else includes this. */
#ifndef SHOAL_ARRAY_FILE_PARTS_H
#define SHOAL_ARRAY_FILE_PARTS_H

#include "io/array_file.h"
#include "io/raw_array.h"
#include "io/store_array.h"

struct shoal_array_file {
    shoal_path name;
    shoal_raw_array raw;
    shoal_slab_source stored; /* the transpose, if it is in Fortran's order */
    shoal_store *store;       /* NULL where the values can be read raw */
    shoal_store_array *dataset;
};

/* Opens a plain file with these flags, and leaves the rest to the caller, who closes *out in any case. */
shoal_status shoal_array_file_begin(const char *name, const char *path, int flags, shoal_array_file **out,
                                    shoal_error *err);

/* Once its shape is known: checks its length, and readies it for reading. */
shoal_status shoal_array_file_settle(shoal_array_file *file, shoal_error *err);

#endif
