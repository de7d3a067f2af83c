/* Turns random numbers, or the points of a grid, into a beam that suits a ring. */
/* Checked with: -DLANES=1 */
#include "track/affine.cl"

/* Winitzki's estimate, and then Newton's method. */
INLINE double inverse_erf(double y)
{
    const double a = 0.147, logarithm = log1p(-y * y), middle = M_2_PI / a + logarithm / 2;
    double x = copysign(sqrt(sqrt(middle * middle - logarithm / a) - middle), y);
    for (int i = 0; i < 3; i++) x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
    return x;
}

/* Both columns hold uniform numbers. */
kernel void fill_bunch(global double *zeta, global double *momentum, long first, long count,
                       global const shoal_matched_bunch *bunch)
{
    const long slot = first + (long)get_global_id(0);
    if (slot >= first + count) return;
    int cell = 0;
    for (int stride = SHOAL_BUNCH_CELLS / 2; stride > 0; stride /= 2)
        if (bunch->below[cell + stride] <= zeta[slot]) cell += stride;
    const double part = (zeta[slot] - bunch->below[cell]) / (bunch->below[cell + 1] - bunch->below[cell]);
    const double kept = bunch->kept[cell] + part * (bunch->kept[cell + 1] - bunch->kept[cell]);
    zeta[slot] = bunch->start + (cell + part) * bunch->cell;
    momentum[slot] = M_SQRT2 * bunch->spread * inverse_erf((2 * momentum[slot] - 1) * kept);
}

kernel void place(global double *x, global double *px, global double *y, global double *py,
                  global double *zeta, global double *delta, long first, long count, shoal_affine_map map)
{
    const long slot = first + (long)get_global_id(0);
    if (slot >= first + count) return;
    const double from[] = {x[slot], px[slot], y[slot], py[slot], zeta[slot], delta[slot]};
    x[slot] = map_coordinate(&map, 0, from);
    px[slot] = map_coordinate(&map, 1, from);
    y[slot] = map_coordinate(&map, 2, from);
    py[slot] = map_coordinate(&map, 3, from);
    zeta[slot] = map_coordinate(&map, 4, from);
    delta[slot] = map_coordinate(&map, 5, from);
}
