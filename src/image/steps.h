/* What the user asks to be done to each image. */
#ifndef SHOAL_IMAGE_STEPS_H
#define SHOAL_IMAGE_STEPS_H

#include "image/filter.h"
#include "io/picture_pieces.h"
#include "kernels/image/arguments.h"

#include <stdio.h>

enum { SHOAL_MOST_IMAGE_STEPS = 32 };

typedef enum {
    SHOAL_STEP_CONVOLVE,
    SHOAL_STEP_GAUSSIAN,
    SHOAL_STEP_DOWNSAMPLE,
    SHOAL_STEP_GREY,
    SHOAL_STEP_EQUALIZE,
    /* The rest leave the pixels as they are, and give a table. */
    SHOAL_STEP_HISTOGRAM,
    SHOAL_STEP_MEAN,
    SHOAL_STEP_FAST,
    SHOAL_IMAGE_STEP_KINDS
} shoal_image_step_kind;

typedef struct {
    shoal_image_step_kind kind;
    const char *file; /* of a filter */
    double number;
    shoal_filter filter, unseparated; /* the latter for a bank that is too large to separate */
} shoal_image_step;

typedef struct {
    shoal_image_step steps[SHOAL_MOST_IMAGE_STEPS];
    size_t count;
    bool expands, has_border, has_range;
    shoal_border border;
    double low, high;       /* of the histogram */
    shoal_corner_rule rule; /* but for its threshold */
    double corner_ratio;
    uint64_t most_corners;
    shoal_sample_type type;    /* of the output, or 0 to follow the steps */
    shoal_picture_style style; /* but for its format */
} shoal_image_steps;

/* Local. Adds a step such as gaussian=2, and borrows the word. Free the steps whatever this returns. */
shoal_status shoal_image_steps_add(shoal_image_steps *steps, const char *word, shoal_error *err);
void shoal_image_steps_free(shoal_image_steps *steps);
/* The last step of this kind, or NULL. */
const shoal_image_step *shoal_image_steps_find(const shoal_image_steps *steps, shoal_image_step_kind kind);
bool shoal_image_steps_change_pixels(const shoal_image_steps *steps);
/* "corners" for fast, and NULL for a step that gives no table. */
const char *shoal_image_table_name(shoal_image_step_kind kind);
/* Writes lines of NAME=VALUE with all that shapes the result. */
void shoal_image_steps_describe(const shoal_image_steps *steps, FILE *stream);

#endif
