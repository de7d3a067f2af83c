/* What the tracking kernels are told about lines and monitors. The host includes this too. */
#ifndef SHOAL_TRACK_ARGUMENTS_H
#define SHOAL_TRACK_ARGUMENTS_H

typedef struct {
    long first_slot, end_slot; /* of the particles that go round this line */
    long first_run, first_word;
    double unit, inverse_beta0, inverse_gamma0_squared;
} shoal_line_program;

enum { SHOAL_SAMPLE_COORDINATES = 6 };

/* Monitors fill an array by turn, monitor, coordinate and slot, for a stretch of turns and of slots. */
typedef struct {
    long first_slot, slots;
    long pitch; /* at least slots, and a multiple of the lanes */
    long turns, monitors;
} shoal_sampling;

/* A place on a particle's way through a stretch of turns is the turn, shifted by this, plus the element. */
enum { SHOAL_TURN_SHIFT = 32 };

#define SHOAL_NAN_BITS 0x7FF8000000000000L

/* The samples of one turn at one monitor, for some of the slots. */
typedef struct {
    long start;      /* of its x, in the array */
    long place;      /* only particles that came this far were sampled */
    long first, end; /* counted from first_slot */
} shoal_sample_row;

/* Takes six coordinates to offset + matrix times them. */
typedef struct {
    double offset[SHOAL_SAMPLE_COORDINATES], matrix[SHOAL_SAMPLE_COORDINATES][SHOAL_SAMPLE_COORDINATES];
} shoal_affine_map;

/* Keeps pole times its memory plus the sample, and gives the change in that. Its memory starts as start times
 * the first sample. */
typedef struct {
    double tune, pole_re, pole_im, start_re, start_im;
} shoal_tune_filter;

enum { SHOAL_BUNCH_CELLS = 2048 };

/* A bunch in equal cells along zeta. Its momenta, in metres like zeta, are Gaussian with the tails cut off.
 */
typedef struct {
    double start, cell, spread;
    double below[SHOAL_BUNCH_CELLS + 1]; /* the share of the particles, at each border */
    double kept[SHOAL_BUNCH_CELLS + 1];  /* the share of the Gaussian */
} shoal_matched_bunch;

/* The sums behind a row's moments: a count, the coordinates, and the products of these pairs of them. */
// clang-format off
#define SHOAL_MOMENT_PAIRS {{0, 0}, {0, 1}, {1, 1}, {2, 2}, {2, 3}, {3, 3}, {4, 4}, {4, 5}, {5, 5}, \
                            {0, 5}, {1, 5}, {2, 5}, {3, 5}}
// clang-format on
enum { SHOAL_MOMENT_PRODUCTS = 13, SHOAL_MOMENT_SUMS = 1 + SHOAL_SAMPLE_COORDINATES + SHOAL_MOMENT_PRODUCTS };

#endif
