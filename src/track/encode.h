/* Packs steps as the kernel reads them; kernels/track/turn.cl describes the layout. */
#ifndef SHOAL_ENCODE_H
#define SHOAL_ENCODE_H

#include "track/steps.h"

typedef struct {
    uint32_t shape, count;
} shoal_step_run;

typedef struct {
    shoal_vector runs;  /* of shoal_step_run */
    shoal_vector words; /* of shoal_pair */
    uint64_t kinds;     /* a bit for each kind of step that occurs */
    uint64_t step_count;
    bool samples_start;
} shoal_code;

/* Appends to code, with lengths in the given unit. That is a power of two, so nothing is rounded. */
void shoal_encode(const shoal_step *steps, size_t count, const shoal_pair *tables, double unit,
                  shoal_code *code);

#endif
