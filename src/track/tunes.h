/* A frequency map: each particle's tunes in two windows of turns, kept in the beam's further columns. */
#ifndef SHOAL_TUNES_H
#define SHOAL_TUNES_H

#include "track/samples.h"

typedef struct {
    uint64_t window; /* in turns */
    double weight_sum;
    shoal_program *program;
    shoal_buffer *weights;
    double *host_weights;
} shoal_tunes;

/* Collective. The first monitor must be at the start of the line. Free them whatever this returns. */
shoal_status shoal_tunes_create(const shoal_samples *samples, uint64_t window, shoal_tunes *tunes,
                                shoal_error *err);
/* Local. Accepts ones that are all zeros. */
void shoal_tunes_free(shoal_tunes *tunes);
/* Local. The turns that the next stretch may have from this one on, if it is to lie within a window. */
uint64_t shoal_tunes_turns_left(const shoal_tunes *tunes, uint64_t turn);
/* Local. */
shoal_status shoal_tunes_take(shoal_tunes *tunes, const shoal_samples *samples, shoal_error *err);

#endif
