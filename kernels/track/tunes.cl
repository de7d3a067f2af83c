/* A tune is the mean phase advance a turn. With weights that vanish smoothly at both ends of the window, that
 * mean converges faster than any power of its length for regular motion (Das and Yorke, Nonlinearity 31,
 * 491), and needs no store of earlier turns. */
/* Checked with: -DLANES=1 */
#include "track/affine.cl"
#include "track/samples.cl"

/* The phase is taken after a filter, which leaves every frequency as it is. It removes a constant offset and
 * favours what lies near the linear tune, so that motion driven by the other plane does not take over. */
typedef struct {
    real tune, phase; /* in turns */
    real re, im;      /* the filter's memory */
} follower;

INLINE void take_turn(follower *f, const shoal_affine_map *normalise, const real *at,
                      shoal_tune_filter filter, bool starts_run, bool starts_window, double weight)
{
    const real re = map_coordinate(normalise, 0, at), im = -map_coordinate(normalise, 1, at);
    if (starts_run) { /* as if it had always turned at the linear tune */
        f->re = FMA(filter.start_re, re, -filter.start_im * im);
        f->im = FMA(filter.start_re, im, filter.start_im * re);
    }
    const real next_re = FMA(filter.pole_re, f->re, FMA(-filter.pole_im, f->im, re));
    const real next_im = FMA(filter.pole_re, f->im, FMA(filter.pole_im, f->re, im));
    const real phase =
        next_re == f->re && next_im == f->im ? NAN : atan2(next_im - f->im, next_re - f->re) * (0.5 * M_1_PI);
    /* The advance is taken to lie within half a turn of the linear tune. */
    const real excess = phase - f->phase - (filter.tune - floor(filter.tune));
    const real tune = starts_window ? filter.tune + 0 * phase : FMA(weight, excess - rint(excess), f->tune);
    *f = (follower){tune, phase, next_re, next_im};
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

/* Takes one plane through some turns that lie within one window, from the given row on. The first two
 * rows of normalise are the plane's. */
kernel void take_turns(global const real *samples, global const whole *reach, shoal_sampling sampling,
                       shoal_sample_row row, long first_turn, long turns, long window,
                       global const double *weights, shoal_affine_map normalise, shoal_tune_filter filter,
                       global long *tune, global long *phase, global long *re, global long *im)
{
    const long set = row.first / LANES + (long)get_global_id(0);
    if (set * LANES >= row.end) return;
    const whole slots = slots_of(row, set);
    follower f = {as_real(load_lanes(tune, slots)), as_real(load_lanes(phase, slots)),
                  as_real(load_lanes(re, slots)), as_real(load_lanes(im, slots))};
    for (long turn = 0; turn < turns; turn++) {
        real at[SHOAL_SAMPLE_COORDINATES];
        const mask is_held = load_sample(samples, reach, sampling.pitch, row, set, at);
        at[0] = is_held ? at[0] : NAN;
        take_turn(&f, &normalise, at, filter, first_turn + turn == 0,
                  first_turn + turn == 0 || first_turn + turn == window, weights[turn]);
        row.start += sampling.monitors * SHOAL_SAMPLE_COORDINATES * sampling.pitch;
        row.place += 1L << SHOAL_TURN_SHIFT;
    }
    store_lanes(tune, slots, one_kind_of_nan(f.tune));
    store_lanes(phase, slots, one_kind_of_nan(f.phase));
    store_lanes(re, slots, one_kind_of_nan(f.re));
    store_lanes(im, slots, one_kind_of_nan(f.im));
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
