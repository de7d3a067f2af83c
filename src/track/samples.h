/* What the monitors take during a stretch of turns, which stays on the device for those that read it. */
#ifndef SHOAL_SAMPLES_H
#define SHOAL_SAMPLES_H

#include "track/beam.h"
#include "track/lines.h"

typedef struct {
    const shoal_lines *lines;
    shoal_beam *beam;
    shoal_sampling sampling;
    uint64_t most_turns;  /* in a stretch; the same on every rank */
    shoal_range turns;    /* of the last stretch, counted from the start of the run */
    shoal_buffer *values; /* see shoal_sampling */
    shoal_buffer *reach;  /* for each sampled slot, the last place that it came to */
    shoal_buffer *rows;   /* of shoal_sample_row */
    uint64_t most_rows;
    shoal_program *program;
    char defines[32]; /* for the programs that read samples over lanes */
} shoal_samples;

/* Collective. Borrows the lines and the beam. Free the samples whatever this returns. */
shoal_status shoal_samples_create(const shoal_lines *lines, shoal_beam *beam, shoal_range slots,
                                  shoal_samples *samples, shoal_error *err);
/* Local, like the rest. Accepts one that is all zeros. */
void shoal_samples_free(shoal_samples *samples);

/* Call them before and after the tracker does the turns, and before any particle changes its slot. */
shoal_status shoal_samples_begin(shoal_samples *samples, shoal_range turns, shoal_error *err);
shoal_status shoal_samples_end(shoal_samples *samples, shoal_error *err);

/* The samples of some of the beam's slots, at a turn of the run that lies in the stretch. */
shoal_sample_row shoal_samples_row(const shoal_samples *samples, uint64_t turn, uint64_t monitor,
                                   shoal_range slots);
/* The slots that hold a line's particles, guests too. */
shoal_range shoal_samples_line_slots(const shoal_samples *samples, uint64_t line);

typedef struct {
    uint64_t turn, monitor;
} shoal_sample_key;

/* Replaces keys by the turns of the stretch that stride divides, each with every monitor for the purpose. */
shoal_status shoal_samples_list(const shoal_samples *samples, unsigned purpose, uint64_t stride,
                                shoal_vector *keys, shoal_error *err);

/* The arguments that the kernels which read rows start with. */
#define SHOAL_SAMPLE_ROWS(samples, count)                                                                    \
    SHOAL_BUFFER((samples)->values), SHOAL_BUFFER((samples)->reach),                                         \
        SHOAL_VALUE(int64_t, (samples)->sampling.pitch), SHOAL_BUFFER((samples)->rows),                      \
        SHOAL_VALUE(uint64_t, count)

#endif
