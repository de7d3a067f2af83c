/* What each operation of the array command makes of its options. */
#ifndef SHOAL_ARRAY_COMMAND_OPERATIONS_H
#define SHOAL_ARRAY_COMMAND_OPERATIONS_H

#include "array/operations.h"
#include "commands/summary.h"

/* As typed, so that an option that was left out is NULL. */
typedef struct {
    const char *axis, *weights, *dtype, *bins, *range, *method, *off_grid, *start, *step, *alpha, *beta;
    const char *block, *size, *strides[2], *offsets[2], *output_b, *shape, *box, *mean, *sigma;
    bool exclusive, transposed, gaussian;
} shoal_array_settings;

enum { SHOAL_MOST_ARRAY_INPUTS = 3, SHOAL_MOST_ARRAY_OUTPUTS = 2 };

typedef struct {
    const shoal_array_settings *settings;
    uint64_t seed;
    /* In the operands' order, and then any weights. A sparse matrix leaves its place empty. */
    const shoal_slab_source *inputs[SHOAL_MOST_ARRAY_INPUTS + 1];
    shoal_sparse_file sparse;
    bool is_transposed; /* the operation has replaced its inputs by their transposes, and its result is one */
    shoal_slab_source transposes[2];
    shoal_array_run runs[SHOAL_MOST_ARRAY_OUTPUTS];
    json_object *summary; /* what an operation adds also goes in the output's record */
} shoal_array_task;

typedef struct {
    const char *name, *operands;
    size_t least_inputs, most_inputs;
    bool begins_sparse;
    const char *options; /* the names of those that it takes, each between spaces */
    shoal_status (*run)(shoal_array_task *task, shoal_error *err); /* Collective */
} shoal_array_operation;

/* Ends with one that has no name. */
extern const shoal_array_operation shoal_array_operations[];

#endif
