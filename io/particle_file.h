/* Particles to start from: a table of text, a .npy array of shape (N, 6), or an earlier run's HDF5.
 * All Local. Messages leave the path to the caller. */
#ifndef SHOAL_PARTICLE_FILE_H
#define SHOAL_PARTICLE_FILE_H

#include "io/npy.h"
#include "io/particles.h"
#include "io/table.h"

#include <stdio.h>

/* Just one of the three is open. */
typedef struct {
    uint64_t rows;
    shoal_table *table;
    FILE *npy_stream;
    shoal_store *store;
    shoal_raw_array npy;
} shoal_particle_file;

/* Close the file whatever this returns. */
shoal_status shoal_particle_file_open(const char *path, shoal_particle_file *file, shoal_error *err);
void shoal_particle_file_close(shoal_particle_file *file);
/* At most SHOAL_BLOCK_ROWS rows. Missing columns are 0, but for state, which is 1. Refuses a live particle
 * that cannot be tracked. */
shoal_status shoal_particle_file_read(shoal_particle_file *file, shoal_range rows,
                                      shoal_particle_block *block, shoal_error *err);

#endif
