/* The lines of a run, such as a ring's error seeds. Each has a like number of the particles, in order, and a
 * rank reads only the lines that its own particles go round. */
#ifndef SHOAL_LINES_H
#define SHOAL_LINES_H

#include "mpi/team.h"
#include "track/lattice.h"
#include "track/optics.h"

/* What a monitor is for. */
enum { SHOAL_FOR_TRAJECTORIES, SHOAL_FOR_MOMENTS, SHOAL_FOR_TUNES, SHOAL_PURPOSES };

typedef struct {
    char *const *paths;
    uint64_t count;
    const char *line_name;
    shoal_reference reference;
    bool is_4d, needs_optics;
    const char *monitors[SHOAL_PURPOSES]; /* lists of elements, or NULL */
    bool monitors_start[SHOAL_PURPOSES];
    bool is_for_cpu;
} shoal_lines_source;

/* Plain data. */
typedef struct {
    uint64_t fingerprint, monitors_fingerprint, element_count, step_count;
    double length;
    shoal_reference reference;
} shoal_line_summary;

typedef struct {
    const shoal_team *team;
    const shoal_lines_source *source;
    uint64_t count, particles_each;
    shoal_line_summary *summaries; /* of all the lines */
    shoal_range own;               /* the lines that this rank has read */
    shoal_range led;               /* those of them whose first particle it holds */
    shoal_lattice *lattices;       /* for each of its own */
    shoal_optics *optics;          /* likewise, once they are found */
    /* The same for every line and on every rank. */
    shoal_vector monitors; /* of uint64_t: their elements, rising */
    shoal_vector purposes; /* of uint8_t: for each monitor, a bit for each purpose */
} shoal_lines;

/* Collective. Borrows the source. Free the lines whatever this returns. */
shoal_status shoal_lines_load(const shoal_team *team, const shoal_lines_source *source,
                              uint64_t particles_each, shoal_lines *lines, shoal_error *err);
/* Collective. Finds the optics if the source needs them. */
shoal_status shoal_lines_find_optics(shoal_lines *lines, shoal_device *device, shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_lines_free(shoal_lines *lines);

/* Local. The part of a range of particles that goes round a line, counted from the range's start. */
shoal_range shoal_lines_slots(const shoal_lines *lines, uint64_t line, shoal_range particles);

#endif
