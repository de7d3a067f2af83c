/* The tables that a tracking run adds to its particles. docs/files.md describes them. */
#ifndef SHOAL_TRACK_TABLES_H
#define SHOAL_TRACK_TABLES_H

#include "io/particles.h"

enum { SHOAL_LINE_FILE, SHOAL_LINE_LENGTH, SHOAL_LINE_COLUMNS };
extern const shoal_field shoal_line_fields[SHOAL_LINE_COLUMNS];

enum {
    SHOAL_LOSS_LINE,
    SHOAL_LOSS_ELEMENT,
    SHOAL_LOSS_NAME,
    SHOAL_LOSS_S,
    SHOAL_LOSS_COUNT,
    SHOAL_LOSS_COLUMNS
};
extern const shoal_field shoal_loss_fields[SHOAL_LOSS_COLUMNS];

/* A row for each particle. */
enum { SHOAL_GRID_LINE, SHOAL_GRID_DELTA, SHOAL_GRID_ANGLE, SHOAL_GRID_RADIUS, SHOAL_GRID_COLUMNS };
extern const shoal_field shoal_grid_fields[SHOAL_GRID_COLUMNS];

/* A row for each ray of the grid. It starts with the grid's columns. */
enum { SHOAL_RAY_STABLE = SHOAL_GRID_RADIUS, SHOAL_RAY_LOST, SHOAL_RAY_COLUMNS };
extern const shoal_field shoal_ray_fields[SHOAL_RAY_COLUMNS];

/* A row for each particle. */
enum {
    SHOAL_QX,
    SHOAL_QY,
    SHOAL_LATER_QX,
    SHOAL_LATER_QY,
    SHOAL_DIFFUSION,
    /* What it takes to go on: each for x, and then for y. */
    SHOAL_PHASES,
    SHOAL_FILTERS_RE = SHOAL_PHASES + 2,
    SHOAL_FILTERS_IM = SHOAL_FILTERS_RE + 2,
    SHOAL_TUNE_COLUMNS = SHOAL_FILTERS_IM + 2
};
extern const shoal_field shoal_tune_fields[SHOAL_TUNE_COLUMNS];

enum { SHOAL_MONITOR_ELEMENT, SHOAL_MONITOR_NAME, SHOAL_MONITOR_S, SHOAL_MONITOR_COLUMNS };
extern const shoal_field shoal_monitor_fields[SHOAL_MONITOR_COLUMNS];

/* The rest are history, whose rows start with these two. */
enum { SHOAL_SAMPLE_TURN, SHOAL_SAMPLE_MONITOR, SHOAL_SAMPLE_KEYS };

/* Each coordinate has the chosen particles along its second axis. */
extern const shoal_field shoal_trajectory_keys[SHOAL_SAMPLE_KEYS], shoal_chosen_particles_field;
shoal_field shoal_trajectory_field(size_t coordinate, uint64_t particles);

enum {
    SHOAL_MOMENT_LINE = SHOAL_SAMPLE_KEYS,
    SHOAL_MOMENT_COUNT,
    SHOAL_MOMENT_MEANS,
    SHOAL_MOMENT_SIGMAS = SHOAL_MOMENT_MEANS + SHOAL_COORDINATES,
    SHOAL_MOMENT_EMITTANCES = SHOAL_MOMENT_SIGMAS + SHOAL_COORDINATES,
    SHOAL_MOMENT_COLUMNS = SHOAL_MOMENT_EMITTANCES + SHOAL_COORDINATES / 2
};
extern const shoal_field shoal_moment_fields[SHOAL_MOMENT_COLUMNS];

#endif
