/* Reading what the monitors took. A work-item holds LANES neighbouring slots. */
#ifndef SHOAL_SAMPLES_CL
#define SHOAL_SAMPLES_CL

#include "device/lanes.cl"
#include "track/arguments.h"

#define FOR_COORDINATES _Pragma("unroll") for (int i = 0; i < SHOAL_SAMPLE_COORDINATES; i++)

/* Loads the coordinates of one set of lanes. Returns which of them the row holds. */
INLINE mask load_sample(global const real *samples, global const whole *reach, long pitch,
                        shoal_sample_row row, long set, real *at)
{
    const whole slots = set * LANES + lane_numbers();
    FOR_COORDINATES at[i] = samples[(row.start + i * pitch) / LANES + set];
    return slots >= row.first && slots < row.end && reach[set] >= row.place;
}

#endif
