/* A line, compiled for the tracking kernel and known to every rank. */
#ifndef SHOAL_LATTICE_H
#define SHOAL_LATTICE_H

#include "mpi/team.h"
#include "track/encode.h"

typedef struct {
    shoal_code fast;   /* only notices that a particle may be lost */
    shoal_code replay; /* finds whether it is, and at which element */
    shoal_reference reference;
    double unit; /* of length in both programs, in metres */
    bool has_global_limit;
    uint64_t element_count, fingerprint;
} shoal_lattice;

typedef struct {
    const char *path;
    const char *line_name;     /* NULL unless the file holds several */
    shoal_reference reference; /* each value that is not 0 replaces the file's */
} shoal_lattice_source;

/* Collective. Rank 0 reads and compiles. Free the lattice whether or not this succeeds. */
shoal_status shoal_lattice_load(const shoal_team *team, const shoal_lattice_source *source,
                                shoal_lattice *lattice, shoal_error *err);
/* Local. */
void shoal_lattice_free(shoal_lattice *lattice);

#endif
