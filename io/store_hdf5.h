/* What the store's reader and writer share. Nothing else includes this. */
#ifndef SHOAL_STORE_HDF5_H
#define SHOAL_STORE_HDF5_H

#include "core/shape.h"
#include "io/files.h"
#include "io/store.h"

#include <hdf5.h>

enum { SHOAL_CHUNK_BYTES = 1 << 19 };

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

/* The caller closes a type or a space. */
hid_t shoal_hdf5_type(const shoal_field *field);
hid_t shoal_hdf5_space(const shoal_shape *shape);
shoal_shape shoal_hdf5_column_shape(const shoal_field *field, uint64_t rows);

/* A block of a column, and one like it in memory. Release it with shoal_hdf5_unselect. */
typedef struct {
    hid_t type, in_file, in_memory;
} shoal_selection;

shoal_selection shoal_hdf5_select(hid_t dataset, const shoal_field *field, shoal_block block);
/* A NULL slab selects nothing. */
shoal_selection shoal_hdf5_select_slab(hid_t dataset, const shoal_shape *shape, const shoal_slab *slab);
void shoal_hdf5_unselect(shoal_selection selection);

/* Flushes and closes a store that was created. */
void shoal_hdf5_finish_writing(shoal_store *store);

#endif
