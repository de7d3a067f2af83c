#include "io/particles.h"

const shoal_field shoal_particle_fields[SHOAL_PARTICLE_COLUMNS] = {
    {"particles", "x", SHOAL_FLOAT64, "m", "horizontal position"},
    {"particles", "px", SHOAL_FLOAT64, "1", "horizontal momentum over the reference momentum"},
    {"particles", "y", SHOAL_FLOAT64, "m", "vertical position"},
    {"particles", "py", SHOAL_FLOAT64, "1", "vertical momentum over the reference momentum"},
    {"particles", "zeta", SHOAL_FLOAT64, "m", "s - beta0 c t: positive ahead of the reference particle"},
    {"particles", "delta", SHOAL_FLOAT64, "1", "momentum over the reference momentum, less 1"},
    {"particles", "state", SHOAL_INT64, "1",
     "1 alive; lost on: 0 an aperture, -1 the global limit, -2 a longitudinal cut"},
    {"particles", "at_turn", SHOAL_INT64, "1", "turns completed"},
    {"particles", "at_element", SHOAL_INT64, "1",
     "index from 0 in element_names of the loss; 0 for survivors"},
};

shoal_status shoal_particles_count(shoal_store *store, uint64_t *count, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t column = 0; !status && column < SHOAL_PARTICLE_COLUMNS; column++) {
        shoal_column found = {0};
        status = shoal_store_find(store, &shoal_particle_fields[column], &found, err);
        if (column == 0) *count = found.rows;
        if (!status && found.rows != *count)
            status = SHOAL_FAIL(err, SHOAL_EINPUT, "its columns x and %s differ in length",
                                shoal_particle_fields[column].name);
    }
    return status;
}

shoal_status shoal_particles_read(shoal_store *store, shoal_range rows, shoal_particle_block *block,
                                  shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t column = 0; !status && column < SHOAL_PARTICLE_COLUMNS; column++)
        status = shoal_store_read(store, &shoal_particle_fields[column], rows, block->columns[column], err);
    return status;
}
