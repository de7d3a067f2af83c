/* Datasets of up to four axes, in HDF5 files from any program. Messages leave the path to the caller. */
#ifndef SHOAL_STORE_ARRAY_H
#define SHOAL_STORE_ARRAY_H

#include "core/slab_source.h"
#include "io/store.h"

typedef struct shoal_store_array shoal_store_array;

/* Local. An empty path means the file's only dataset. Close *out whatever this returns, before the store. */
shoal_status shoal_store_array_open(shoal_store *store, const char *path, shoal_shape *shape,
                                    shoal_store_array **out, shoal_error *err);
/* Local. Accepts a NULL handle and leaves one behind. */
void shoal_store_array_close(shoal_store_array **array);
/* Local. Whether the values lie in the store's own file as they would in memory, and if so where. */
bool shoal_store_array_is_raw(const shoal_store_array *array, uint64_t *offset);
/* Local. */
shoal_status shoal_store_array_read(const shoal_store_array *array, shoal_slab slab, void *values,
                                    shoal_error *err);

/* Local. Fails unless a dataset could be written at path, perhaps in place of one that exists. */
shoal_status shoal_store_array_check_place(shoal_store *store, const char *path, bool *exists,
                                           shoal_error *err);

/* Local. Attributes of any group or dataset, as other programs write them. Both return false if there is none
 * such. Text that does not fit is cut short. */
bool shoal_store_get_text_of(shoal_store *store, const char *path, const char *name, char *text, size_t size);
bool shoal_store_get_pair_of(shoal_store *store, const char *path, const char *name, int64_t pair[2]);

/* Collective. */
void shoal_store_put_text_of(shoal_store *store, const char *path, const char *name, const char *text);
/* Collective. Writes a dataset with checksums, in place of any at path. Each rank reads a share of it. */
shoal_status shoal_store_put_array(shoal_store *store, const char *path, const char *command,
                                   const shoal_slab_source *source, shoal_error *err);

#endif
