#include "image/plan.h"

#include "io/image_file.h"

typedef struct {
    shoal_image_plan *plan;
    shoal_sample_type goal; /* the output's type, or 0 for that of the last image */
    double white;
    size_t shown; /* the stage whose corners are found */
} builder;

static shoal_stage *add(shoal_image_plan *plan, shoal_stage_kind kind, size_t input)
{
    const shoal_stage *from = &plan->stages[input];
    plan->stages[plan->count] =
        (shoal_stage){kind, input, .shape = from->shape, .pass = from->pass, .factor = 1, .scale = 1};
    return &plan->stages[plan->count++];
}

static size_t newest(const shoal_image_plan *plan)
{
    return plan->count - 1;
}

/* Adds a stage that changes pixels. Its results are rounded to its input's type unless floats were asked for.
 */
static shoal_stage *derive(shoal_image_plan *plan, shoal_stage_kind kind, size_t input)
{
    shoal_stage *stage = add(plan, kind, input);
    if (plan->steps->type == SHOAL_SAMPLE_FLOAT) stage->shape.type = SHOAL_SAMPLE_FLOAT;
    return stage;
}

static shoal_stage *extend(shoal_image_plan *plan, shoal_stage_kind kind)
{
    shoal_stage *stage = derive(plan, kind, plan->last);
    plan->last = newest(plan);
    return stage;
}

static void add_convolution(shoal_image_plan *plan, const shoal_image_step *step, shoal_filter filter,
                            shoal_sample_type type)
{
    const shoal_image_steps *steps = plan->steps;
    const bool expands = step->file && steps->expands;
    shoal_stage *stage = extend(plan, SHOAL_STAGE_CONVOLVE);
    stage->filter = filter;
    stage->border = expands             ? SHOAL_BORDER_ZERO
                    : steps->has_border ? steps->border
                    : step->file        ? SHOAL_BORDER_ZERO
                                        : SHOAL_BORDER_REFLECT;
    stage->below = expands ? 0 : filter.rows / 2;
    stage->above = filter.rows - 1 - stage->below;
    stage->left = filter.columns - 1 - (expands ? 0 : filter.columns / 2);
    stage->shape.type = type;
    stage->shape.width += expands ? (int)filter.columns - 1 : 0;
    stage->shape.height += expands ? (int)filter.rows - 1 : 0;
    stage->shape.channels *= (int)filter.layers;
    stage->shape.is_bands |= filter.layers > 1;
}

static shoal_status add_filter(shoal_image_plan *plan, const shoal_image_step *step, shoal_error *err)
{
    const shoal_filter *filter = &step->filter;
    const shoal_picture shape = plan->stages[plan->last].shape;
    const uint64_t growth = step->file && plan->steps->expands;
    const shoal_status status = shoal_image_check_size((uint64_t)shape.width + growth * (filter->columns - 1),
                                                       (uint64_t)shape.height + growth * (filter->rows - 1),
                                                       (uint64_t)shape.channels * filter->layers, err);
    if (status) return status;
    const shoal_sample_type type =
        step->file || plan->steps->type == SHOAL_SAMPLE_FLOAT ? SHOAL_SAMPLE_FLOAT : shape.type;
    plan->may_clip |= !filter->keeps_range;
    if (!filter->is_separable ||
        (filter->rows <= SHOAL_TALLEST_FUSED_FILTER &&
         (filter->columns - 1) * (uint64_t)shape.channels <= SHOAL_WIDEST_FUSED_REACH)) {
        add_convolution(plan, step, *filter, type);
    } else if (filter->layers > 1) {
        add_convolution(plan, step, step->unseparated, type);
    } else {
        add_convolution(plan, step, (shoal_filter){1, filter->rows, 1, .weights = filter->weights},
                        SHOAL_SAMPLE_FLOAT);
        add_convolution(plan, step,
                        (shoal_filter){1, 1, filter->columns, .weights = filter->weights + filter->rows},
                        type);
    }
    return SHOAL_OK;
}

static void shrink(shoal_stage *stage, uint64_t factor)
{
    stage->factor = factor;
    stage->shape.width = (int)shoal_divide_up((uint64_t)stage->shape.width, factor);
    stage->shape.height = (int)shoal_divide_up((uint64_t)stage->shape.height, factor);
}

/* Moves *stage to the grey of the image that it gives. */
static shoal_status add_grey(shoal_image_plan *plan, size_t *stage, shoal_error *err)
{
    const shoal_picture from = plan->stages[*stage].shape;
    if (from.channels == 1) return SHOAL_OK;
    for (size_t i = *stage; i > 0; i = plan->stages[i].input)
        if (plan->stages[i].filter.layers > 1)
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "grey and fast take one image, not the %d layers that a bank of filters gives",
                              from.channels);
    if (from.channels > 4 || (from.channels == 2 && from.is_bands))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "grey and fast take a grey or colour image, not %d bands",
                          from.channels);
    shoal_stage *grey = derive(plan, SHOAL_STAGE_GREY, *stage);
    grey->shape.channels = 1;
    grey->shape.is_bands = false;
    *stage = newest(plan);
    return SHOAL_OK;
}

static size_t add_counts(shoal_image_plan *plan, uint64_t bins, bool has_range)
{
    const shoal_sample_type type = plan->stages[plan->last].shape.type;
    const bool needs_extremes = type == SHOAL_SAMPLE_FLOAT && !has_range;
    if (needs_extremes) add(plan, SHOAL_STAGE_EXTREMES, plan->last);
    shoal_stage *counts = add(plan, SHOAL_STAGE_COUNTS, plan->last);
    counts->helper = needs_extremes ? newest(plan) - 1 : 0;
    counts->pass += needs_extremes;
    counts->bins = type == SHOAL_SAMPLE_FLOAT ? bins : UINT64_C(1) << 8 * type;
    return newest(plan);
}

static void add_equalization(builder *b)
{
    const size_t counts = add_counts(b->plan, SHOAL_EQUALIZING_BINS, false);
    shoal_stage *stage = extend(b->plan, SHOAL_STAGE_EQUALIZE);
    stage->helper = counts;
    stage->pass = b->plan->stages[counts].pass + 1;
    stage->scale = b->white;
    b->plan->may_clip = false;
}

static shoal_status add_corners(builder *b, shoal_error *err)
{
    size_t grey = b->shown = b->plan->last;
    const shoal_status status = add_grey(b->plan, &grey, err);
    shoal_stage *corners = add(b->plan, SHOAL_STAGE_CORNERS, grey);
    corners->above = corners->below = SHOAL_CORNER_REACH;
    b->plan->corners = newest(b->plan);
    return status;
}

static shoal_status add_step(builder *b, const shoal_image_step *step, shoal_error *err)
{
    shoal_image_plan *plan = b->plan;
    switch (step->kind) {
    case SHOAL_STEP_CONVOLVE:
    case SHOAL_STEP_GAUSSIAN: return add_filter(plan, step, err);
    case SHOAL_STEP_DOWNSAMPLE: shrink(extend(plan, SHOAL_STAGE_DOWNSAMPLE), (uint64_t)step->number); break;
    case SHOAL_STEP_GREY: return add_grey(plan, &plan->last, err);
    case SHOAL_STEP_EQUALIZE: add_equalization(b); break;
    case SHOAL_STEP_HISTOGRAM:
        plan->histogram = add_counts(plan, (uint64_t)step->number, plan->steps->has_range);
        break;
    case SHOAL_STEP_MEAN:
        add(plan, SHOAL_STAGE_SUMS, plan->last);
        plan->sums = newest(plan);
        break;
    default: return add_corners(b, err);
    }
    return SHOAL_OK;
}

static double white_of(shoal_sample_type type)
{
    return type == SHOAL_SAMPLE_UINT8 ? UINT8_MAX : type == SHOAL_SAMPLE_UINT16 ? UINT16_MAX : 1;
}

static shoal_status choose_goal(builder *b, shoal_picture_format format, shoal_error *err)
{
    const shoal_image_steps *steps = b->plan->steps;
    const shoal_sample_type source = b->plan->stages->shape.type;
    const bool needs_integers = b->plan->target == SHOAL_TO_PICTURE && format != SHOAL_TIFF_FILE;
    const shoal_sample_type widest = format == SHOAL_PNG ? SHOAL_SAMPLE_UINT16 : SHOAL_SAMPLE_UINT8;
    b->goal = steps->type;
    if (needs_integers && b->goal > widest)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s cannot hold %s; write .tif or .npy",
                          format == SHOAL_PNG ? "PNG" : "JPEG",
                          shoal_type(shoal_image_value_type(b->goal))->name);
    if (needs_integers && !b->goal) {
        if (source == SHOAL_SAMPLE_FLOAT && !shoal_image_steps_find(steps, SHOAL_STEP_EQUALIZE))
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "PNG and JPEG cannot hold its floats; write .tif or .npy, add equalize, or "
                              "give --type uint8 to round them as they are");
        b->goal = source <= widest ? source : SHOAL_SAMPLE_UINT8;
    }
    b->white = white_of(source == SHOAL_SAMPLE_FLOAT ? b->goal : source);
    return SHOAL_OK;
}

static void add_output(builder *b)
{
    shoal_image_plan *plan = b->plan;
    shoal_stage *last = &plan->stages[plan->last];
    const shoal_sample_type type = b->goal ? b->goal : last->shape.type;
    const double scale = type == SHOAL_SAMPLE_FLOAT ? 1 : white_of(type) / b->white;
    const bool can_round = (last->kind == SHOAL_STAGE_CONVOLVE || last->kind == SHOAL_STAGE_EQUALIZE) &&
                           plan->last == newest(plan);
    if (scale != 1 || (type != last->shape.type && !can_round))
        (last = extend(plan, SHOAL_STAGE_CONVERT))->scale = scale;
    last->shape.type = type;
    plan->may_clip &= type != SHOAL_SAMPLE_FLOAT;
    add(plan, SHOAL_STAGE_OUTPUT, plan->last);
    plan->output = newest(plan);
}

static void add_preview(shoal_image_plan *plan, size_t shown)
{
    shoal_stage *small = add(plan, SHOAL_STAGE_DOWNSAMPLE, shown);
    small->is_aside = true;
    small->shape.type = SHOAL_SAMPLE_FLOAT;
    shrink(small, shoal_divide_up(shoal_max((uint64_t)small->shape.width, (uint64_t)small->shape.height),
                                  SHOAL_PREVIEW_SIDE));
    add(plan, SHOAL_STAGE_PREVIEW, newest(plan));
    plan->preview = newest(plan);
}

/* Rows are counted from the last image back to the source, and then out along the branches. */
static void measure_rows(shoal_image_plan *plan)
{
    shoal_stage *stages = plan->stages;
    stages[plan->last].rows_a_row = 1;
    for (size_t i = plan->last; i > 0; i = stages[i].input)
        stages[stages[i].input].rows_a_row = shoal_min(stages[i].rows_a_row * stages[i].factor, INT32_MAX);
    for (size_t i = 1; i < plan->count; i++)
        if (!stages[i].rows_a_row)
            stages[i].rows_a_row = shoal_divide_up(stages[stages[i].input].rows_a_row, stages[i].factor);
    for (shoal_stage *stage = &stages[newest(plan)]; stage > stages; stage--) {
        const uint64_t reach =
            stage->is_aside ? stage->factor : stage->halo * stage->factor + stage->above + stage->below;
        stages[stage->input].halo = shoal_min(stages[stage->input].halo + reach, INT32_MAX);
    }
    plan->rows = (uint64_t)stages[plan->last].shape.height;
}

static void count_passes(shoal_image_plan *plan)
{
    for (size_t i = plan->count; i-- > 0;) {
        plan->passes = shoal_max(plan->passes, plan->stages[i].pass + 1);
        if (plan->stages[i].pass > 0) plan->fork = plan->stages[i].input;
    }
}

static shoal_status lay_out_picture(shoal_image_plan *plan, shoal_picture_format format, shoal_error *err)
{
    enum { STRIP_BYTES = 1 << 18, MOST_SOURCE_BYTES = 1 << 24 };
    const shoal_picture *shape = &plan->stages[plan->last].shape;
    const double shrinkage =
        (double)shoal_picture_bytes(shape) / (double)shoal_picture_bytes(&plan->stages->shape);
    shoal_picture_style style = plan->steps->style;
    style.format = format;
    const shoal_status status = shoal_picture_lay_out(
        shape, style, shoal_min(STRIP_BYTES, (uint64_t)(MOST_SOURCE_BYTES * shrinkage)), &plan->layout, err);
    if (!plan->layout.is_plain) plan->grain = plan->layout.piece_height;
    return status;
}

shoal_status shoal_image_plan_make(const shoal_image_steps *steps, const shoal_picture *source,
                                   shoal_image_target target, shoal_picture_format format,
                                   shoal_image_plan *plan, shoal_error *err)
{
    *plan = (shoal_image_plan){steps, target, {{.shape = *source, .factor = 1}}, .count = 1, .grain = 1};
    builder b = {plan};
    shoal_status status = choose_goal(&b, format, err);
    for (size_t i = 0; !status && i < steps->count; i++) status = add_step(&b, &steps->steps[i], err);
    if (status) return status;
    const bool only_measures = steps->count > 0 && !shoal_image_steps_change_pixels(steps);
    if (target != SHOAL_TO_TABLE && !(target == SHOAL_TO_RESULT && only_measures)) add_output(&b);
    if (target == SHOAL_TO_RESULT) add_preview(plan, plan->corners ? b.shown : plan->last);
    plan->may_clip &= plan->output != 0;
    measure_rows(plan);
    count_passes(plan);
    return target == SHOAL_TO_PICTURE ? lay_out_picture(plan, format, err) : SHOAL_OK;
}

/* The first row of a stage that belongs to the tiles from this row on. */
static uint64_t find_boundary(const shoal_image_plan *plan, const shoal_stage *stage, uint64_t row)
{
    const shoal_stage *small = &plan->stages[stage->input];
    const uint64_t own = stage->kind == SHOAL_STAGE_PREVIEW
                             ? shoal_divide_up(row * plan->stages[small->input].rows_a_row, small->factor)
                             : row * stage->rows_a_row;
    return shoal_min(own, (uint64_t)stage->shape.height);
}

void shoal_image_plan_rows(const shoal_image_plan *plan, shoal_range tile, shoal_range *rows)
{
    uint64_t ends[SHOAL_MOST_STAGES] = {0};
    for (size_t i = 0; i < plan->count; i++) rows[i].first = UINT64_MAX;
    for (size_t i = plan->count; i-- > 0;) {
        const shoal_stage *stage = &plan->stages[i];
        if (shoal_stage_is_leaf(stage)) {
            rows[i].first = find_boundary(plan, stage, tile.first);
            ends[i] = find_boundary(plan, stage, tile.first + tile.count);
        }
        rows[i].count = ends[i] - rows[i].first;
        const uint64_t height = (uint64_t)plan->stages[stage->input].shape.height,
                       top = rows[i].first * stage->factor;
        rows[stage->input].first =
            shoal_min(rows[stage->input].first, shoal_min(top - shoal_min(top, stage->above), height));
        ends[stage->input] =
            shoal_max(ends[stage->input], shoal_min(ends[i] * stage->factor + stage->below, height));
    }
}

uint64_t shoal_stage_most_rows(const shoal_stage *stage, uint64_t tile_rows)
{
    return shoal_min(tile_rows * stage->rows_a_row + stage->halo, (uint64_t)stage->shape.height);
}
