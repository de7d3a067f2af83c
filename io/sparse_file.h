/* Sparse matrices, as CSR, from Matrix Market files and from HDF5 groups that hold data, indices and indptr.
 * All Local. Messages name the file. */
#ifndef SHOAL_SPARSE_FILE_H
#define SHOAL_SPARSE_FILE_H

#include "io/array_file.h"

#define SHOAL_COLUMNS_UNSTATED UINT64_MAX
#define SHOAL_SPARSE_LONGEST_SIDE INT32_MAX

typedef struct {
    const char *name;
    uint64_t rows, columns; /* if the columns are unstated, the caller sets them before it loads */
    shoal_value_type type;
    bool has_precision; /* text has none of its own */

    /* Once it is loaded. Row own.first + i has the entries from offsets[i] up to offsets[i + 1]. */
    shoal_range own;
    uint64_t *offsets;
    shoal_slab_source entries, entry_columns; /* the latter are uint32, and are checked as they are read */

    shoal_array_file *data, *indices, *indptr; /* from HDF5 */
    void *values, *value_columns;              /* from text */
} shoal_sparse_file;

/* Reads no more than the sizes. Borrows the name. Close the file whatever this returns, and do not move it.
 */
shoal_status shoal_sparse_file_open(const char *name, shoal_sparse_file *file, shoal_error *err);
shoal_status shoal_sparse_file_load(shoal_sparse_file *file, shoal_range rows, shoal_error *err);
void shoal_sparse_file_close(shoal_sparse_file *file);

#endif
