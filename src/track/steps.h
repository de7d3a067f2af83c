/* A lattice as a list of steps, in metres: what lowering makes and the passes rewrite. */
#ifndef SHOAL_STEPS_H
#define SHOAL_STEPS_H

#include "io/line.h"
#include "kernels/track/step_kinds.h"

enum { SHOAL_MOST_OPERANDS = 8, SHOAL_MOST_STEPS = 20000000, SHOAL_MOST_TABLE_PAIRS = 200000000 };
/* So that a mistyped angle or strength is refused before it has taken gigabytes. */
enum { SHOAL_MOST_STEPS_AN_ELEMENT = 1000000 };

typedef struct {
    shoal_step_kind kind;
    double drift_x, drift_y; /* they differ where bends have put off the drift in y */
    double operands[SHOAL_MOST_OPERANDS];
    shoal_range table;
} shoal_step;

typedef struct {
    shoal_vector list;    /* of shoal_step */
    shoal_vector tables;  /* of shoal_pair */
    size_t element_start; /* the first step of the element that is being added */
} shoal_steps;

static inline void shoal_steps_add(shoal_steps *steps, shoal_step step)
{
    SHOAL_VECTOR_PUSH(&steps->list, &step);
}

/* Whatever the step's table holds already comes first. The size is a whole number of pairs. */
static inline void shoal_steps_extend_table(shoal_steps *steps, shoal_step *step, const void *data,
                                            size_t size)
{
    if (step->table.count == 0) step->table.first = steps->tables.count;
    step->table.count += size / sizeof(shoal_pair);
    shoal_vector_append(&steps->tables, data, size / sizeof(shoal_pair), sizeof(shoal_pair));
}

static inline bool shoal_steps_have_room(const shoal_steps *steps)
{
    return steps->list.count <= SHOAL_MOST_STEPS &&
           steps->list.count - steps->element_start <= SHOAL_MOST_STEPS_AN_ELEMENT &&
           steps->tables.count <= SHOAL_MOST_TABLE_PAIRS && !steps->list.out_of_memory &&
           !steps->tables.out_of_memory;
}

/* A step from its kind and its operands. */
#define SHOAL_STEP(name, ...) ((shoal_step){.kind = SHOAL_STEP_##name, .operands = {__VA_ARGS__}})

static inline shoal_step shoal_step_drift(double length)
{
    return (shoal_step){.kind = SHOAL_STEP_DRIFT, .drift_x = length, .drift_y = length};
}

#endif
