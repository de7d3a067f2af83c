/* What the filter's kernels are told. The host includes this too.
 * Places are floats, counted from a point near the middle of the robot's world. A particle's cost is minus
 * the logarithm to base 2 of its weight, and is never negative. */
#ifndef SHOAL_LOCALIZE_ARGUMENTS_H
#define SHOAL_LOCALIZE_ARGUMENTS_H

/* A work-group takes a tile of particles, and ranks own whole tiles. So sums within a tile may be of floats.
 */
enum { SHOAL_TILE = 1024 };

typedef struct {
    long first, count; /* this rank's particles among all */
    float least_cost;  /* among all */
    int is_even;       /* every cost is 0, whatever is stored */
} shoal_portion;

/* A particle veers, goes forward and sideways, and ends up turned from its first heading. */
enum { SHOAL_VEER, SHOAL_FORWARD, SHOAL_SIDEWAYS, SHOAL_TURN, SHOAL_MOVES };

/* Each move is its mean plus a mixture of four standard Gaussians. */
typedef struct {
    float mean[SHOAL_MOVES], mixture[SHOAL_MOVES][SHOAL_MOVES];
    int is_moving;
} shoal_motion;

typedef struct {
    long seed, stream;
} shoal_dice;

/* A beam is its end, x and y, in the robot's frame. A sighting is these floats. */
enum { SHOAL_BEAM_FLOATS = 2 };

/* A gain times its error, squared, is the cost of that error. It is 0 for what was not measured. */
typedef struct {
    float beacon_x, beacon_y;
    float range, range_gain;
    float towards_x, towards_y, bearing_gain; /* a unit vector in the robot's frame */
} shoal_beacon_reading;

typedef struct {
    float origin_x, origin_y, cosine, sine, cells_a_metre;
    int width, height; /* of the map */
    int margin; /* of the field, all round it; a further column and row stand for all that lies beyond */
} shoal_grid_frame;

/* The field lies in upright strips, so that a line of the cache holds a patch of it rather than part of a
 * row. */
#define SHOAL_STRIP_BITS 4
#define SHOAL_FIELD_INDEX(column, row, last_row)                                                             \
    ((column) + (((row) + ((column) >> SHOAL_STRIP_BITS) * (last_row)) << SHOAL_STRIP_BITS))

typedef struct {
    long first, count; /* of the readings */
    float outlier;     /* the likelihood of a reading that fits nothing */
    float scale;       /* the cost of a sighting's unit of cost, or of a unit in the likelihood field */
    float mount_x, mount_y;
    shoal_grid_frame grid;
} shoal_view;

enum { SHOAL_FROM_GAUSSIAN, SHOAL_FROM_BOX, SHOAL_FROM_CELLS, SHOAL_FROM_CIRCLES };

typedef struct {
    long cells;
    int kind;
    float centre[3], spread[3]; /* a sigma, or half the box */
} shoal_pose_source;

/* They replace every stride-th particle from the first, in parties that share one pose. */
typedef struct {
    long first, stride, party_size;
    shoal_pose_source source;
    int wide_broods, near_broods;
    float cost;
} shoal_scouts;

/* Sums are of offsets from the centre, over the particles within an ellipsoid about it. */
typedef struct {
    float centre[3];
    float form[6]; /* xx, xy, xt, yy, yt, tt: inside, these times the products sum to 1 at most */
} shoal_gate;

/* Each of these becomes two integers, its whole part and its fraction. A row of masses follows them, and one
 * whose sum is the least cost's bits. */
enum { SHOAL_SUM_SQUARES, SHOAL_SUM_WEIGHT, SHOAL_SUM_FIRST, SHOAL_SUM_SECOND = 5, SHOAL_SUMS = 11 };
enum { SHOAL_MASS_ROW = 2 * SHOAL_SUMS, SHOAL_LEAST_ROW, SHOAL_SUM_ROWS, SHOAL_FRACTION_BITS = 30 };

/* A search scores this many poses at a time. */
enum { SHOAL_BROOD = 16 };
/* The sketch that counts occupied bins has 2^this registers. */
enum { SHOAL_SKETCH_BITS = 10 };

#endif
