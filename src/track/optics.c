#include "track/optics.h"

#include <math.h>

enum { SITES_A_READ = 256 };

shoal_point shoal_optics_dispersion(const shoal_matrix *shape)
{
    const double *zeta = shape->at[SHOAL_ZETA] + SHOAL_ZETA, *delta = shape->at[SHOAL_DELTA] + SHOAL_ZETA;
    shoal_point dispersion;
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        const double *own = shape->at[i] + SHOAL_ZETA;
        dispersion.at[i] = (own[1] * zeta[0] - own[0] * zeta[1]) / (delta[1] * zeta[0] - delta[0] * zeta[1]);
    }
    return dispersion;
}

static double dot(const shoal_matrix *shape, size_t row, size_t other_row, size_t plane)
{
    const double *one = shape->at[row] + 2 * plane, *other = shape->at[other_row] + 2 * plane;
    return one[0] * other[0] + one[1] * other[1];
}

static shoal_optics_row describe(double s, shoal_point orbit, const shoal_matrix *shape,
                                 const double *advances)
{
    const shoal_point d = shoal_optics_dispersion(shape);
    const double *at = orbit.at;
    return (shoal_optics_row){{s,
                               at[SHOAL_X],
                               at[SHOAL_PX],
                               at[SHOAL_Y],
                               at[SHOAL_PY],
                               at[SHOAL_ZETA],
                               at[SHOAL_DELTA],
                               dot(shape, SHOAL_X, SHOAL_X, 0),
                               -dot(shape, SHOAL_X, SHOAL_PX, 0),
                               advances[0],
                               dot(shape, SHOAL_Y, SHOAL_Y, 1),
                               -dot(shape, SHOAL_Y, SHOAL_PY, 1),
                               advances[1],
                               d.at[SHOAL_X],
                               d.at[SHOAL_PX],
                               d.at[SHOAL_Y],
                               d.at[SHOAL_PY],
                               dot(shape, SHOAL_X, SHOAL_X, 1),
                               -dot(shape, SHOAL_X, SHOAL_PX, 1),
                               dot(shape, SHOAL_Y, SHOAL_Y, 0),
                               -dot(shape, SHOAL_Y, SHOAL_PY, 0)}};
}

/* The phase goes the way that s does, by less than three quarters of a turn in one element. */
static void advance_phases(const shoal_matrix *shape, double length, double *advances)
{
    for (size_t plane = 0; plane < 2; plane++) {
        const double *own = shape->at[2 * plane] + 2 * plane, phase = atan2(own[1], own[0]) / (2 * M_PI);
        const double likely = length == 0 ? 0 : copysign(0.25, length);
        advances[plane] = phase + round(advances[plane] + likely - phase);
    }
}

/* Optics are defined as in Xtrack, by particles at a hundredth of a sigma of a normalised emittance of 1 um.
 * The longitudinal mode goes as far as the usual steps allow. */
static shoal_fan fan_of_modes(const shoal_matrix *shape, shoal_reference reference)
{
    const double most_amplitude = 1e-5, amplitude = 0.01 * sqrt(1e-6 * reference.mass0 / reference.p0c);
    shoal_fan fan = {*shape};
    for (size_t mode = 0; mode < SHOAL_COORDINATES; mode++)
        fan.steps.at[mode] =
            mode < SHOAL_ZETA ? fmin(amplitude, most_amplitude)
                              : fmin(shoal_probe_steps.at[SHOAL_ZETA] / fabs(shape->at[SHOAL_ZETA][mode]),
                                     shoal_probe_steps.at[SHOAL_DELTA] / fabs(shape->at[SHOAL_DELTA][mode]));
    return fan;
}

/* Follows the modes that the prober has sent round the line. */
static shoal_status follow_modes(const shoal_prober *prober, const shoal_lattice *lattice,
                                 shoal_optics *optics, shoal_optics_row *rows, shoal_error *err)
{
    shoal_linear_map maps[SITES_A_READ];
    double last_s = 0;
    optics->tunes[0] = optics->tunes[1] = 0;
    for (size_t site = 0; site < lattice->sites.count; site++) {
        const shoal_range next = {site, shoal_min(lattice->sites.count - site, SITES_A_READ)};
        const shoal_status status =
            site % SITES_A_READ == 0 ? shoal_prober_read(prober, next, maps, err) : SHOAL_OK;
        if (status) return status;
        const shoal_linear_map *map = &maps[site % SITES_A_READ];
        const double s = shoal_lattice_site(lattice, site)->s;
        /* Among thin elements the frame may lie on its side, where a mode's phase means nothing. */
        if (s != last_s || next.count == 1) advance_phases(&map->derivatives, s - last_s, optics->tunes);
        if (rows) rows[site] = describe(s, map->orbit, &map->derivatives, optics->tunes);
        last_s = s;
    }
    return SHOAL_OK;
}

static double find_slip(const shoal_optics *optics)
{
    const shoal_matrix *turn = &optics->start.turn;
    if (optics->planes == SHOAL_PLANES) {
        shoal_point response = {.at[SHOAL_ZETA] = 1};
        shoal_matrix_solve_periodic(turn, SHOAL_COORDINATES, &response);
        return 1 / response.at[SHOAL_DELTA];
    }
    return shoal_matrix_product(turn, &optics->start.modes.shape).at[SHOAL_ZETA][SHOAL_DELTA];
}

shoal_status shoal_optics_find(shoal_prober *prober, uint64_t line, shoal_optics *optics,
                               shoal_optics_row *rows, shoal_error *err)
{
    const shoal_lattice *lattice = &prober->lattices[line];
    *optics = (shoal_optics){.planes = lattice->waves.count ? SHOAL_PLANES : 2};
    shoal_status status = shoal_closed_orbit_find(prober, line, optics->planes, 0, &optics->start, err);
    if (!status)
        status = shoal_prober_send(prober, line, optics->start.orbit,
                                   fan_of_modes(&optics->start.modes.shape, lattice->reference), err);
    if (status || (status = follow_modes(prober, lattice, optics, rows, err))) return status;
    optics->tunes[2] = fabs(optics->start.modes.tunes[2]);
    optics->slip = find_slip(optics);
    return SHOAL_OK;
}

shoal_status shoal_optics_find_chromaticity(shoal_prober *prober, uint64_t line, const shoal_optics *optics,
                                            double chromaticity[2], shoal_error *err)
{
    const double offsets[] = {-5e-5, 5e-5}; /* in delta; Xtrack's */
    const shoal_point dispersion = shoal_optics_dispersion(&optics->start.modes.shape);
    shoal_periodic sides[SHOAL_LEN(offsets)];
    for (size_t side = 0; side < SHOAL_LEN(offsets); side++) {
        sides[side] = optics->start;
        for (size_t i = 0; i < SHOAL_COORDINATES; i++)
            sides[side].orbit.at[i] += offsets[side] * dispersion.at[i];
        const shoal_status status = shoal_closed_orbit_find(prober, line, optics->planes,
                                                            offsets[side] * optics->slip, &sides[side], err);
        if (!status) continue;
        shoal_error_prefix(err, "at delta = %g, for the chromaticity", offsets[side]);
        return status;
    }
    for (size_t plane = 0; plane < 2; plane++)
        chromaticity[plane] = remainder(sides[1].modes.tunes[plane] - sides[0].modes.tunes[plane], 1) /
                              (sides[1].orbit.at[SHOAL_DELTA] - sides[0].orbit.at[SHOAL_DELTA]);
    return SHOAL_OK;
}
