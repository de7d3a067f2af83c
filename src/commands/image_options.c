#include "commands/image_options.h"

#include "core/quantity.h"
#include "io/image_file.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static uint64_t or_else(uint64_t given, uint64_t usual)
{
    return given == SHOAL_NOT_GIVEN ? usual : given;
}

/* An option that would have no effect is more likely a mistake than not. */
static shoal_status refuse_idle_options(const shoal_image_settings *given, const shoal_image_steps *steps,
                                        const char *output, shoal_error *err)
{
    const bool convolves = shoal_image_steps_find(steps, SHOAL_STEP_CONVOLVE),
               blurs = shoal_image_steps_find(steps, SHOAL_STEP_GAUSSIAN);
    const bool counts = shoal_image_steps_find(steps, SHOAL_STEP_HISTOGRAM),
               finds = shoal_image_steps_find(steps, SHOAL_STEP_FAST);
    const shoal_picture_format format = shoal_picture_format_of(output);
    const struct {
        const char *option, *need;
        bool is_given, has_effect;
    } uses[] = {
        {"expand", "the step convolve", given->expands, convolves},
        {"border", "the step gaussian, or convolve without --expand", given->border,
         blurs || (convolves && !given->expands)},
        {"range", "the step histogram", given->range, counts},
        {"arc", "the step fast", given->arc != SHOAL_NOT_GIVEN, finds},
        {"no-suppression", "the step fast", given->keeps_all, finds},
        {"edge", "the step fast", given->edge != SHOAL_NOT_GIVEN, finds},
        {"corner-ratio", "the step fast", given->corner_ratio > 0, finds},
        {"max-corners", "the step fast", given->most_corners != SHOAL_NOT_GIVEN, finds},
        {"quality", "a .jpg output, or --format jpg", given->quality != SHOAL_NOT_GIVEN,
         format == SHOAL_JPEG},
        {"tiff-tile", "a .tif output, or --format tif", given->tiff_tile > 0, format == SHOAL_TIFF_FILE},
        {"compress", "a .tif output, or --format tif", given->compresses, format == SHOAL_TIFF_FILE}};
    for (size_t i = 0; i < SHOAL_LEN(uses); i++)
        if (uses[i].is_given && !uses[i].has_effect)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s needs %s", uses[i].option, uses[i].need);
    return SHOAL_OK;
}

static shoal_status check_between(const char *option, uint64_t value, uint64_t least, uint64_t most,
                                  shoal_error *err)
{
    if (value >= least && value <= most) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s takes %" PRIu64 " to %" PRIu64 ", not %" PRIu64, option, least,
                      most, value);
}

static shoal_status take_numbers(const shoal_image_settings *given, shoal_image_steps *steps,
                                 shoal_error *err)
{
    const uint64_t arc = or_else(given->arc, 9), edge = or_else(given->edge, 3),
                   quality = or_else(given->quality, 95);
    shoal_status status = check_between("arc", arc, 9, 16, err);
    if (!status) status = check_between("edge", edge, 3, SHOAL_IMAGE_MOST_ROWS, err);
    if (!status) status = check_between("quality", quality, 1, 100, err);
    if (status) return status;
    if (given->tiff_tile % 16 || given->tiff_tile > 4096)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--tiff-tile takes a multiple of 16 up to 4096, not %" PRIu64,
                          given->tiff_tile);
    if (given->corner_ratio > 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--corner-ratio takes at most 1, not %g", given->corner_ratio);
    const int suppresses = !given->keeps_all;
    /* Suppression takes ArrayFire's margins, so that both give the same corners. */
    steps->rule = (shoal_corner_rule){
        0, (int)arc, suppresses, (int)edge, (int)edge + 2 * suppresses, (int)edge + suppresses};
    steps->most_corners = given->most_corners;
    steps->corner_ratio = given->corner_ratio > 0                  ? given->corner_ratio
                          : given->most_corners == SHOAL_NOT_GIVEN ? 0.05
                                                                   : 1;
    steps->style = (shoal_picture_style){.quality = (int)quality, given->tiff_tile, given->compresses};
    return SHOAL_OK;
}

static shoal_status take_words(const shoal_image_settings *given, shoal_image_steps *steps, shoal_error *err)
{
    static const char *const borders[] = {"zero", "reflect", "nearest"};
    steps->expands = given->expands;
    for (size_t i = 0; given->border && i < SHOAL_LEN(borders) && !steps->has_border; i++) {
        steps->has_border = strcasecmp(given->border, borders[i]) == 0;
        steps->border = (shoal_border)i;
    }
    if (given->border && !steps->has_border)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--border takes zero, reflect or nearest, not '%s'",
                          given->border);
    for (shoal_sample_type type = SHOAL_SAMPLE_UINT8; given->type && type <= SHOAL_SAMPLE_FLOAT; type *= 2)
        if (strcasecmp(given->type, shoal_type(shoal_image_value_type(type))->name) == 0) steps->type = type;
    if (given->type && !steps->type)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--type takes uint8, uint16 or float32, not '%s'", given->type);
    const char *range = given->range;
    steps->has_range = range && shoal_take_real(&range, &steps->low) && *range == ',' &&
                       shoal_parse_real(range + 1, &steps->high) && steps->high - steps->low <= FLT_MAX &&
                       fmax(fabs(steps->low), fabs(steps->high)) <= FLT_MAX &&
                       (float)steps->low < (float)steps->high;
    if (!given->range || steps->has_range) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "--range takes LO,HI, with LO below HI as float32, not '%s'",
                      given->range);
}

shoal_status shoal_image_options_resolve(const shoal_call *call, shoal_image_steps *steps, shoal_error *err)
{
    const shoal_image_settings *given = call->settings;
    shoal_status status = take_numbers(given, steps, err);
    if (!status) status = take_words(given, steps, err);
    for (size_t i = 1; !status && i < call->operand_count; i++)
        status = shoal_image_steps_add(steps, call->operands[i], err);
    const shoal_path output = given->format ? shoal_path_format(".%s", given->format)
                                            : shoal_path_format("%s", call->common.run.output);
    return status ? status : refuse_idle_options(given, steps, output.text, err);
}
