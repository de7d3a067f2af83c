#include "track/grid.h"

#include "mpi/partition.h"

#include <math.h>
#include <stdlib.h>

static double radius_at(const shoal_grid_shape *grid, uint64_t index)
{
    const double along = grid->radii > 1 ? (double)index / (double)(grid->radii - 1) : 1;
    return grid->least_radius + along * (grid->most_radius - grid->least_radius);
}

/* The rays keep off the axes, where one plane would not move at all. */
void shoal_grid_point(const shoal_grid_shape *grid, uint64_t particle, shoal_cell point[SHOAL_GRID_COLUMNS])
{
    const uint64_t ray = particle / grid->radii, fan = ray / grid->angles;
    point[SHOAL_GRID_LINE].integer = (int64_t)(fan / grid->delta_count);
    point[SHOAL_GRID_DELTA].real = grid->deltas[fan % grid->delta_count];
    point[SHOAL_GRID_ANGLE].real = 90 * (double)(ray % grid->angles + 1) / (double)(grid->angles + 1);
    point[SHOAL_GRID_RADIUS].real = radius_at(grid, particle % grid->radii);
}

typedef struct {
    const shoal_grid_shape *grid;
    uint64_t rays;
    double *doomed; /* on each ray: how many radii there are from its first loss outwards */
} survey;

static void note_loss(void *context, uint64_t particle, uint64_t element)
{
    const survey *s = context;
    const uint64_t radii = s->grid->radii;
    (void)element;
    s->doomed[particle / radii] = fmax(s->doomed[particle / radii], (double)(radii - particle % radii));
}

static void describe_ray(const survey *s, uint64_t ray, shoal_cell row[SHOAL_RAY_COLUMNS])
{
    const uint64_t stable = s->grid->radii - (uint64_t)s->doomed[ray];
    shoal_grid_point(s->grid, ray * s->grid->radii, row);
    row[SHOAL_RAY_STABLE].real = stable > 0 ? radius_at(s->grid, stable - 1) : 0;
    row[SHOAL_RAY_LOST].real = stable < s->grid->radii ? radius_at(s->grid, stable) : NAN;
}

static shoal_status write_tables(const survey *s, const shoal_beam *beam, shoal_store *store,
                                 shoal_error *err)
{
    const shoal_range rays = shoal_partition_share(s->rays, beam->team->rank, beam->team->size);
    shoal_cell *cells = calloc(beam->home.count + 1, sizeof *cells), row[SHOAL_RAY_COLUMNS];
    shoal_status status =
        shoal_team_agree(beam->team, cells ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the grid"), err);
    for (size_t column = 0; !status && column < SHOAL_GRID_COLUMNS; column++) {
        for (uint64_t i = 0; i < beam->home.count; i++) {
            shoal_grid_point(s->grid, beam->home.first + i, row);
            cells[i] = row[column];
        }
        status = shoal_store_write(store, &shoal_grid_fields[column], beam->total, beam->home, cells, err);
    }
    for (size_t column = 0; !status && column < SHOAL_RAY_COLUMNS; column++) {
        for (uint64_t i = 0; i < rays.count; i++) {
            describe_ray(s, rays.first + i, row);
            cells[i] = row[column];
        }
        status = shoal_store_write(store, &shoal_ray_fields[column], s->rays, rays, cells, err);
    }
    free(cells);
    return status;
}

shoal_status shoal_grid_survey(const shoal_grid_shape *grid, const shoal_beam *beam, shoal_store *store,
                               shoal_aperture *aperture, shoal_error *err)
{
    survey s = {grid, beam->total / grid->radii, calloc(beam->total / grid->radii, sizeof *s.doomed)};
    shoal_status status =
        s.doomed ? shoal_beam_visit_lost(beam, note_loss, &s, err) : SHOAL_NO_MEMORY(err, "the grid");
    if ((status = shoal_team_agree(beam->team, status, err))) goto done;
    shoal_team_max(beam->team, s.doomed, (int)s.rays);

    *aperture = (shoal_aperture){INFINITY};
    for (uint64_t ray = 0; ray < s.rays; ray++) {
        shoal_cell row[SHOAL_RAY_COLUMNS];
        describe_ray(&s, ray, row);
        aperture->least = fmin(aperture->least, row[SHOAL_RAY_STABLE].real);
        aperture->mean += row[SHOAL_RAY_STABLE].real;
        aperture->open_rays += s.doomed[ray] == 0;
    }
    aperture->mean /= (double)s.rays;
    if (store) status = write_tables(&s, beam, store, err);
done:
    free(s.doomed);
    return status;
}
