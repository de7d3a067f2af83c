#include "track/match.h"

#include "kernel_sources.h"
#include "track/bucket.h"

#include <math.h>
#include <stdlib.h>

static bool fills_bucket(shoal_beam_size size, const shoal_optics *optics)
{
    return optics->planes == SHOAL_PLANES && size.sigma_zeta > 0;
}

shoal_distribution shoal_match_distribution(shoal_beam_size size, const shoal_optics *optics,
                                            size_t coordinate)
{
    return (shoal_distribution){.is_gaussian = coordinate < SHOAL_ZETA || !fills_bucket(size, optics),
                                .scale = 1};
}

static shoal_affine_map make_map(shoal_beam_size size, bool is_grid, shoal_reference reference,
                                 const shoal_optics *optics)
{
    const shoal_matrix *shape = &optics->start.modes.shape;
    const shoal_point dispersion = shoal_optics_dispersion(shape);
    const double x = sqrt(size.emittances[0] * reference.mass0 / reference.p0c);
    const double y = sqrt(size.emittances[1] * reference.mass0 / reference.p0c);
    const bool has_bucket = fills_bucket(size, optics);
    const double per_metre = 1 / shape->at[SHOAL_ZETA][SHOAL_ZETA];
    const double scales[] = {
        x, x, y, y, has_bucket ? per_metre : size.sigma_zeta, has_bucket ? per_metre : size.sigma_delta};
    shoal_affine_map map;
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        map.offset[i] = optics->start.orbit.at[i];
        for (size_t j = 0; j < SHOAL_COORDINATES; j++) map.matrix[i][j] = scales[j] * shape->at[i][j];
        if (is_grid) map.matrix[i][SHOAL_DELTA] = dispersion.at[i];
    }
    return map;
}

static shoal_status fill_bucket(shoal_program *program, shoal_beam *beam, shoal_range slots,
                                double sigma_zeta, const shoal_lattice *lattice, const shoal_optics *optics,
                                shoal_error *err)
{
    shoal_buffer *uploaded = NULL;
    shoal_matched_bunch *bunch = malloc(sizeof *bunch);
    shoal_status status = bunch ? shoal_bucket_match(&lattice->waves, optics->start.orbit.at[SHOAL_ZETA],
                                                     sigma_zeta, bunch, err)
                                : SHOAL_NO_MEMORY(err, "the bunch");
    if (!status) status = shoal_buffer_create(beam->device, sizeof *bunch, bunch, &uploaded, err);
    if (!status)
        status =
            SHOAL_LAUNCH(program, "fill_bunch", slots.count, err, SHOAL_BUFFER(beam->columns[SHOAL_ZETA]),
                         SHOAL_BUFFER(beam->columns[SHOAL_DELTA]), SHOAL_VALUE(uint64_t, slots.first),
                         SHOAL_VALUE(uint64_t, slots.count), SHOAL_BUFFER(uploaded));
    shoal_buffer_free(&uploaded);
    free(bunch);
    return status;
}

shoal_status shoal_match(shoal_beam *beam, shoal_range slots, shoal_beam_size size, bool is_grid,
                         const shoal_lattice *lattice, const shoal_optics *optics, shoal_error *err)
{
    shoal_program *program;
    shoal_status status = shoal_program_get(
        beam->device, (shoal_recipe){&shoal_source_track_match, "-DLANES=1"}, &program, err);
    if (status || slots.count == 0) return status;
    if (optics->planes == SHOAL_PLANES && size.sigma_delta > 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "its cavities set the spread in delta; give --sigma-z alone, or add --4d");
    if (fills_bucket(size, optics) &&
        (status = fill_bucket(program, beam, slots, size.sigma_zeta, lattice, optics, err)))
        return status;

    const shoal_affine_map map = make_map(size, is_grid, lattice->reference, optics);
    shoal_buffer **columns = beam->columns;
    return SHOAL_LAUNCH(program, "place", slots.count, err, SHOAL_BUFFER(columns[SHOAL_X]),
                        SHOAL_BUFFER(columns[SHOAL_PX]), SHOAL_BUFFER(columns[SHOAL_Y]),
                        SHOAL_BUFFER(columns[SHOAL_PY]), SHOAL_BUFFER(columns[SHOAL_ZETA]),
                        SHOAL_BUFFER(columns[SHOAL_DELTA]), SHOAL_VALUE(uint64_t, slots.first),
                        SHOAL_VALUE(uint64_t, slots.count), SHOAL_STRUCT(map));
}
