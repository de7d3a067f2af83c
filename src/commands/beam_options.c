#include "commands/beam_options.h"

#include "commands/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Moves *text past a finite number and the character that must follow it. */
static bool take_number(const char **text, char follower, double *value)
{
    char *end;
    *value = strtod(*text, &end);
    const bool found = end != *text && isfinite(*value) && *end == follower;
    *text = end + (*end != '\0');
    return found;
}

static shoal_status parse_sigmas(const char *text, shoal_distribution *distributions, shoal_error *err)
{
    const char *rest = text;
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        distributions[i].is_gaussian = true;
        if (!take_number(&rest, i + 1 < SHOAL_COORDINATES ? ',' : '\0', &distributions[i].scale) ||
            distributions[i].scale < 0)
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "--sigma takes six numbers, none negative, for x,px,y,py,zeta,delta; not '%s'",
                              text);
    }
    return SHOAL_OK;
}

/* Moves *text past "NAME=" and returns the coordinate, or SHOAL_COORDINATES if there is none. */
static size_t take_coordinate(const char **text)
{
    const size_t length = strcspn(*text, "=");
    for (size_t i = 0; (*text)[length] && i < SHOAL_COORDINATES; i++) {
        const char *name = shoal_particle_fields[i].name;
        if (strlen(name) != length || strncasecmp(*text, name, length) != 0) continue;
        *text += length + 1;
        return i;
    }
    return SHOAL_COORDINATES;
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

static const char *find_conflict(const shoal_beam_options *options)
{
    const bool gaussian = options->gaussian != SHOAL_NOT_GIVEN, uniform = options->uniform != SHOAL_NOT_GIVEN;
    if ((options->file != NULL) + gaussian + uniform != 1)
        return "give one of --particles FILE, --gaussian N and --uniform N";
    if (gaussian != (options->sigmas != NULL)) return "--gaussian and --sigma go together";
    if (uniform != (options->ranges != NULL)) return "--uniform and --range go together";
    if (options->count != SHOAL_NOT_GIVEN && !options->file) return "--count goes with --particles";
    return NULL;
}

shoal_status shoal_beam_options_resolve(const shoal_beam_options *options, uint64_t seed,
                                        shoal_beam_source *source, shoal_error *err)
{
    const uint64_t most_particles = 1000000000000000;
    const uint64_t count = shoal_min(options->count, shoal_min(options->gaussian, options->uniform));
    const char *conflict = find_conflict(options);
    if (conflict) return SHOAL_FAIL(err, SHOAL_EINPUT, "%s", conflict);
    if (count != SHOAL_NOT_GIVEN && (count == 0 || count > most_particles))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the number of particles must be from 1 to %g",
                          (double)most_particles);

    *source = (shoal_beam_source){options->file, count == SHOAL_NOT_GIVEN ? 0 : count, .seed = seed};
    const shoal_status status = options->sigmas   ? parse_sigmas(options->sigmas, source->distributions, err)
                                : options->ranges ? parse_ranges(options->ranges, source->distributions, err)
                                                  : SHOAL_OK;
    return status ? status : check_reach(source->distributions, err);
}
