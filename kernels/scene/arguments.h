/* What the host passes to the kernels of a scene by value. Both include this. Every member has four bytes. */
#ifndef SHOAL_SCENE_ARGUMENTS_H
#define SHOAL_SCENE_ARGUMENTS_H

#ifndef __OPENCL_VERSION__
#include <kernels/geometry/lens.h> /* in brackets, so that it is not embedded a second time */
#endif

/* A camera whose rays run from near to far. */
typedef struct {
    shoal_eye eye;
    float near, far;
} shoal_viewpoint;

/* Rays through every stride-th pixel of some rows of a picture, numbered by rows. */
typedef struct {
    shoal_viewpoint from;
    int stride, columns, first_row, rows;
} shoal_sheet;

/* A photograph followed by its halvings, down to one pixel on the shorter side. */
typedef struct {
    int width, height, is_deep;
} shoal_pyramid;

/* The rays of a batch that this rank composes. Its inbox has a row of count stretches for each rank. */
typedef struct {
    unsigned first, count, ranks;
} shoal_share;

/* Which leaves a reshaping splits, fits and merges. */
enum { SHOAL_BY_SIGHT, SHOAL_BY_PROBABILITY, SHOAL_BY_WITNESSES, SHOAL_SEEDING };

typedef struct {
    int criterion;
    int shift; /* inside the box, leaves that are larger than this may split */
    float probability;
    int views;                         /* that must see a leaf */
    float least_density, most_density; /* of a seed */
    float margin_share;                /* of that density, outside the box */
    int replaces;                      /* whether seeds replace fitted values */
} shoal_reshaping;

/* Runs of this many rays of the fit come from each view in turn. */
enum { SHOAL_RUN_OF_RAYS = 32 };
/* The samples of a ray that can get a gradient: far more than are drawn on average. */
enum { SHOAL_MOST_RECORDS = 64 };
enum { SHOAL_CENTRING_GROUP = 32 };

/* The lattice of rays with which each view looks for its backdrop. */
enum { SHOAL_PROBES_ACROSS = 32, SHOAL_PROBES = SHOAL_PROBES_ACROSS * SHOAL_PROBES_ACROSS };

/* The weights in a ray's loss: see docs/reconstruction.md. */
typedef struct {
    float outlier; /* the colour error beyond which the loss is linear */
    float colour_variance, depth_spread, translucency;
    float inside, before, outside; /* the costs of ending in the box, on the way to it, and elsewhere */
    float doubt,
        sky; /* the rewards for ending in the box where the sky is in doubt, and in a sky that fits */
    float rough_density, rough_colour, slopes;
    float draws;                      /* a sample gets a gradient with a chance of this times its weight */
    float witness;                    /* the weight at which a view becomes a cell's witness */
    float vertex_scale, shared_scale; /* of the fixed-point gradients */
} shoal_loss;

/* How each of a vertex's eight numbers descends. */
typedef struct {
    float rates[8], lowest[8], highest[8];
    float memory, floor;
} shoal_descent;

#endif
