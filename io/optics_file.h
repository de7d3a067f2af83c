/* A ring's optics, element by element, as CSV, TFS or HDF5. */
#ifndef SHOAL_OPTICS_FILE_H
#define SHOAL_OPTICS_FILE_H

#include "io/store.h"

#include <stdio.h>

enum { SHOAL_OPTICS_COLUMNS = 21 };

extern const shoal_field shoal_optics_fields[SHOAL_OPTICS_COLUMNS], shoal_optics_name_field;

/* In the order of the fields. */
typedef struct {
    double values[SHOAL_OPTICS_COLUMNS];
} shoal_optics_row;

/* A figure for the whole ring, by its names in JSON and in TFS. */
typedef struct {
    const char *name, *tfs_name, *unit;
    double value;
} shoal_ring_figure;

typedef struct {
    const shoal_optics_row *rows;
    const char *const *names;
    size_t count;
    const shoal_ring_figure *figures;
    size_t figure_count;
} shoal_optics_table;

/* Local. The caller checks the stream. */
shoal_status shoal_optics_write_csv(const shoal_optics_table *table, FILE *stream, shoal_error *err);
shoal_status shoal_optics_write_tfs(const shoal_optics_table *table, FILE *stream, shoal_error *err);
/* Collective. Rank 0's table is written. */
shoal_status shoal_optics_write_store(const shoal_team *team, const shoal_optics_table *table,
                                      shoal_store *store, shoal_error *err);

#endif
