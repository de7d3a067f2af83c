/* Differentiates a line's map by sending a few particles round it, close to one another. */
#ifndef SHOAL_PROBER_H
#define SHOAL_PROBER_H

#include "track/launch.h"
#include "track/normal_modes.h"

/* Where the central particle has got to, and the derivatives of that along each direction of the fan. */
typedef struct {
    shoal_point orbit;
    shoal_matrix derivatives;
} shoal_linear_map;

/* Where the neighbours start: a step along each column. */
typedef struct {
    shoal_matrix directions;
    shoal_point steps;
    bool extrapolates; /* to steps of no length */
} shoal_fan;

typedef struct {
    const shoal_lattice *lattices;
    shoal_fan fan; /* the last one sent */
    shoal_device_code code;
    shoal_track_kernel kernel;
    shoal_buffer *columns[SHOAL_PARTICLE_COLUMNS], *turns_owed, *samples;
} shoal_prober;

/* The distances between the particles. They are also the scale on which an orbit is judged. */
extern const shoal_point shoal_probe_steps;
shoal_fan shoal_fan_of_coordinates(void);

/* Collective. Borrows the lattices, which have probes. Free the prober whatever this returns. */
shoal_status shoal_prober_create(shoal_device *device, const shoal_lattice *lattices, uint64_t count,
                                 shoal_prober *prober, shoal_error *err);
/* Local, like the rest. */
void shoal_prober_free(shoal_prober *prober);
shoal_status shoal_prober_send(shoal_prober *prober, uint64_t line, shoal_point start, shoal_fan fan,
                               shoal_error *err);

/* The maps from the start to some sites of the line that was last probed. */
shoal_status shoal_prober_read(const shoal_prober *prober, shoal_range sites, shoal_linear_map *maps,
                               shoal_error *err);

#endif
