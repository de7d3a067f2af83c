#include "commands/array_operations.h"

#include "core/quantity.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COORDINATES = 64 };

static shoal_status refuse(const char *option, const char *wanted, const char *given, shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s takes %s, not '%s'", option, wanted, given);
}

/* These leave the value as it is if the option was left out. */
static shoal_status parse_count(const char *option, const char *given, uint64_t least, uint64_t most,
                                uint64_t *value, shoal_error *err)
{
    if (!given || (shoal_parse_count(given, value) && *value >= least && *value <= most)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, least,
                      most, given);
}

static shoal_status parse_type(const char *given, shoal_value_type *type, shoal_error *err)
{
    if (!given || shoal_type_named(given, type)) return SHOAL_OK;
    return refuse("dtype", "float32, float64, complex64, complex128, int8 to int64 or uint8 to uint64", given,
                  err);
}

static shoal_status parse_range(const char *given, shoal_interval *range, shoal_error *err)
{
    double ends[2];
    if (!given) return SHOAL_OK;
    if (shoal_parse_reals(given, ",", ends, 2) != 2 || ends[0] > ends[1])
        return refuse("range", "LO,HI with LO at most HI", given, err);
    *range = (shoal_interval){ends[0], ends[1]};
    return SHOAL_OK;
}

static shoal_status parse_axis(const char *given, const shoal_shape *shape, size_t *axis, shoal_error *err)
{
    const double axes = (double)shape->axes;
    double number;
    if (!given) return SHOAL_OK;
    if (!shoal_parse_real(given, &number) || number != floor(number) || number < -axes || number >= axes)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "the shape %s has no axis %s; axes count from 0, or back from -1",
                          shoal_label_shape(shape).text, given);
    *axis = (size_t)(number < 0 ? number + axes : number);
    return SHOAL_OK;
}

/* An array in Fortran's order is worked on as it is stored, and so gives a result in that order. That needs
 * any second input to be a vector along the axis, or of the same shape. */
static void take_as_stored(shoal_array_task *task, size_t *axis, bool takes_any_vector)
{
    const shoal_shape *shape = &task->inputs[0]->shape,
                      *second = task->inputs[1] ? &task->inputs[1]->shape : shape;
    const bool is_vector = second->axes == 1 && *axis != SHOAL_NO_AXIS &&
                           (takes_any_vector || second->lengths[0] == shape->lengths[*axis]);
    if (!shoal_source_is_transposed(task->inputs[0]) || !(is_vector || shoal_shapes_match(shape, second)))
        return;
    task->is_transposed = true;
    if (*axis != SHOAL_NO_AXIS) *axis = shape->axes - 1 - *axis;
    for (size_t i = 0; i < SHOAL_LEN(task->transposes) && task->inputs[i]; i++) {
        task->transposes[i] = shoal_source_transposed(task->inputs[i]);
        task->inputs[i] = &task->transposes[i];
    }
}

static shoal_status mean(shoal_array_task *task, shoal_error *err)
{
    size_t axis = SHOAL_NO_AXIS;
    const shoal_status status = parse_axis(task->settings->axis, &task->inputs[0]->shape, &axis, err);
    take_as_stored(task, &axis, false);
    return status ? status : shoal_array_mean(task->runs, task->inputs[0], task->inputs[1], axis, err);
}

static shoal_status scan(shoal_array_task *task, shoal_error *err)
{
    const shoal_shape *shape = &task->inputs[0]->shape;
    const char kind = shoal_type(shape->type)->kind;
    shoal_value_type type = kind == 'i' ? SHOAL_INT64 : kind == 'u' ? SHOAL_UINT64 : shape->type;
    size_t axis = SHOAL_NO_AXIS;
    shoal_status status = parse_axis(task->settings->axis, shape, &axis, err);
    if (!status) status = parse_type(task->settings->dtype, &type, err);
    if (axis != SHOAL_NO_AXIS) take_as_stored(task, &axis, false);
    return status ? status
                  : shoal_array_scan(task->runs, task->inputs[0], axis, type, task->settings->exclusive, err);
}

static shoal_status histogram(shoal_array_task *task, shoal_error *err)
{
    const shoal_array_settings *given = task->settings;
    uint64_t bins = 256;
    size_t axis = SHOAL_NO_AXIS;
    shoal_interval range = {0};
    shoal_status status = parse_axis(given->axis, &task->inputs[0]->shape, &axis, err);
    take_as_stored(task, &axis, false);
    if (!status) status = parse_count("bins", given->bins, 1, SHOAL_MOST_BINS, &bins, err);
    if (!status)
        status = given->range ? parse_range(given->range, &range, err)
                              : shoal_array_extremes(task->runs, task->inputs[0], &range, err);
    shoal_summary_precise(task->summary, "low", range.low);
    shoal_summary_precise(task->summary, "high", range.high);
    return status ? status : shoal_array_histogram(task->runs, task->inputs[0], axis, bins, range, err);
}

static shoal_status interpolate(shoal_array_task *task, shoal_error *err)
{
    const shoal_array_settings *given = task->settings;
    shoal_interpolation wish = {.is_nearest = given->method && strcasecmp(given->method, "nearest") == 0,
                                .step = 1};
    char *end = "";
    if (given->off_grid) wish.off_grid = strtod(given->off_grid, &end);
    if (*end) return refuse("off-grid", "a number or nan", given->off_grid, err);
    if (given->method && !wish.is_nearest && strcasecmp(given->method, "linear") != 0)
        return refuse("method", "linear or nearest", given->method, err);
    if (given->start && !shoal_parse_real(given->start, &wish.start))
        return refuse("start", "a number", given->start, err);
    if (given->step && (!shoal_parse_real(given->step, &wish.step) || wish.step == 0))
        return refuse("step", "a number other than 0", given->step, err);
    const shoal_status status =
        parse_axis(given->axis ? given->axis : "0", &task->inputs[0]->shape, &wish.axis, err);
    take_as_stored(task, &wish.axis, true);
    return status ? status : shoal_array_interpolate(task->runs, task->inputs[0], task->inputs[1], wish, err);
}

static shoal_status multiply(shoal_array_task *task, shoal_error *err)
{
    static const char factor[] = "a number, or REAL,IMAGINARY";
    const shoal_array_settings *given = task->settings;
    const shoal_slab_source b =
        given->transposed ? shoal_source_transposed(task->inputs[1]) : *task->inputs[1];
    shoal_product product = {&task->sparse, &b, task->inputs[2], {1}, {task->inputs[2] ? 1 : 0}};
    if (given->alpha && !shoal_parse_reals(given->alpha, ",", product.alpha, 2))
        return refuse("alpha", factor, given->alpha, err);
    if (given->beta && !shoal_parse_reals(given->beta, ",", product.beta, 2))
        return refuse("beta", factor, given->beta, err);
    if (!product.c && (product.beta[0] != 0 || product.beta[1] != 0))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--beta is %s, so C must follow A and B", given->beta);
    return shoal_array_multiply(task->runs, product, err);
}

static shoal_status parse_diagonal(const shoal_array_task *task, size_t which, shoal_diagonal *diagonal,
                                   shoal_error *err)
{
    const char *offset = task->settings->offsets[which];
    double corner[2] = {0};
    bool is_sound = !offset || shoal_parse_reals(offset, ",", corner, 2) == 2;
    for (size_t i = 0; i < 2; i++)
        is_sound &= corner[i] >= 0 && corner[i] <= 0x1p50 && corner[i] == floor(corner[i]);
    if (!is_sound) return refuse(which ? "offset-b" : "offset-a", "ROW,COLUMN, counted from 0", offset, err);
    *diagonal = (shoal_diagonal){task->inputs[which], (uint64_t)corner[0], (uint64_t)corner[1], 1};
    return parse_count(which ? "stride-b" : "stride-a", task->settings->strides[which], 0, INT32_MAX,
                       &diagonal->stride, err);
}

static shoal_status swap_blocks(shoal_array_task *task, shoal_error *err)
{
    enum { LONGEST_SIDE = 1024 };
    const shoal_array_settings *given = task->settings;
    shoal_block_swap swap = {.side = 1};
    uint64_t size = 0;
    if (!given->block) return SHOAL_FAIL(err, SHOAL_EINPUT, "swap-blocks needs --block, the side of a block");
    shoal_status status = parse_count("block", given->block, 1, LONGEST_SIDE, &swap.side, err);
    if (!status) status = parse_count("size", given->size, 0, INT64_MAX, &size, err);
    if (!status) status = parse_diagonal(task, 0, &swap.a, err);
    if (status || (status = parse_diagonal(task, 1, &swap.b, err))) return status;
    swap.count =
        given->size ? size / swap.side : shoal_max(1, shoal_diagonal_count_blocks(swap.a, swap.side));
    shoal_summary_count(task->summary, "blocks", swap.count);
    if (!(status = shoal_block_swap_check(swap, err)))
        status = shoal_array_take_blocks(&task->runs[0], swap, err);
    if (status || !given->output_b) return status;
    return shoal_array_take_blocks(&task->runs[1], (shoal_block_swap){swap.b, swap.a, swap.side, swap.count},
                                   err);
}

static shoal_status parse_shape(const char *given, shoal_shape *shape, shoal_error *err)
{
    if (!given) return SHOAL_FAIL(err, SHOAL_EINPUT, "random needs --shape, such as 1e6,3");
    for (const char *next = given; shape->axes < SHOAL_MOST_AXES; next++) {
        const size_t length = strcspn(next, ",x");
        if (!shoal_parse_count(shoal_path_format("%.*s", (int)length, next).text,
                               &shape->lengths[shape->axes++]))
            break;
        next += length;
        if (!*next) return shoal_shape_check(shape, err);
        next += strspn(next + 1, " ");
    }
    return refuse("shape", "up to four lengths, such as 1e6,3", given, err);
}

/* One distribution for all values, or one for each along the last axis. */
typedef struct {
    size_t count;
    shoal_distribution each[2 * MOST_COORDINATES];
} distributions;

static shoal_status parse_gaussian(const shoal_array_settings *given, uint64_t coordinates,
                                   distributions *out, shoal_error *err)
{
    static const char wanted[] = "a number, or one for each place along the last axis";
    double means[MOST_COORDINATES] = {0}, sigmas[MOST_COORDINATES] = {1};
    const size_t mean_count = given->mean ? shoal_parse_reals(given->mean, ",", means, MOST_COORDINATES) : 1;
    const size_t sigma_count =
        given->sigma ? shoal_parse_reals(given->sigma, ",", sigmas, MOST_COORDINATES) : 1;
    if (given->range || given->box)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "a Gaussian takes --mean and --sigma, not --range or --box");
    if (mean_count == 0 || (mean_count > 1 && mean_count != coordinates))
        return refuse("mean", wanted, given->mean, err);
    if (sigma_count == 0 || (sigma_count > 1 && sigma_count != coordinates))
        return refuse("sigma", wanted, given->sigma, err);
    for (out->count = 0; out->count < shoal_max(mean_count, sigma_count); out->count++) {
        out->each[out->count] =
            (shoal_distribution){true, means[out->count % mean_count], sigmas[out->count % sigma_count]};
        if (out->each[out->count].scale < 0) return refuse("sigma", "no negative number", given->sigma, err);
    }
    return SHOAL_OK;
}

static shoal_status parse_box(const shoal_array_settings *given, uint64_t coordinates, distributions *out,
                              shoal_error *err)
{
    shoal_interval range = {0, 1};
    const shoal_status status = parse_range(given->range, &range, err);
    double corners[2 * MOST_COORDINATES] = {range.low, range.high};
    const size_t numbers = given->box ? shoal_parse_reals(given->box, ",", corners, SHOAL_LEN(corners)) : 2;
    bool is_sound = !given->box || (numbers > 0 && numbers == 2 * coordinates);
    if (given->box && given->range) return SHOAL_FAIL(err, SHOAL_EINPUT, "give --range or --box, not both");
    for (out->count = 0; out->count < numbers / 2; out->count++) {
        out->each[out->count] = (shoal_distribution){false, corners[out->count],
                                                     corners[numbers / 2 + out->count] - corners[out->count]};
        is_sound &= out->each[out->count].scale >= 0;
    }
    if (is_sound) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "--box takes a low corner and then a high one, each of %" PRIu64
                      " numbers as the last axis has (%d at most), not '%s'",
                      coordinates, MOST_COORDINATES, given->box);
}

static shoal_status check_reach(shoal_distribution distribution, shoal_value_type type, shoal_error *err)
{
    const shoal_type_traits *traits = shoal_type(shoal_type(type)->part);
    const bool is_integer = shoal_type_is_integer(type);
    const double reach =
        distribution.is_gaussian ? SHOAL_SAMPLE_REACH * distribution.scale : distribution.scale;
    const double low = distribution.offset - (distribution.is_gaussian ? reach : 0),
                 high = distribution.offset + reach;
    const double limit = is_integer ? fmin(0x1p52, ldexp(1, 8 * (int)traits->bytes - (traits->kind == 'i')))
                         : traits->bytes == sizeof(float) ? FLT_MAX
                                                          : DBL_MAX;
    if (is_integer && (distribution.is_gaussian || low != floor(low) || high != floor(high) || low == high))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "random integers are uniform, from a whole number up to a greater one");
    if (low >= (traits->kind == 'u' ? 0 : -limit) && high <= limit) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "values from %g to %g cannot be drawn as %s", low, high,
                      shoal_type(type)->name);
}

static shoal_status draw(shoal_array_task *task, shoal_error *err)
{
    const shoal_array_settings *given = task->settings;
    shoal_shape shape = {SHOAL_FLOAT64};
    distributions all = {0};
    shoal_status status = parse_type(given->dtype, &shape.type, err);
    if (status || (status = parse_shape(given->shape, &shape, err))) return status;
    const bool is_gaussian = given->gaussian || given->mean || given->sigma;
    status = (is_gaussian ? parse_gaussian : parse_box)(given, shape.lengths[shape.axes - 1], &all, err);
    for (size_t i = 0; !status && i < all.count; i++) status = check_reach(all.each[i], shape.type, err);
    /* Both parts of a complex number have its distribution. */
    const size_t parts = shoal_type_parts(shape.type), count = all.count * parts;
    for (size_t i = count; i-- > 0;) all.each[i] = all.each[i / parts];
    shoal_summary_count(task->summary, "seed", task->seed);
    return status ? status
                  : shoal_array_random(task->runs, &shape,
                                       (shoal_sampling_wish){shape.type, all.each, count, task->seed}, err);
}

const shoal_array_operation shoal_array_operations[] = {
    {"mean", "IN", 1, 1, false, " axis weights ", mean},
    {"scan", "IN", 1, 1, false, " axis exclusive dtype ", scan},
    {"histogram", "IN", 1, 1, false, " axis bins range ", histogram},
    {"interp", "VALUES POSITIONS", 2, 2, false, " axis method off-grid start step ", interpolate},
    {"spmm", "A B [C]", 2, 3, true, " alpha beta transposed ", multiply},
    {"swap-blocks", "A B --block N", 2, 2, false, " block size stride-a stride-b offset-a offset-b output-b ",
     swap_blocks},
    {"random", "--shape N,...", 0, 0, false, " shape dtype range box gaussian mean sigma ", draw},
    {0}};
