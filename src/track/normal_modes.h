/* The linear algebra of a one-turn matrix. All Local. */
#ifndef SHOAL_NORMAL_MODES_H
#define SHOAL_NORMAL_MODES_H

#include "core/error.h"
#include "io/particles.h"

enum { SHOAL_PLANES = SHOAL_COORDINATES / 2 };

typedef struct {
    double at[SHOAL_COORDINATES];
} shoal_point;

typedef struct {
    double at[SHOAL_COORDINATES][SHOAL_COORDINATES];
} shoal_matrix;

shoal_matrix shoal_matrix_product(const shoal_matrix *left, const shoal_matrix *right);
/* Both return false if the matrix is singular. The first solves (turn - 1) x = *x in its first count rows. */
bool shoal_matrix_solve_periodic(const shoal_matrix *turn, int count, shoal_point *x);
bool shoal_matrix_invert(shoal_matrix *matrix);

typedef struct {
    /* Takes normalised coordinates, in which each plane turns clockwise in a circle, to real ones. Without
     * the third plane, its last columns are how the orbit moves with zeta and with delta. */
    shoal_matrix shape;
    double tunes[SHOAL_PLANES]; /* from -1/2 to 1/2 */
} shoal_normal_modes;

/* For the first two planes or all three. Refuses motion that is not stable, naming its plane. */
shoal_status shoal_normal_modes_find(const shoal_matrix *turn, int planes, shoal_normal_modes *modes,
                                     shoal_error *err);

#endif
