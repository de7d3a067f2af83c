/* Gaussian bunches whose field a particle feels, in metres. The host and the kernel both include this.
 * Each is an even number of doubles, and so fills whole words of a program. */
#ifndef SHOAL_BUNCHES_H
#define SHOAL_BUNCHES_H

/* Far away, its kick is strength over the distance. */
typedef struct {
    double x, y, strength;
    double decay_x, decay_y;       /* 1 / (2 sigma^2) */
    double aspect, inverse_aspect; /* sigma_y / sigma_x */
    double inverse_focus;          /* 1 / sqrt(2 |sigma_x^2 - sigma_y^2|), or 0 if it counts as round */
} shoal_beam_lens;

/* A q-Gaussian in zeta whose peak is 1. */
typedef struct {
    double centre, decay, min, max;
    double one_minus_q, unused; /* 0 for a Gaussian */
} shoal_line_density;

/* Six numbers are x, px, y, py, zeta and pzeta. */
typedef struct {
    double sine, cosine, tangent; /* of half the crossing angle */
    double plane_x, plane_y;      /* the direction in which the beams cross */
    double least_sigma_gap;       /* below which a slice counts as round */
    double singular, unused;      /* likewise, for the square of the gap between its variances */
    double centre[6];
    double offset[6]; /* added on the way out */
} shoal_crossing;

/* In the frame in which the beams meet head on. */
typedef struct {
    double particles, x, px, y, py, zeta;
    double xx, xpx, xy, xpy, pxpx, pxy, pxpy, yy, ypy, pypy; /* covariances */
} shoal_bunch_slice;

#endif
