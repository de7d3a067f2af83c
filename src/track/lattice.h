/* A line, compiled for the tracking kernel. All Local. */
#ifndef SHOAL_LATTICE_H
#define SHOAL_LATTICE_H

#include "track/encode.h"
#include "track/lower.h"

typedef enum {
    SHOAL_CODE_FAST,   /* only notices that a particle may be lost */
    SHOAL_CODE_REPLAY, /* finds whether it is, and at which element */
    SHOAL_CODE_PROBE,  /* loses none, and has a monitor before each element and at the end: for the optics */
    SHOAL_CODES
} shoal_code_kind;

/* Adds gain sin(phase - number zeta) to ptau. */
typedef struct {
    double gain, number, phase;
} shoal_wave;

typedef struct {
    size_t name; /* in the lattice's names */
    double s;
} shoal_site;

typedef struct {
    shoal_code codes[SHOAL_CODES];
    shoal_vector sites; /* of shoal_site: one for each element, and one for the end */
    shoal_vector names; /* of char */
    shoal_vector waves; /* of shoal_wave; with the probe alone */
    shoal_reference reference;
    double unit; /* of length in the programs, in metres */
    bool has_global_limit;
} shoal_lattice;

typedef struct {
    const char *path;
    const char *line_name;     /* NULL unless the file holds several */
    shoal_reference reference; /* each value that is not 0 replaces the file's */
} shoal_lattice_source;

typedef struct {
    bool to_track, to_probe;
    shoal_lowering_options lowering;
    bool gathers_repeats; /* which saves arithmetic, but makes a GPU wait for the tables */
} shoal_lattice_wish;

/* Free the line and the lattice whether or not these succeed. Messages leave the path to the caller. */
shoal_status shoal_lattice_read(const shoal_lattice_source *source, shoal_line *line, shoal_error *err);
shoal_status shoal_lattice_compile(const shoal_line *line, shoal_lattice_wish wish, shoal_lattice *lattice,
                                   shoal_error *err);
void shoal_lattice_free(shoal_lattice *lattice);

static inline const shoal_site *shoal_lattice_site(const shoal_lattice *lattice, size_t index)
{
    return (const shoal_site *)lattice->sites.items + index;
}

static inline const char *shoal_lattice_name(const shoal_lattice *lattice, size_t index)
{
    return (const char *)lattice->names.items + shoal_lattice_site(lattice, index)->name;
}

#endif
