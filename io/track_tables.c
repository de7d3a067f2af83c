#include "io/track_tables.h"

#define LINE(group)                                                                                          \
    {                                                                                                        \
        group, "line", SHOAL_INT64, "1", "index from 0 among the run's line files"                           \
    }
#define ELEMENT(group)                                                                                       \
    {                                                                                                        \
        group, "element", SHOAL_INT64, "1", "index from 0 in element_names"                                  \
    }
#define NAME(group)                                                                                          \
    {                                                                                                        \
        group, "name", SHOAL_TEXT, "", "the element's name"                                                  \
    }
#define POSITION(group)                                                                                      \
    {                                                                                                        \
        group, "s", SHOAL_FLOAT64, "m", "where the element starts"                                           \
    }
#define DELTA(group)                                                                                         \
    {                                                                                                        \
        group, "delta", SHOAL_FLOAT64, "1", "momentum offset from the closed orbit"                          \
    }
#define ANGLE(group)                                                                                         \
    {                                                                                                        \
        group, "angle", SHOAL_FLOAT64, "degree", "from the horizontal mode towards the vertical"             \
    }
#define TURN(group)                                                                                          \
    {                                                                                                        \
        group, "turn", SHOAL_INT64, "1", "turns completed in this run"                                       \
    }
#define WORKING(name)                                                                                        \
    {                                                                                                        \
        "tunes", name, SHOAL_FLOAT64, "1", "kept so that the run can go on"                                  \
    }
#define MONITOR(group)                                                                                       \
    {                                                                                                        \
        group, "monitor", SHOAL_INT64, "1", "row of /monitors"                                               \
    }

const shoal_field shoal_line_fields[SHOAL_LINE_COLUMNS] = {
    {"lines", "file", SHOAL_TEXT, "", "as it was given"},
    {"lines", "length", SHOAL_FLOAT64, "m", "of the line"},
};

const shoal_field shoal_loss_fields[SHOAL_LOSS_COLUMNS] = {
    LINE("losses"),
    ELEMENT("losses"),
    NAME("losses"),
    POSITION("losses"),
    {"losses", "count", SHOAL_INT64, "1", "particles lost there"},
};

const shoal_field shoal_grid_fields[SHOAL_GRID_COLUMNS] = {
    LINE("grid"),
    DELTA("grid"),
    ANGLE("grid"),
    {"grid", "radius", SHOAL_FLOAT64, "sigma", "starting amplitude"},
};

const shoal_field shoal_ray_fields[SHOAL_RAY_COLUMNS] = {
    LINE("aperture"),
    DELTA("aperture"),
    ANGLE("aperture"),
    {"aperture", "stable_radius", SHOAL_FLOAT64, "sigma", "the largest up to which all survived, or 0"},
    {"aperture", "lost_radius", SHOAL_FLOAT64, "sigma", "the smallest that was lost, or NaN"},
};

const shoal_field shoal_tune_fields[SHOAL_TUNE_COLUMNS] = {
    {"tunes", "qx", SHOAL_FLOAT64, "1", "horizontal tune in the first window"},
    {"tunes", "qy", SHOAL_FLOAT64, "1", "vertical tune in the first window"},
    {"tunes", "qx_later", SHOAL_FLOAT64, "1", "horizontal tune in the second window"},
    {"tunes", "qy_later", SHOAL_FLOAT64, "1", "vertical tune in the second window"},
    {"tunes", "diffusion", SHOAL_FLOAT64, "1", "log10 of the distance between the two windows' tunes"},
    WORKING("phase_x"),
    WORKING("phase_y"),
    WORKING("filter_x_re"),
    WORKING("filter_y_re"),
    WORKING("filter_x_im"),
    WORKING("filter_y_im"),
};

const shoal_field shoal_monitor_fields[SHOAL_MONITOR_COLUMNS] = {ELEMENT("monitors"), NAME("monitors"),
                                                                 POSITION("monitors")};

const shoal_field shoal_trajectory_keys[SHOAL_SAMPLE_KEYS] = {TURN("trajectories"), MONITOR("trajectories")};
const shoal_field shoal_chosen_particles_field = {"trajectories", "particle", SHOAL_INT64, "1",
                                                  "for each entry along the second axis"};

shoal_field shoal_trajectory_field(size_t coordinate, uint64_t particles)
{
    shoal_field field = shoal_particle_fields[coordinate];
    field.group = shoal_chosen_particles_field.group;
    field.width = particles;
    return field;
}

#define MOMENT(name, unit, description)                                                                      \
    {                                                                                                        \
        "moments", name, SHOAL_FLOAT64, unit, description                                                    \
    }
#define FOR_COORDINATES(prefix, description)                                                                 \
    MOMENT(prefix "x", "m", description), MOMENT(prefix "px", "1", description),                             \
        MOMENT(prefix "y", "m", description), MOMENT(prefix "py", "1", description),                         \
        MOMENT(prefix "zeta", "m", description), MOMENT(prefix "delta", "1", description)

const shoal_field shoal_moment_fields[SHOAL_MOMENT_COLUMNS] = {
    TURN("moments"),
    MONITOR("moments"),
    LINE("moments"),
    {"moments", "count", SHOAL_INT64, "1", "particles that reached the monitor"},
    FOR_COORDINATES("mean_", "over those particles"),
    FOR_COORDINATES("sigma_", "root mean square about the mean"),
    MOMENT("emittance_x", "m", "normalised, without the part that follows delta"),
    MOMENT("emittance_y", "m", "normalised, without the part that follows delta"),
    MOMENT("emittance_zeta", "m", "root mean square area in zeta and delta"),
};
