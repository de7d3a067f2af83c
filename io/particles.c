#include "io/particles.h"

const shoal_field shoal_particle_fields[SHOAL_PARTICLE_COLUMNS] = {
    {"particles", "x", false, "m", "horizontal position"},
    {"particles", "px", false, "1", "horizontal momentum over the reference momentum"},
    {"particles", "y", false, "m", "vertical position"},
    {"particles", "py", false, "1", "vertical momentum over the reference momentum"},
    {"particles", "zeta", false, "m", "s - beta0 c t: positive ahead of the reference particle"},
    {"particles", "delta", false, "1", "momentum over the reference momentum, less 1"},
    {"particles", "state", true, "1",
     "1 alive; lost on: 0 an aperture, -1 the global limit, -2 a longitudinal cut"},
    {"particles", "at_turn", true, "1", "turns completed"},
    {"particles", "at_element", true, "1", "index from 0 in element_names of the loss; 0 for survivors"},
};

shoal_status shoal_particles_count(shoal_store *store, uint64_t *count, shoal_error *err)
{
    shoal_status status = shoal_store_rows(store, &shoal_particle_fields[0], count, err);
    for (size_t column = 1; !status && column < SHOAL_PARTICLE_COLUMNS; column++) {
        uint64_t rows;
        status = shoal_store_rows(store, &shoal_particle_fields[column], &rows, err);
        if (!status && rows != *count)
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
