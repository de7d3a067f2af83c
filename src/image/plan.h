/* The steps for one image, lowered to a tree of stages, and the rows that each stage needs for a tile. A tile
 * is a band of whole rows of the last image. Steps that need a global value split the work into passes over
 * all tiles. All Local, and the same on every rank. */
#ifndef SHOAL_IMAGE_PLAN_H
#define SHOAL_IMAGE_PLAN_H

#include "image/steps.h"

/* What a block of the convolution's kernel has room for beside its results. */
enum { SHOAL_TALLEST_FUSED_FILTER = 37, SHOAL_WIDEST_FUSED_REACH = 128 };
enum {
    SHOAL_MOST_STAGES = 3 * SHOAL_MOST_IMAGE_STEPS + 8,
    SHOAL_PREVIEW_SIDE = 1024,
    SHOAL_EQUALIZING_BINS = 256
};

typedef enum {
    SHOAL_STAGE_SOURCE,
    SHOAL_STAGE_CONVOLVE,
    SHOAL_STAGE_DOWNSAMPLE,
    SHOAL_STAGE_GREY,
    SHOAL_STAGE_CONVERT,
    SHOAL_STAGE_EQUALIZE,
    /* The rest are leaves: each takes in every row of its input once, in one pass. */
    SHOAL_STAGE_EXTREMES,
    SHOAL_STAGE_COUNTS, /* of a float's bins, or of an integer's every level */
    SHOAL_STAGE_SUMS,
    SHOAL_STAGE_CORNERS,
    SHOAL_STAGE_PREVIEW,
    SHOAL_STAGE_OUTPUT
} shoal_stage_kind;

typedef struct {
    shoal_stage_kind kind;
    size_t input;
    size_t helper;       /* the counts of an equalization, or the extremes of counts; else 0 */
    shoal_picture shape; /* of what it gives; a leaf has its input's */
    uint64_t pass;       /* the first in which it can run */
    shoal_filter filter; /* borrows the step's weights */
    shoal_border border;
    bool is_aside;               /* it shrinks the image for the preview alone */
    uint64_t left, above, below; /* how far it reaches into its input */
    uint64_t factor;             /* by which it shrinks that */
    uint64_t bins;
    double scale; /* of a conversion, or of an equalization's fractions */
    uint64_t rows_a_row,
        halo; /* its rows for each of a tile's, and the most that a tile needs beyond those */
} shoal_stage;

typedef enum { SHOAL_TO_PICTURE, SHOAL_TO_ARRAY, SHOAL_TO_RESULT, SHOAL_TO_TABLE } shoal_image_target;

typedef struct {
    const shoal_image_steps *steps;
    shoal_image_target target;
    shoal_stage stages[SHOAL_MOST_STAGES]; /* each after its input */
    size_t count;
    size_t last; /* the stage that gives the last image */
    size_t fork; /* all that the passes after the first need comes from this stage */
    size_t histogram, sums, corners, preview, output; /* leaves, or 0 */
    uint64_t passes, rows;
    shoal_picture_layout layout; /* of a picture */
    uint64_t grain;              /* tiles begin at multiples of this many rows */
    bool may_clip;               /* the output's integers cannot hold all that a filter may give */
} shoal_image_plan;

/* Borrows the steps. The format matters only for a picture. The message leaves the image's name to the
 * caller. */
shoal_status shoal_image_plan_make(const shoal_image_steps *steps, const shoal_picture *source,
                                   shoal_image_target target, shoal_picture_format format,
                                   shoal_image_plan *plan, shoal_error *err);

static inline bool shoal_stage_is_leaf(const shoal_stage *stage)
{
    return stage->kind >= SHOAL_STAGE_EXTREMES;
}

static inline bool shoal_image_has_alpha(const shoal_picture *shape)
{
    return !shape->is_bands && shape->channels % 2 == 0;
}

/* Fills in the rows of every stage. Those of a leaf are the tile's own, which no other tile has. Later tiles
 * never begin or end earlier. */
void shoal_image_plan_rows(const shoal_image_plan *plan, shoal_range tile, shoal_range *rows);
/* The most rows that a stage has for any tile of so many. */
uint64_t shoal_stage_most_rows(const shoal_stage *stage, uint64_t tile_rows);

#endif
