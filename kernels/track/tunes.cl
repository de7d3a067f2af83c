/* A tune is the mean phase advance a turn. With weights that vanish smoothly at both ends of the window, that
 * mean converges faster than any power of its length for regular motion (Das and Yorke, Nonlinearity 31,
 * 491), and needs no store of earlier turns. */
/* Checked with: -DLANES=1 */
#include "track/affine.cl"
#include "track/samples.cl"

/* In turns; NaN for a particle that does not move in the plane. */
INLINE real phase_in(const shoal_affine_map *normalise, int plane, const real *at)
{
    const real position = map_coordinate(normalise, 2 * plane, at),
               momentum = map_coordinate(normalise, 2 * plane + 1, at);
    return position == 0 && momentum == 0 ? NAN : atan2(-momentum, position) * (0.5 * M_1_PI);
}

/* The advance is taken to lie within half a turn of the linear tune. */
INLINE void take_turn(real *tune, real *last_phase, real phase, double linear_tune, double weight,
                      bool starts_window)
{
    const real excess = phase - *last_phase - (linear_tune - floor(linear_tune));
    *tune = starts_window ? linear_tune + 0 * phase : FMA(weight, excess - rint(excess), *tune);
    *last_phase = phase;
}

/* Which NaN an operation gives may depend on where launches begin and end. */
INLINE whole one_kind_of_nan(real value)
{
    return isnan(value) ? (whole)SHOAL_NAN_BITS : as_whole(value);
}

INLINE whole slots_of(shoal_sample_row row, long set)
{
    const whole slots = set * LANES + lane_numbers();
    return slots >= row.first && slots < row.end ? slots : (whole)-1;
}

/* Takes some turns that lie within one window, from the given row on. */
kernel void take_turns(global const real *samples, global const whole *reach, shoal_sampling sampling,
                       shoal_sample_row row, long turns, global const double *weights, int starts_window,
                       shoal_affine_map normalise, double2 linear_tunes, global long *qx, global long *qy,
                       global long *phase_x, global long *phase_y)
{
    const long set = row.first / LANES + (long)get_global_id(0);
    if (set * LANES >= row.end) return;
    const whole slots = slots_of(row, set);
    real tunes[] = {as_real(load_lanes(qx, slots)), as_real(load_lanes(qy, slots))};
    real phases[] = {as_real(load_lanes(phase_x, slots)), as_real(load_lanes(phase_y, slots))};
    for (long turn = 0; turn < turns; turn++) {
        real at[SHOAL_SAMPLE_COORDINATES];
        const mask is_held = load_sample(samples, reach, sampling.pitch, row, set, at);
        const bool is_first = starts_window && turn == 0;
        take_turn(&tunes[0], &phases[0], is_held ? phase_in(&normalise, 0, at) : NAN, linear_tunes.x,
                  weights[turn], is_first);
        take_turn(&tunes[1], &phases[1], is_held ? phase_in(&normalise, 1, at) : NAN, linear_tunes.y,
                  weights[turn], is_first);
        row.start += sampling.monitors * SHOAL_SAMPLE_COORDINATES * sampling.pitch;
        row.place += 1L << SHOAL_TURN_SHIFT;
    }
    store_lanes(qx, slots, one_kind_of_nan(tunes[0]));
    store_lanes(qy, slots, one_kind_of_nan(tunes[1]));
    store_lanes(phase_x, slots, one_kind_of_nan(phases[0]));
    store_lanes(phase_y, slots, one_kind_of_nan(phases[1]));
}

kernel void compare_windows(global const double *qx, global const double *qy, global const double *later_qx,
                            global const double *later_qy, long count, global double *diffusion)
{
    const double least_drift = 1e-16;
    const long slot = (long)get_global_id(0);
    if (slot >= count) return;
    const double drift = hypot(later_qx[slot] - qx[slot], later_qy[slot] - qy[slot]);
    if (!isnan(drift)) diffusion[slot] = log10(fmax(drift, least_drift));
}
