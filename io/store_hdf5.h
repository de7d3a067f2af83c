/* What the store's reader and writer share. Nothing else includes this. */
#ifndef SHOAL_STORE_HDF5_H
#define SHOAL_STORE_HDF5_H

#include "io/files.h"
#include "io/store.h"

#include <hdf5.h>

enum { SHOAL_CHUNK_ROWS = 1 << 16 };

struct shoal_store {
    hid_t file;
    const shoal_team *writers; /* NULL when reading */
    shoal_path path;
    uint64_t reserved;
};

/* We report failures ourselves. */
static inline void shoal_hdf5_silence(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static inline shoal_path shoal_hdf5_path(const shoal_field *field)
{
    return shoal_path_format("/%s/%s", field->group, field->name);
}

static inline hid_t shoal_hdf5_memory_type(bool is_integer)
{
    return is_integer ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
}

/* Some rows of a column, and as many in memory. Release both with shoal_hdf5_unselect. */
typedef struct {
    hid_t in_file, in_memory;
} shoal_selection;

static inline shoal_selection shoal_hdf5_select(hid_t dataset, shoal_range rows)
{
    const hsize_t first = rows.first, count = rows.count;
    const shoal_selection selection = {H5Dget_space(dataset), H5Screate_simple(1, &count, NULL)};
    if (count > 0)
        H5Sselect_hyperslab(selection.in_file, H5S_SELECT_SET, &first, NULL, &count, NULL);
    else
        H5Sselect_none(selection.in_file);
    return selection;
}

static inline void shoal_hdf5_unselect(shoal_selection selection)
{
    H5Sclose(selection.in_file);
    H5Sclose(selection.in_memory);
}

/* Flushes and closes a store that was created. */
void shoal_hdf5_finish_writing(shoal_store *store);

#endif
