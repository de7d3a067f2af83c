/* What a scan, or the sightings of one moment, cost each of some poses. */
#ifndef SHOAL_LOCALIZE_SENSORS_CL
#define SHOAL_LOCALIZE_SENSORS_CL

#include "localize/packs.cl"

INLINE floats cost_of_scan(poses at, shoal_view view, global const float *readings, global const uchar *field)
{
    const shoal_grid_frame grid = view.grid;
    const uint width = grid.width + 2 * grid.margin, height = grid.height + 2 * grid.margin;
    const float shift = (float)grid.margin - 0.5F;
    const floats east = (at.x - grid.origin_x) * grid.cells_a_metre,
                 north = (at.y - grid.origin_y) * grid.cells_a_metre;
    const floats column = FMA(grid.cosine, east, FMA(grid.sine, north, shift));
    const floats row = FMA(grid.cosine, north, FMA(-grid.sine, east, shift));
    floats world_cosine;
    const floats world_sine = lanes_sincos(at.theta, &world_cosine);
    const floats cosine = FMA(grid.cosine, world_cosine, grid.sine * world_sine) * grid.cells_a_metre;
    const floats sine = FMA(grid.cosine, world_sine, -grid.sine * world_cosine) * grid.cells_a_metre;
    global const float2 *beams = (global const float2 *)readings + view.first;
    uints sum = 0;
    for (int i = 0; i < (int)view.count; i++) {
        const float2 end = beams[i];
        const floats across = FMA(cosine, end.x, FMA(sine, -end.y, column)) + ROUNDER;
        const floats up = FMA(sine, end.x, FMA(cosine, end.y, row)) + ROUNDER;
        /* A negative index wraps round, and so comes to the last column or row as well. */
        const uints cell_column = min(LANED(as_uint)(across) - as_uint(ROUNDER), (uints)width);
        const uints cell_row = min(LANED(as_uint)(up) - as_uint(ROUNDER), (uints)height);
        uint_lanes cells = {SHOAL_FIELD_INDEX(cell_column, cell_row, height)};
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) cells.each[lane] = field[cells.each[lane]];
        sum += cells.all;
    }
    return LANED(convert_float)(sum) * view.scale;
}

/* The error in bearing is the chord between two unit vectors, which needs no wrapping. */
INLINE floats cost_of_sightings(poses at, shoal_view view, global const float *readings)
{
    floats cosine, sum = 0;
    const floats sine = lanes_sincos(at.theta, &cosine);
    for (int i = 0; i < (int)view.count; i++) {
        const shoal_beacon_reading seen = ((global const shoal_beacon_reading *)readings)[view.first + i];
        const floats east = seen.beacon_x - at.x, north = seen.beacon_y - at.y;
        const floats ahead = FMA(cosine, east, FMA(sine, north, -view.mount_x));
        const floats left = FMA(cosine, north, FMA(-sine, east, -view.mount_y));
        const floats square = FMA(ahead, ahead, FMA(left, left, 1e-12F)), inverse = lanes_rsqrt(square);
        const floats range_error = FMA(square, inverse, -seen.range) * seen.range_gain;
        const floats chord_x = FMA(ahead, inverse, -seen.towards_x) * seen.bearing_gain;
        const floats chord_y = FMA(left, inverse, -seen.towards_y) * seen.bearing_gain;
        const floats misfit = FMA(range_error, range_error, FMA(chord_x, chord_x, chord_y * chord_y));
        sum -=
            lanes_log2(FMA(lanes_exp2(misfit < 60 ? -misfit : (floats)-60), 1 - view.outlier, view.outlier));
    }
    return sum * view.scale;
}

INLINE floats cost_of_view(poses at, shoal_view view, global const float *readings, global const uchar *field)
{
    return HAS_LASER ? cost_of_scan(at, view, readings, field) : cost_of_sightings(at, view, readings);
}

#endif
