/* Each line's count, means, sigmas and emittances at monitors, as history. */
#ifndef SHOAL_MOMENTS_H
#define SHOAL_MOMENTS_H

#include "run/history.h"
#include "track/samples.h"

typedef struct {
    shoal_series *series[SHOAL_MOMENT_COLUMNS];
    shoal_program *program;
    uint64_t items; /* that share a row */
    int bits;       /* after the binary point, in the sums */
    shoal_buffer *partials, *results, *frames;
    shoal_sample_row *rows;
    double *host_frames;
    uint64_t *sums;
} shoal_moments;

/* Collective. Free them whatever this returns. */
shoal_status shoal_moments_create(const shoal_samples *samples, shoal_history *history,
                                  shoal_moments *moments, shoal_error *err);
/* Local. Accepts ones that are all zeros. */
void shoal_moments_free(shoal_moments *moments);
/* Collective. Adds a row for each key and line. */
shoal_status shoal_moments_take(shoal_moments *moments, const shoal_samples *samples,
                                const shoal_vector *keys, shoal_error *err);

#endif
