/* The rule of nearest and linear interpolation. Places among the samples are worked out in PLACE. */
#ifndef SHOAL_INTERPOLATION_CL
#define SHOAL_INTERPOLATION_CL

#include "array/arguments.h"
#include "primitives/packs.cl"

ALWAYS_INLINE PLACE find_place(shoal_interpolation_tile tile, POSITION position)
{
    return SCALES ? (PLACE)((position - tile.start) / tile.step) : (PLACE)position;
}

ALWAYS_INLINE bool is_on_grid(shoal_interpolation_tile tile, PLACE place)
{
    return place >= 0 && place <= (PLACE)tile.length - 1;
}

ALWAYS_INLINE VALUE value_off_grid(shoal_interpolation_tile tile, PLACE place, uint part)
{
    return place != place ? NAN : part == 0 ? (VALUE)tile.off_grid : 0;
}

/* Right on a sample, its neighbour does not count, even if that is NaN. */
ALWAYS_INLINE VALUE blend(VALUE below, VALUE above, PLACE fraction)
{
    if (NEAREST) return fraction < 0.5F ? below : above;
    return fraction == 0 ? below : fma((VALUE)fraction, above, (VALUE)(1 - fraction) * below);
}

#endif
