/* Building the embedded kernels, and launching them. */
#ifndef SHOAL_PROGRAM_H
#define SHOAL_PROGRAM_H

#include "device/buffer.h"

typedef struct shoal_program shoal_program;

/* The build turns kernels/A/B.cl, with all that it includes, into shoal_source_A_B: see kernel_sources.h. */
typedef struct {
    const char *name, *text;
} shoal_source;

typedef struct {
    const shoal_source *source;
    const char *defines;     /* "-DA=1 -DB=2", or NULL */
    unsigned most_registers; /* for a work-item, where the compiler can be told; 0 leaves it free */
} shoal_recipe;

/* Collective, though the ranks' recipes may differ. Builds once a process, one rank of each
 * node first so that the others find it in the driver's cache. The device owns *out. */
shoal_status shoal_program_get(shoal_device *device, shoal_recipe recipe, shoal_program **out,
                               shoal_error *err);

typedef struct {
    const shoal_buffer *buffer;
    const void *value; /* NULL for a buffer */
    size_t size;
} shoal_arg;

/* Naming the type fixes the size, and lets a literal or an expression be passed. */
#define SHOAL_VALUE(type, expression) ((shoal_arg){.value = &(type){expression}, .size = sizeof(type)})
#define SHOAL_STRUCT(object) ((shoal_arg){.value = &(object), .size = sizeof(object)})
/* A NULL handle reaches the kernel as a null pointer. */
#define SHOAL_BUFFER(handle) ((shoal_arg){.buffer = (handle)})

typedef struct {
    const char *kernel;
    uint64_t items;    /* padded to whole work-groups, so the kernel checks its index; 0 skips the launch */
    size_t group_size; /* the most that is wanted, or 0 for a size that suits light kernels */
} shoal_launch;

/* Local. Checks arg_count against the kernel, and keeps work-groups within its limits and the device's. */
shoal_status shoal_program_launch(shoal_program *program, shoal_launch launch, const shoal_arg *args,
                                  size_t arg_count, shoal_error *err);

/* The same, with the arguments in line and at most group_size work-items to a group. */
#define SHOAL_LAUNCH_GROUPS(program, kernel, items, group_size, err, ...)                                    \
    shoal_program_launch(program, (shoal_launch){kernel, items, group_size}, (shoal_arg[]){__VA_ARGS__},     \
                         sizeof((shoal_arg[]){__VA_ARGS__}) / sizeof(shoal_arg), err)
#define SHOAL_LAUNCH(program, kernel, items, err, ...)                                                       \
    SHOAL_LAUNCH_GROUPS(program, kernel, items, 0, err, __VA_ARGS__)

#endif
