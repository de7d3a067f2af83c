/* An HDF5 file of checksummed columns: written by all ranks together, read by each for itself. */
#ifndef SHOAL_STORE_H
#define SHOAL_STORE_H

#include "core/numbers.h"
#include "core/value_type.h"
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
    shoal_value_type type;
    const char *unit, *description;
    size_t width; /* values a row, along a second axis; 0 for one value and no such axis */
} shoal_field;

/* Local. */
size_t shoal_field_row_bytes(const shoal_field *field);
/* Local. The length of the second axis, or 1 if there is none. */
uint64_t shoal_field_breadth(const shoal_field *field);

/* Writing is Collective, and every rank passes the same values but for the rows and their values. Space is
 * reserved first. A write that fails all the same ends the job, since HDF5 may be holding the other ranks. */
shoal_status shoal_store_create(const shoal_team *team, const char *path, shoal_store **out,
                                shoal_error *err);
/* The same, beginning as a copy of another HDF5 file. */
shoal_status shoal_store_create_from(const shoal_team *team, const char *path, const char *original,
                                     shoal_store **out, shoal_error *err);
void shoal_store_put_text(shoal_store *store, const char *name, const char *text);
void shoal_store_put_count(shoal_store *store, const char *name, uint64_t count);
shoal_status shoal_store_write(shoal_store *store, const shoal_field *field, uint64_t total, shoal_range rows,
                               const void *values, shoal_error *err);

/* Some rows of a column, and a stretch of its second axis. One without that axis has a stretch of 1. */
typedef struct {
    shoal_range rows, across;
} shoal_block;

/* The two halves of shoal_store_write, for a column that is written a block at a time. */
shoal_status shoal_store_add(shoal_store *store, const shoal_field *field, uint64_t total, shoal_error *err);
void shoal_store_write_block(shoal_store *store, const shoal_field *field, shoal_block block,
                             const void *values);

/* Collective for a store that was created, else Local. Accepts a NULL handle and leaves one behind. */
void shoal_store_close(shoal_store **store);

/* Reading is Local. Messages leave the path to the caller. */
bool shoal_store_is_hdf5(const char *path);
shoal_status shoal_store_open(const char *path, shoal_store **out, shoal_error *err);
/* Both return false if the file has no such attribute. Text that does not fit is cut short. */
bool shoal_store_get_text(shoal_store *store, const char *name, char *text, size_t size);
bool shoal_store_get_count(shoal_store *store, const char *name, uint64_t *count);

typedef struct {
    char path[128], unit[32];
    uint64_t rows;
    size_t width;
    shoal_value_type type; /* the nearest */
    size_t axes;           /* more than two only in a list */
} shoal_column;

bool shoal_store_has(shoal_store *store, const shoal_field *field);
/* Finds a column by the field's group and name alone. */
shoal_status shoal_store_find(shoal_store *store, const shoal_field *field, shoal_column *column,
                              shoal_error *err);
/* Fails unless the stored rows are as wide as the field's. */
shoal_status shoal_store_read(shoal_store *store, const shoal_field *field, shoal_range rows, void *values,
                              shoal_error *err);
shoal_status shoal_store_read_block(shoal_store *store, const shoal_field *field, shoal_block block,
                                    void *values, shoal_error *err);

/* Appends a shoal_column for each column in the file. The caller frees the vector. */
shoal_status shoal_store_list(shoal_store *store, shoal_vector *columns, shoal_error *err);
/* Tests the checksums of one share, out of shares, of every column. */
shoal_status shoal_store_verify(shoal_store *store, int share, int shares, shoal_error *err);

#endif
