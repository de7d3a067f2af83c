/* The columns that describe a tracked particle, in files and on the device alike. */
#ifndef SHOAL_PARTICLES_H
#define SHOAL_PARTICLES_H

#include "io/store.h"

enum {
    SHOAL_X,
    SHOAL_PX,
    SHOAL_Y,
    SHOAL_PY,
    SHOAL_ZETA,
    SHOAL_DELTA,
    SHOAL_STATE,
    SHOAL_AT_TURN,
    SHOAL_AT_ELEMENT,
    SHOAL_PARTICLE_COLUMNS,
    SHOAL_COORDINATES = SHOAL_STATE
};

extern const shoal_field shoal_particle_fields[SHOAL_PARTICLE_COLUMNS];

enum { SHOAL_BLOCK_ROWS = 1 << 16 };

/* As many particles as are held on the host at a time. */
typedef struct {
    shoal_cell columns[SHOAL_PARTICLE_COLUMNS][SHOAL_BLOCK_ROWS];
} shoal_particle_block;

/* Local. How many particles a stored run has; its columns must agree. */
shoal_status shoal_particles_count(shoal_store *store, uint64_t *count, shoal_error *err);
/* Local. At most SHOAL_BLOCK_ROWS rows. */
shoal_status shoal_particles_read(shoal_store *store, shoal_range rows, shoal_particle_block *block,
                                  shoal_error *err);

#endif
