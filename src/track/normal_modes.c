#include "track/normal_modes.h"

#include <lapacke.h>
#include <math.h>

enum { SIZE = SHOAL_COORDINATES };

shoal_matrix shoal_matrix_product(const shoal_matrix *left, const shoal_matrix *right)
{
    shoal_matrix product = {0};
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            for (int k = 0; k < SIZE; k++) product.at[i][j] += left->at[i][k] * right->at[k][j];
    return product;
}

bool shoal_matrix_solve_periodic(const shoal_matrix *turn, int count, shoal_point *x)
{
    shoal_matrix left = *turn;
    lapack_int pivots[SIZE];
    for (int i = 0; i < count; i++) left.at[i][i] -= 1;
    return LAPACKE_dgesv(LAPACK_ROW_MAJOR, count, 1, left.at[0], SIZE, pivots, x->at, 1) == 0;
}

bool shoal_matrix_invert(shoal_matrix *matrix)
{
    lapack_int pivots[SIZE];
    return LAPACKE_dgetrf(LAPACK_ROW_MAJOR, SIZE, SIZE, matrix->at[0], SIZE, pivots) == 0 &&
           LAPACKE_dgetri(LAPACK_ROW_MAJOR, SIZE, matrix->at[0], SIZE, pivots) == 0;
}

/* Complex eigenvalues come in pairs, whose columns are the real and the imaginary part of a vector. */
typedef struct {
    double real[SIZE], imaginary[SIZE];
    shoal_matrix vectors;
    size_t planes;
} eigensystem;

/* The area that a pair of columns spans in a plane. */
static double area(const eigensystem *e, size_t one, size_t other, size_t plane)
{
    const double *position = e->vectors.at[2 * plane], *momentum = e->vectors.at[2 * plane + 1];
    return position[one] * momentum[other] - momentum[one] * position[other];
}

static size_t main_plane(const eigensystem *e, size_t one, size_t other)
{
    size_t best = 0;
    for (size_t plane = 1; plane < SHOAL_PLANES; plane++)
        if (fabs(area(e, one, other, plane)) > fabs(area(e, one, other, best))) best = plane;
    return best;
}

static shoal_status check_stability(const eigensystem *e, shoal_error *err)
{
    static const char *const names[] = {"horizontal", "vertical", "longitudinal"};
    const double tolerated_growth = 1e-4;
    for (size_t i = 0; i < 2 * e->planes; i++) {
        const double size = hypot(e->real[i], e->imaginary[i]);
        if (e->imaginary[i] != 0 && fabs(size - 1) < tolerated_growth) continue;
        size_t partner = e->imaginary[i] > 0 ? i + 1 : i == 0;
        for (size_t j = 0; e->imaginary[i] == 0 && j < 2 * e->planes; j++)
            if (j != i && fabs(e->real[j] * e->real[i] - 1) < fabs(e->real[partner] * e->real[i] - 1))
                partner = j;
        const size_t plane = main_plane(e, i, partner);
        const double growth = fmax(size, 1 / size);
        shoal_error_set(err, "the line is unstable: its %s motion ", names[plane]);
        shoal_error_append(err,
                           growth < 1 + tolerated_growth ? "is not focused, or has a whole or half tune"
                                                         : "grows %.4g times a turn",
                           growth);
        shoal_error_append(err, plane == 2 ? "; check the phases of its cavities, or give --4d"
                                           : "; optics need a ring with stable focusing, not an open line");
        return SHOAL_EINPUT;
    }
    return SHOAL_OK;
}

/* The signed area of a mode in all planes together. */
static double whole_area(const eigensystem *e, size_t mode)
{
    double sum = 0;
    for (size_t plane = 0; plane < e->planes; plane++) sum += area(e, 2 * mode, 2 * mode + 1, plane);
    return sum;
}

/* Going from the last plane, each takes the mode that lies most within it. */
static size_t take_mode(const eigensystem *e, size_t plane, bool *is_taken)
{
    size_t best = 0;
    double best_share = -INFINITY;
    for (size_t mode = 0; mode < e->planes; mode++) {
        const double share = area(e, 2 * mode, 2 * mode + 1, plane) / whole_area(e, mode);
        if (is_taken[mode] || share <= best_share) continue;
        best = mode;
        best_share = share;
    }
    is_taken[best] = true;
    return best;
}

/* Scaled to unit area, and turned so that its own position has no part in the second column. */
static void set_mode(const eigensystem *e, size_t mode, size_t plane, shoal_normal_modes *modes)
{
    const double signed_area = whole_area(e, mode), sense = copysign(1, signed_area);
    const double *own = &e->vectors.at[2 * plane][2 * mode];
    const double phase = atan2(sense * own[1], own[0]), scale = 1 / sqrt(fabs(signed_area));
    for (size_t i = 0; i < 2 * e->planes; i++) {
        const double real = scale * e->vectors.at[i][2 * mode],
                     imaginary = sense * scale * e->vectors.at[i][2 * mode + 1];
        modes->shape.at[i][2 * plane] = real * cos(phase) + imaginary * sin(phase);
        modes->shape.at[i][2 * plane + 1] = imaginary * cos(phase) - real * sin(phase);
    }
    modes->tunes[plane] = atan2(sense * e->imaginary[2 * mode], e->real[2 * mode]) / (2 * M_PI);
}

shoal_status shoal_normal_modes_find(const shoal_matrix *turn, int planes, shoal_normal_modes *modes,
                                     shoal_error *err)
{
    shoal_matrix work = *turn;
    eigensystem e = {.planes = (size_t)planes};
    bool is_taken[SHOAL_PLANES] = {0};
    if (LAPACKE_dgeev(LAPACK_ROW_MAJOR, 'N', 'V', 2 * planes, work.at[0], SIZE, e.real, e.imaginary, NULL,
                      SIZE, e.vectors.at[0], SIZE) != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the line is unstable: its one-turn matrix has no eigenvalues");
    const shoal_status status = check_stability(&e, err);
    if (status) return status;

    *modes = (shoal_normal_modes){0};
    for (size_t plane = e.planes; plane-- > 0;) set_mode(&e, take_mode(&e, plane, is_taken), plane, modes);
    for (int j = 2 * planes; j < SIZE; j++) {
        shoal_point dispersion = {0};
        for (int i = 0; i < 2 * planes; i++) dispersion.at[i] = -turn->at[i][j];
        shoal_matrix_solve_periodic(turn, 2 * planes, &dispersion); /* stable, and so not singular */
        dispersion.at[j] = 1;
        for (int i = 0; i < SIZE; i++) modes->shape.at[i][j] = dispersion.at[i];
    }
    return SHOAL_OK;
}
