/* Particles as a table of text. All Local. Messages leave the path to the caller. */
#ifndef SHOAL_PARTICLE_CSV_H
#define SHOAL_PARTICLE_CSV_H

#include "io/particles.h"
#include "io/table.h"

/* Refuses a header that may mean something other than it would be read as. Close *table whatever this
 * returns. */
shoal_status shoal_particle_csv_open(const char *path, shoal_table **table, shoal_error *err);
/* Sets only the columns that the table has. */
shoal_status shoal_particle_csv_read(shoal_table *table, shoal_range rows, shoal_particle_block *block,
                                     shoal_error *err);

#endif
