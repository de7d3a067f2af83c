#include "commands/beam_options.h"

#include "commands/options.h"
#include "core/quantity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Moves *text past a finite number and the character that must follow it. */
static bool take_number(const char **text, char follower, double *value)
{
    const bool found = shoal_take_real(text, value) && **text == follower;
    *text += **text != '\0';
    return found;
}

static shoal_status parse_sigmas(const char *text, shoal_distribution *distributions, shoal_error *err)
{
    double sigmas[SHOAL_COORDINATES];
    if (shoal_parse_list(text, 0, SHOAL_COORDINATES, sigmas) != SHOAL_COORDINATES)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--sigma takes six numbers, none negative, for x,px,y,py,zeta,delta; not '%s'",
                          text);
    for (size_t i = 0; i < SHOAL_COORDINATES; i++)
        distributions[i] = (shoal_distribution){.is_gaussian = true, .scale = sigmas[i]};
    return SHOAL_OK;
}

size_t shoal_find_coordinate(const char *text, size_t length)
{
    size_t i = 0;
    while (i < SHOAL_COORDINATES && (strlen(shoal_particle_fields[i].name) != length ||
                                     strncasecmp(text, shoal_particle_fields[i].name, length) != 0))
        i++;
    return i;
}

/* Moves *text past "NAME=" and returns the coordinate, or SHOAL_COORDINATES if there is none. */
static size_t take_coordinate(const char **text)
{
    const char *name = *text;
    const size_t length = strcspn(name, "=");
    if (!name[length]) return SHOAL_COORDINATES;
    *text += length + 1;
    return shoal_find_coordinate(name, length);
}

static shoal_status parse_ranges(const char *text, shoal_distribution *distributions, shoal_error *err)
{
    bool seen[SHOAL_COORDINATES] = {0};
    for (const char *rest = text; *rest;) {
        double low, high;
        const size_t i = take_coordinate(&rest);
        if (i == SHOAL_COORDINATES || seen[i] || !take_number(&rest, ':', &low) ||
            !take_number(&rest, strchr(rest, ',') ? ',' : '\0', &high) || low > high)
            return SHOAL_FAIL(
                err, SHOAL_EINPUT,
                "--range takes NAME=LOW:HIGH,... with each of x, px, y, py, zeta and delta at most "
                "once; not '%s'",
                text);
        seen[i] = true;
        distributions[i] = (shoal_distribution){.offset = low, .scale = high - low};
    }
    return SHOAL_OK;
}

static shoal_status check_reach(const shoal_distribution *distributions, shoal_error *err)
{
    for (size_t i = 0; i < SHOAL_COORDINATES; i++)
        if (!isfinite(SHOAL_SAMPLE_REACH * distributions[i].scale))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "the spread in %s is too large",
                              shoal_particle_fields[i].name);
    const shoal_distribution delta = distributions[SHOAL_DELTA];
    if (delta.offset - (delta.is_gaussian ? SHOAL_SAMPLE_REACH * delta.scale : 0) > -1) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "delta could reach -1, which leaves no momentum; narrow its spread");
}

static shoal_status parse_size(const shoal_beam_options *options, shoal_beam_size *size, shoal_error *err)
{
    const size_t given = shoal_parse_list(options->emittances, 0, 2, size->emittances);
    if (given == 1) size->emittances[1] = size->emittances[0];
    if (given == 0 || (options->grid && fmin(size->emittances[0], size->emittances[1]) == 0))
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "--emittance takes the normalised emittances in metres, such as 2.5e-6,2.5e-6; not '%s'",
            options->emittances);
    if (options->sigma_zeta && !shoal_parse_list(options->sigma_zeta, 0, 1, &size->sigma_zeta))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--sigma-z takes a length in metres, not '%s'",
                          options->sigma_zeta);
    if (options->sigma_delta && (!shoal_parse_list(options->sigma_delta, 0, 1, &size->sigma_delta) ||
                                 SHOAL_SAMPLE_REACH * size->sigma_delta >= 1))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--sigma-delta takes a number from 0 to 0.1, not '%s'",
                          options->sigma_delta);
    return SHOAL_OK;
}

static shoal_status parse_grid(const shoal_beam_options *options, uint64_t lines, shoal_grid_shape *grid,
                               shoal_error *err)
{
    const char *rest = options->grid;
    double radii, angles, reach[2] = {20};
    if (!take_number(&rest, strchr(rest, 'X') ? 'X' : 'x', &radii) || !take_number(&rest, '\0', &angles) ||
        fmin(radii, angles) < 1 || fmax(radii, angles) > 1e6 || radii != floor(radii) ||
        angles != floor(angles))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--grid takes RADIIxANGLES, each from 1 to 1e6, such as 100x11; not '%s'",
                          options->grid);
    const size_t ends = options->radii ? shoal_parse_list(options->radii, 0, 2, reach) : 1;
    *grid = (shoal_grid_shape){(uint64_t)radii, (uint64_t)angles, 1, ends == 2 ? reach[0] : reach[0] / radii,
                               reach[ends == 2]};
    if (ends == 0 || grid->most_radius == 0 || grid->least_radius > grid->most_radius)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--radius takes MOST or LEAST,MOST in sigmas, such as 4,16; not '%s'",
                          options->radii);
    if (options->deltas && !(grid->delta_count = shoal_parse_list(options->deltas, nextafter(-1, 0),
                                                                  SHOAL_MOST_DELTAS, grid->deltas)))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--delta takes at most %d numbers above -1, such as -1e-3,0,1e-3; not '%s'",
                          SHOAL_MOST_DELTAS, options->deltas);
    if (lines * grid->delta_count * grid->angles <= SHOAL_MOST_RAYS) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "the lines, deltas and angles make over %d rays, which is the limit",
                      SHOAL_MOST_RAYS);
}

static const char *find_conflict(const shoal_beam_options *o)
{
    const bool gaussian = o->gaussian != SHOAL_NOT_GIVEN, uniform = o->uniform != SHOAL_NOT_GIVEN;
    if ((o->file != NULL) + (o->grid != NULL) + gaussian + uniform != 1)
        return "give one of --particles FILE, --gaussian N, --uniform N and --grid RADIIxANGLES";
    if (gaussian && !o->sigmas == !o->emittances) return "--gaussian takes either --emittance or --sigma";
    if (o->grid && !o->emittances) return "--grid is in beam sigmas, and so needs --emittance EX,EY";
    if (o->sigmas && !gaussian) return "--sigma goes with --gaussian";
    if (o->emittances && !gaussian && !o->grid) return "--emittance goes with --gaussian or --grid";
    if ((o->sigma_zeta || o->sigma_delta) && !(gaussian && o->emittances))
        return "--sigma-z and --sigma-delta go with --gaussian and --emittance";
    if ((o->radii || o->deltas) && !o->grid) return "--radius and --delta go with --grid";
    if (uniform != (o->ranges != NULL)) return "--uniform and --range go together";
    if (o->count != SHOAL_NOT_GIVEN && !o->file) return "--count goes with --particles";
    return NULL;
}

shoal_status shoal_beam_options_resolve(const shoal_beam_options *options, uint64_t seed, uint64_t lines,
                                        shoal_beam_source *source, shoal_error *err)
{
    const uint64_t most_particles = 1000000000000000;
    uint64_t count = shoal_min(options->count, shoal_min(options->gaussian, options->uniform));
    const char *conflict = find_conflict(options);
    if (conflict) return SHOAL_FAIL(err, SHOAL_EINPUT, "%s", conflict);

    *source = (shoal_beam_source){options->file         ? SHOAL_FROM_FILE
                                  : options->grid       ? SHOAL_FROM_GRID
                                  : options->emittances ? SHOAL_FROM_OPTICS
                                                        : SHOAL_FROM_DISTRIBUTIONS,
                                  options->file, .seed = seed};
    shoal_status status = options->sigmas       ? parse_sigmas(options->sigmas, source->distributions, err)
                          : options->ranges     ? parse_ranges(options->ranges, source->distributions, err)
                          : options->emittances ? parse_size(options, &source->size, err)
                                                : SHOAL_OK;
    if (!status && options->grid) status = parse_grid(options, lines, &source->grid, err);
    if (status) return status;
    if (options->grid) count = source->grid.radii * source->grid.angles * source->grid.delta_count;
    if (count != SHOAL_NOT_GIVEN && (count == 0 || count > most_particles / lines))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the number of particles must be from 1 to %g",
                          (double)most_particles);
    source->count = count == SHOAL_NOT_GIVEN ? 0 : count;
    return check_reach(source->distributions, err);
}
