/* Estimates a convolution with a large filter, on a CPU. Rows are cut into segments that overlap, and each is
 * transformed by itself, so that tiles change no bit. What remains is a filter down each frequency's column.
 * Two neighbouring segments are the real and imaginary parts of one transform, and the lanes are rows.
 *
 * A transform spreads its rounding, and any NaN, over the whole segment. A result that this could touch is
 * given as NaN, for convolve.cl to work out directly. */
/* Checked with: -DIN=uchar -DOUT=float -DLANES=8 -DCHANNELS=3 -DBORDER=1 */
#include "image/border.cl"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef LANES_OF(double) doubles;

/* Spectra lie by frequency, then by real and imaginary part, then by row. */
typedef struct {
    global double *values;
    long pitch;
} spectra;

typedef struct {
    doubles re, im;
} phasors;

INLINE phasors get(spectra s, int k)
{
    return (phasors){LOAD(s.values + k * s.pitch * 2), LOAD(s.values + k * s.pitch * 2 + s.pitch)};
}

INLINE void put(spectra s, int k, phasors z)
{
    STORE(z.re, s.values + k * s.pitch * 2);
    STORE(z.im, s.values + k * s.pitch * 2 + s.pitch);
}

INLINE spectra from_row(spectra s, int row)
{
    return (spectra){s.values + row, s.pitch};
}

INLINE phasors turn(phasors z, double cosine, double sine)
{
    return (phasors){fma(z.re, (doubles)cosine, -z.im * sine), fma(z.re, (doubles)sine, z.im * cosine)};
}

/* The frequencies come out with their bits reversed, which is how transform_back takes them. */
static void transform(spectra s, int length, global const double2 *roots)
{
    for (int gap = length / 2, stride = 1; gap > 0; gap /= 2, stride *= 2)
        for (int first = 0; first < length; first += 2 * gap)
            for (int i = 0; i < gap; i++) {
                const phasors a = get(s, first + i), b = get(s, first + i + gap);
                const double2 root = roots[(long)i * stride];
                put(s, first + i, (phasors){a.re + b.re, a.im + b.im});
                put(s, first + i + gap, turn((phasors){a.re - b.re, a.im - b.im}, root.x, -root.y));
            }
}

static void transform_back(spectra s, int length, global const double2 *roots)
{
    for (int gap = 1, stride = length / 2; gap < length; gap *= 2, stride /= 2)
        for (int first = 0; first < length; first += 2 * gap)
            for (int i = 0; i < gap; i++) {
                const double2 root = roots[(long)i * stride];
                const phasors a = get(s, first + i), b = turn(get(s, first + i + gap), root.x, root.y);
                put(s, first + i, (phasors){a.re + b.re, a.im + b.im});
                put(s, first + i + gap, (phasors){a.re - b.re, a.im - b.im});
            }
}

kernel void transform_filter(global double *filters, shoal_spectra_plan plan, global const double2 *roots)
{
    const long row = (long)get_global_id(0) * LANES, pitch = plan.filter_pitch;
    transform((spectra){filters + row / pitch * (plan.length + 1) * 2 * pitch + row % pitch, pitch},
              plan.length, roots);
}

INLINE doubles gather(global const IN *in, const int *starts, int sample)
{
    float each[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        each[lane] = sample < 0 || starts[lane] < 0 ? 0 : (float)in[starts[lane] + sample];
    return CONVERT(double, LOAD(each));
}

/* After the frequencies comes each row's largest size, which the filter makes into a bound on the rounding.
 */
static void take_rows(global const IN *in, shoal_window from, int2 corner, shoal_spectra_plan plan, spectra s)
{
    int starts[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const int y = fold(corner.y + lane, from.height);
        starts[lane] = y < 0 ? -1 : find_row(from, y);
    }
    doubles largest = 0;
    for (int k = 0, sample = corner.x; k < plan.length; k++, sample += CHANNELS) {
        const phasors z = {gather(in, starts, fold_sample(sample, from.width)),
                           gather(in, starts, fold_sample(sample + plan.kept * CHANNELS, from.width))};
        const doubles size = fabs(z.re) + fabs(z.im);
        largest = size > largest ? size : largest;
        put(s, k, z);
    }
    put(s, plan.length, (phasors){largest, 0});
}

/* In place, since a row needs only itself and those below. The filter is conjugated, as it is flipped. */
static void filter_columns(spectra s, spectra filter, shoal_spectra_plan plan, int rows)
{
    for (int k = 0; k <= plan.length; k++) {
        global const double *re = filter.values + k * filter.pitch * 2, *im = re + filter.pitch;
        for (int row = 0; row < rows; row += LANES) {
            phasors by_re = {0, 0}, by_im = {0, 0};
            for (int i = 0; i < plan.height; i++) {
                const phasors z = get(from_row(s, row + i), k);
                by_re = (phasors){fma(z.re, (doubles)re[i], by_re.re), fma(z.im, (doubles)re[i], by_re.im)};
                by_im = (phasors){fma(z.re, (doubles)im[i], by_im.re), fma(z.im, (doubles)im[i], by_im.im)};
            }
            put(from_row(s, row), k, (phasors){by_re.re + by_im.im, by_re.im - by_im.re});
        }
    }
}

INLINE void scatter(doubles results, doubles least, global float *to, int samples, int rows)
{
    float each[LANES];
    STORE(CONVERT(float, fabs(results) >= least && fabs(results) < FLT_MAX ? results : (doubles)NAN), each);
    for (int lane = 0; lane < min(rows, LANES); lane++) to[(long)lane * samples] = each[lane];
}

static void give_rows(spectra s, shoal_spectra_plan plan, global float *to, int first, int samples, int rows)
{
    /* Rounding is about 2^-51 of the bound, and so below a float's own in any result that passes. */
    const doubles least = 0x1p-27 * get(s, plan.length).re;
    for (int k = 0; k < plan.kept; k++) {
        const int sample = first + k * CHANNELS, later = sample + plan.kept * CHANNELS;
        if (sample < samples) scatter(get(s, k).re, least, to + sample, samples, rows);
        if (later < samples) scatter(get(s, k).im, least, to + later, samples, rows);
    }
}

/* Each work-item has spectra of its own, and takes every so-manyth patch: two segments of one channel. */
kernel void estimate(global const IN *in, shoal_window from, global float *estimates, shoal_window to,
                     shoal_spectra_plan plan, global const double2 *roots, global double *filters,
                     global double *scratch, int2 reach, int layer)
{
    const long columns = (plan.length + 1L) * 2, across = (to.width + 2 * plan.kept - 1) / (2 * plan.kept);
    const spectra s = {scratch + (long)get_global_id(0) * columns * plan.pitch, plan.pitch};
    const spectra filter = {filters + layer * columns * plan.filter_pitch, plan.filter_pitch};
    const int samples = to.width * CHANNELS, down = (to.rows + plan.depth - 1) / plan.depth;
    for (long patch = (long)get_global_id(0); patch < across * CHANNELS * down;
         patch += (long)get_global_size(0)) {
        const int first = (int)(patch / CHANNELS % across * 2 * plan.kept * CHANNELS + patch % CHANNELS);
        const int top = (int)(patch / CHANNELS / across) * plan.depth, rows = min(plan.depth, to.rows - top);
        for (int row = 0; row < rows + plan.height - 1; row += LANES) {
            take_rows(in, from, (int2)(first - reach.x * CHANNELS, to.first_row + top + row - reach.y), plan,
                      from_row(s, row));
            transform(from_row(s, row), plan.length, roots);
        }
        filter_columns(s, filter, plan, rows);
        for (int row = 0; row < rows; row += LANES) {
            transform_back(from_row(s, row), plan.length, roots);
            give_rows(from_row(s, row), plan, estimates + (long)(top + row) * samples, first, samples,
                      rows - row);
        }
    }
}
