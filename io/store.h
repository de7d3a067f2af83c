/* An HDF5 file of checksummed columns: written by all ranks together, read by each for itself. */
#ifndef SHOAL_STORE_H
#define SHOAL_STORE_H

#include "core/numbers.h"
#include "core/vector.h"
#include "mpi/team.h"

typedef struct shoal_store shoal_store;

typedef union {
    double real;
    int64_t integer;
} shoal_cell;

/* The column /group/name. */
typedef struct {
    const char *group, *name;
    bool is_integer;
    const char *unit, *description;
} shoal_field;

/* Writing is Collective, and every rank passes the same values but for rows and cells. Space is reserved
 * first. A write that fails all the same ends the job, since HDF5 may be holding the other ranks. */
shoal_status shoal_store_create(const shoal_team *team, const char *path, shoal_store **out,
                                shoal_error *err);
void shoal_store_put_text(shoal_store *store, const char *name, const char *text);
void shoal_store_put_count(shoal_store *store, const char *name, uint64_t count);
shoal_status shoal_store_write(shoal_store *store, const shoal_field *field, uint64_t total, shoal_range rows,
                               const shoal_cell *cells, shoal_error *err);

/* Collective for a store that was created, else Local. Accepts a NULL handle and leaves one behind. */
void shoal_store_close(shoal_store **store);

/* Reading is Local. Messages leave the path to the caller. */
bool shoal_store_is_hdf5(const char *path);
shoal_status shoal_store_open(const char *path, shoal_store **out, shoal_error *err);
/* Both return false if the file has no such attribute. Text that does not fit is cut short. */
bool shoal_store_get_text(shoal_store *store, const char *name, char *text, size_t size);
bool shoal_store_get_count(shoal_store *store, const char *name, uint64_t *count);
shoal_status shoal_store_rows(shoal_store *store, const shoal_field *field, uint64_t *rows, shoal_error *err);
shoal_status shoal_store_read(shoal_store *store, const shoal_field *field, shoal_range rows,
                              shoal_cell *cells, shoal_error *err);

typedef struct {
    char path[128], unit[32];
    uint64_t rows;
} shoal_column;

/* Appends a shoal_column for each column in the file. The caller frees the vector. */
shoal_status shoal_store_list(shoal_store *store, shoal_vector *columns, shoal_error *err);
/* Tests the checksums of one share, out of shares, of every column. */
shoal_status shoal_store_verify(shoal_store *store, int share, int shares, shoal_error *err);

#endif
