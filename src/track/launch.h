/* Lattices on a device, and launches of the tracking kernel. */
#ifndef SHOAL_LAUNCH_H
#define SHOAL_LAUNCH_H

#include "device/program.h"
#include "io/particles.h"
#include "kernels/track/arguments.h"
#include "primitives/compact.h"
#include "track/lattice.h"

/* One kind of program, for one or more lines. */
typedef struct {
    shoal_device *device;
    shoal_code_kind kind;
    shoal_buffer *runs, *words, *lines, *any_owing;
    shoal_line_program *programs;
    uint64_t count, step_kinds, most_slots;
    bool watches_limit, samples_start, overflows_cache;
    bool deals_lines; /* or else a launch serves one line */
} shoal_device_code;

/* Collective. slots has the particles of each lattice, or is NULL if a launch serves one line. Free the code
 * whatever this returns. */
shoal_status shoal_code_upload(shoal_device *device, const shoal_lattice *lattices, const shoal_range *slots,
                               uint64_t count, shoal_code_kind kind, shoal_device_code *code,
                               shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_code_free(shoal_device_code *code);

/* The kernel, built for how particles are dealt out. That changes the speed, and never the result. */
typedef struct {
    shoal_program *program;
    unsigned lanes, group; /* a work-item holds group sets of lanes */
    size_t work_group_size;
} shoal_track_kernel;

/* Collective. */
shoal_status shoal_code_build(const shoal_device_code *code, uint64_t particles, shoal_track_kernel *kernel,
                              shoal_error *err);

typedef struct {
    shoal_buffer *const *columns; /* the particle columns */
    shoal_buffer *turns_owed;
    shoal_list list;
    uint64_t turns, line;
    shoal_buffer *samples;
    shoal_sampling sampling;
} shoal_track_request;

/* Local. Adds the turns to what the listed particles owe; see kernels/track/track.cl. */
shoal_status shoal_code_launch(const shoal_device_code *code, shoal_track_kernel kernel,
                               const shoal_track_request *request, shoal_error *err);

#endif
