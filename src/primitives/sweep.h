/* The host's side of kernels/primitives/sweep.cl. All Local. */
#ifndef SHOAL_SWEEP_H
#define SHOAL_SWEEP_H

#include "kernels/primitives/arguments.h"
#include "primitives/packs.h"

typedef struct {
    shoal_sweep_plan plan;
    uint64_t items;
    size_t group;
} shoal_sweep;

unsigned shoal_sweep_strip(const shoal_device *device);
/* Over packed values from the start of a buffer. An empty axis has one segment, with no rows. */
shoal_sweep shoal_sweep_over(const shoal_device *device, shoal_axis_view view, uint64_t lanes,
                             uint64_t depth);

/* The plan is the kernel's first argument. */
#define SHOAL_SWEEP(program, kernel, sweep, err, ...)                                                        \
    SHOAL_LAUNCH_GROUPS(program, kernel, (sweep).items, (sweep).group, err, SHOAL_STRUCT((sweep).plan),      \
                        __VA_ARGS__)

#endif
