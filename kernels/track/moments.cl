/* Sums over a beam that have the same bits however it is split. A first pass finds each row's bounds, and a
 * second adds up integers that are scaled to them. Each of a row's work-items leaves partial results. */
/* Checked with: -DLANES=1 */
#include "track/samples.cl"

typedef struct {
    shoal_sample_row row;
    long number, item;
    long first, end, stride; /* among the sets of lanes */
} share;

/* On a GPU neighbours take neighbouring slots; on a CPU each takes a stretch. */
INLINE share find_share(global const shoal_sample_row *rows, long items)
{
    const long number = (long)get_global_id(0) / items, item = (long)get_global_id(0) % items;
    const shoal_sample_row row = rows[number];
    const long first = row.first / LANES, end = (row.end + LANES - 1) / LANES;
    if (LANES == 1) return (share){row, number, item, first + item, end, items};
    const long each = (end - first + items - 1) / items;
    return (share){row, number, item, first + item * each, min(first + (item + 1) * each, end), 1};
}

/* Without a global limit a particle that has left for good may still count as alive. */
INLINE mask load_finite(global const real *samples, global const whole *reach, long pitch,
                        shoal_sample_row row, long set, real *at)
{
    const mask is_held = load_sample(samples, reach, pitch, row, set, at);
    return is_held && fabs(((at[0] + at[1]) + (at[2] + at[3])) + (at[4] + at[5])) < INFINITY;
}

INLINE double largest_lane(real values)
{
    const lane_array lanes = {as_whole(values)};
    double largest = -INFINITY;
    for (int lane = 0; lane < LANES; lane++) largest = fmax(largest, as_double(lanes.each[lane]));
    return largest;
}

/* Gives each coordinate's largest value, and then the largest of its negative. */
kernel void bound(global const real *samples, global const whole *reach, long pitch,
                  global const shoal_sample_row *rows, long row_count, long items, global double *partials)
{
    if ((long)get_global_id(0) >= row_count * items) return;
    const share own = find_share(rows, items);
    real high[SHOAL_SAMPLE_COORDINATES], low[SHOAL_SAMPLE_COORDINATES], at[SHOAL_SAMPLE_COORDINATES];
    FOR_COORDINATES low[i] = -(high[i] = -INFINITY);
    for (long set = own.first; set < own.end; set += own.stride) {
        const mask counts = load_finite(samples, reach, pitch, own.row, set, at);
        FOR_COORDINATES high[i] = counts && at[i] > high[i] ? at[i] : high[i];
        FOR_COORDINATES low[i] = counts && at[i] < low[i] ? at[i] : low[i];
    }
    partials += own.number * 2 * SHOAL_SAMPLE_COORDINATES * items + own.item;
    FOR_COORDINATES partials[i * items] = largest_lane(high[i]);
    FOR_COORDINATES partials[(SHOAL_SAMPLE_COORDINATES + i) * items] = largest_lane(-low[i]);
}

INLINE ulong sum_of_lanes(whole values)
{
    const lane_array lanes = {values};
    ulong sum = 0;
    for (int lane = 0; lane < LANES; lane++) sum += (ulong)lanes.each[lane];
    return sum;
}

/* Adding rounder to a number between -1 and 1 leaves it, as an integer, in the last bits. */
INLINE whole quantise(real one, real other, double rounder)
{
    return as_whole(FMA(one, other, rounder)) - as_long(rounder);
}

/* frames has each row's centres, and then the scales that bring it between -1 and 1. */
kernel void add_up(global const real *samples, global const whole *reach, long pitch,
                   global const shoal_sample_row *rows, long row_count, long items, global ulong *partials,
                   global const double *frames, double rounder)
{
    enum { FIRST_PRODUCT = 1 + SHOAL_SAMPLE_COORDINATES };
    const int pairs[SHOAL_MOMENT_PRODUCTS][2] = SHOAL_MOMENT_PAIRS;
    if ((long)get_global_id(0) >= row_count * items) return;
    const share own = find_share(rows, items);
    global const double *centres = frames + own.number * 2 * SHOAL_SAMPLE_COORDINATES,
                        *scales = centres + SHOAL_SAMPLE_COORDINATES;
    whole sums[SHOAL_MOMENT_SUMS] = {0};
    real at[SHOAL_SAMPLE_COORDINATES];
    for (long set = own.first; set < own.end; set += own.stride) {
        const mask counts = load_finite(samples, reach, pitch, own.row, set, at);
        sums[0] += counts ? (whole)1 : 0;
        FOR_COORDINATES at[i] = counts ? (at[i] - centres[i]) * scales[i] : 0;
        FOR_COORDINATES sums[1 + i] += quantise(at[i], 1, rounder);
#pragma unroll
        for (int i = 0; i < SHOAL_MOMENT_PRODUCTS; i++)
            sums[FIRST_PRODUCT + i] += quantise(at[pairs[i][0]], at[pairs[i][1]], rounder);
    }
#pragma unroll
    for (int i = 0; i < SHOAL_MOMENT_SUMS; i++)
        partials[(own.number * SHOAL_MOMENT_SUMS + i) * items + own.item] = sum_of_lanes(sums[i]);
}
