#include "commands/monitor_options.h"

#include "commands/beam_options.h"
#include "commands/options.h"
#include "core/quantity.h"

#include <stdio.h>
#include <string.h>

static shoal_status parse_particles(const char *text, shoal_range *chosen, shoal_error *err)
{
    char first_text[64];
    const char *colon = strchr(text, ':');
    uint64_t first = 0, end = 0;
    snprintf(first_text, sizeof first_text, "%.*s", (int)strcspn(text, ":"), text);
    if ((colon && !shoal_parse_count(first_text, &first)) ||
        !shoal_parse_count(colon ? colon + 1 : text, &end) || end <= first)
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "--monitor-particles takes COUNT, or FIRST:END without the end, such as 100:200; not '%s'", text);
    *chosen = (shoal_range){first, end - first};
    return SHOAL_OK;
}

static shoal_status parse_columns(const char *text, bool *wanted, shoal_error *err)
{
    for (const char *name = text; *name;) {
        const size_t length = strcspn(name, ","), coordinate = shoal_find_coordinate(name, length);
        if (coordinate == SHOAL_COORDINATES)
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "--monitor-columns takes some of x,px,y,py,zeta,delta; not '%s'", text);
        wanted[coordinate] = true;
        name += length + strspn(name + length, ", ");
    }
    return SHOAL_OK;
}

static const char *find_conflict(const shoal_monitor_options *options, const shoal_monitor_plan *plan,
                                 uint64_t turns)
{
    enum { LEAST_WINDOW = 16, MOST_WINDOW = 100000000 };
    const bool *wants = plan->wants;
    if ((options->particles || options->columns) && !wants[SHOAL_FOR_TRAJECTORIES])
        return "--monitor-particles and --monitor-columns go with --monitor";
    if (options->stride != SHOAL_NOT_GIVEN && !wants[SHOAL_FOR_TRAJECTORIES] && !wants[SHOAL_FOR_MOMENTS])
        return "--stride goes with --monitor or --moments";
    if (plan->stride == 0 || plan->stride > INT64_MAX) return "--stride takes a number of turns from 1 up";
    if (options->window != SHOAL_NOT_GIVEN && !wants[SHOAL_FOR_TUNES])
        return "--window goes with --frequency-map";
    if (wants[SHOAL_FOR_TUNES] &&
        (plan->window < LEAST_WINDOW || plan->window > MOST_WINDOW || plan->window > turns / 2))
        return "--frequency-map needs --turns for two windows, each of 16 to 1e8 turns";
    return NULL;
}

shoal_status shoal_monitor_options_resolve(const shoal_monitor_options *options,
                                           const shoal_lines_source *lines, uint64_t turns,
                                           shoal_monitor_plan *plan, shoal_error *err)
{
    *plan = (shoal_monitor_plan){.stride = options->stride == SHOAL_NOT_GIVEN ? 1 : options->stride};
    for (size_t i = 0; i < SHOAL_PURPOSES; i++)
        plan->wants[i] = lines->monitors[i] || lines->monitors_start[i];
    if (plan->wants[SHOAL_FOR_TUNES])
        plan->window = options->window == SHOAL_NOT_GIVEN ? turns / 2 : options->window;
    const char *conflict = find_conflict(options, plan, turns);
    if (conflict) return SHOAL_FAIL(err, SHOAL_EINPUT, "%s", conflict);
    if (!plan->wants[SHOAL_FOR_TRAJECTORIES]) return SHOAL_OK;

    plan->chosen.count = UINT64_MAX;
    const shoal_status status =
        options->particles ? parse_particles(options->particles, &plan->chosen, err) : SHOAL_OK;
    return status ? status
                  : parse_columns(options->columns ? options->columns : "x,px,y,py,zeta,delta",
                                  plan->wants_coordinate, err);
}
