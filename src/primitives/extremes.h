/* The least and the greatest finite value among real values of any type, taken a buffer at a time. */
#ifndef SHOAL_EXTREMES_H
#define SHOAL_EXTREMES_H

#include "primitives/packs.h"

typedef struct {
    shoal_value_type type;
    shoal_packing packing;
    shoal_program *program;
    shoal_buffer *pairs;
} shoal_extremes;

/* Collective. Free it whatever this returns. */
shoal_status shoal_extremes_create(shoal_device *device, shoal_value_type type, shoal_extremes *extremes,
                                   shoal_error *err);
void shoal_extremes_free(shoal_extremes *extremes);
/* Local, and does not wait. The range counts values, not bytes. */
shoal_status shoal_extremes_add(shoal_extremes *extremes, const shoal_buffer *values, shoal_range range,
                                shoal_error *err);
/* Local. This rank's so far, or infinity and minus infinity if it has seen no finite value. */
shoal_status shoal_extremes_read(const shoal_extremes *extremes, double *low, double *high, shoal_error *err);

#endif
