#include "image/steps.h"

#include "core/quantity.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const struct {
    const char *name, *value; /* the value is NULL if it takes none */
    double most;
    bool is_whole;
    const char *table;
} kinds[SHOAL_IMAGE_STEP_KINDS] = {{"convolve", "FILE"},
                                   {"gaussian", "SIGMA", 2000},
                                   {"downsample", "FACTOR", 16384, true},
                                   {"grey"},
                                   {"equalize"},
                                   {"histogram", "BINS", 1 << 20, true, "histogram"},
                                   {"mean", .table = "mean"},
                                   {"fast", "THRESHOLD", 1e38, false, "corners"}};

static shoal_status find_kind(const char *word, shoal_image_step_kind *kind, shoal_error *err)
{
    const size_t length = strcspn(word, "=");
    shoal_error_set(err, "'%.80s' is not a step; the steps are", word);
    for (*kind = 0; *kind < SHOAL_IMAGE_STEP_KINDS; ++*kind) {
        const char *name = kinds[*kind].name, *value = kinds[*kind].value;
        if (strlen(name) == length && strncasecmp(word, name, length) == 0) return SHOAL_OK;
        shoal_error_append(err, " %s%s%s", name, value ? "=" : "", value ? value : "");
    }
    return SHOAL_EINPUT;
}

static shoal_status read_filter(shoal_image_step *step, shoal_error *err)
{
    shoal_filter_bank bank;
    shoal_status status = shoal_filter_file_read(step->file, &bank, err);
    if (!status) status = shoal_filter_from_bank(&bank, true, &step->filter, err);
    if (!status && bank.layers > 1) status = shoal_filter_from_bank(&bank, false, &step->unseparated, err);
    free(bank.weights);
    return status;
}

static shoal_status take_value(shoal_image_step *step, const char *value, shoal_error *err)
{
    const char *name = kinds[step->kind].name, *wanted = kinds[step->kind].value;
    const double most = kinds[step->kind].most;
    const bool is_whole = kinds[step->kind].is_whole;
    if (!wanted) return value ? SHOAL_FAIL(err, SHOAL_EINPUT, "the step %s takes no value", name) : SHOAL_OK;
    if (!value || !*value)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the step %s needs a value, as in %s=%s", name, name, wanted);
    if (step->kind == SHOAL_STEP_CONVOLVE) {
        step->file = value;
        return read_filter(step, err);
    }
    if (!shoal_parse_real(value, &step->number) || !((float)step->number > 0) || step->number > most ||
        (is_whole && step->number != floor(step->number)))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s=%s takes a %snumber above 0 and up to %.8g, not '%.80s'",
                          name, wanted, is_whole ? "whole " : "", most, value);
    return step->kind == SHOAL_STEP_GAUSSIAN ? shoal_filter_gaussian(step->number, &step->filter, err)
                                             : SHOAL_OK;
}

shoal_status shoal_image_steps_add(shoal_image_steps *steps, const char *word, shoal_error *err)
{
    shoal_image_step_kind kind;
    const shoal_status status = find_kind(word, &kind, err);
    if (status) return status;
    if (steps->count == SHOAL_MOST_IMAGE_STEPS)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "a pipeline has at most %d steps", SHOAL_MOST_IMAGE_STEPS);
    if (kinds[kind].table && shoal_image_steps_find(steps, kind))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s may come only once, since a result has one such table",
                          kinds[kind].name);
    const char *equals = strchr(word, '=');
    steps->steps[steps->count] = (shoal_image_step){kind};
    return take_value(&steps->steps[steps->count++], equals ? equals + 1 : NULL, err);
}

void shoal_image_steps_free(shoal_image_steps *steps)
{
    for (; steps->count > 0; steps->count--) {
        free(steps->steps[steps->count - 1].filter.weights);
        free(steps->steps[steps->count - 1].unseparated.weights);
    }
}

const shoal_image_step *shoal_image_steps_find(const shoal_image_steps *steps, shoal_image_step_kind kind)
{
    for (size_t i = steps->count; i-- > 0;)
        if (steps->steps[i].kind == kind) return &steps->steps[i];
    return NULL;
}

bool shoal_image_steps_change_pixels(const shoal_image_steps *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        if (!kinds[steps->steps[i].kind].table) return true;
    return false;
}

const char *shoal_image_table_name(shoal_image_step_kind kind)
{
    return kinds[kind].table;
}

void shoal_image_steps_describe(const shoal_image_steps *steps, FILE *stream)
{
    fputs("steps=", stream);
    for (const shoal_image_step *step = steps->steps; step < steps->steps + steps->count; step++) {
        const shoal_filter *filter = &step->filter;
        fprintf(stream, "%s%s", step > steps->steps ? " " : "", kinds[step->kind].name);
        if (step->file)
            fprintf(
                stream, "=%" PRIu64 "x%" PRIu64 "x%" PRIu64 ":%016" PRIx64, filter->layers, filter->rows,
                filter->columns,
                (uint64_t)XXH3_64bits(filter->weights, shoal_filter_count_weights(filter) * sizeof(float)));
        else if (kinds[step->kind].value)
            fprintf(stream, "=%.15g", step->number);
    }
    fprintf(stream,
            "\nexpand=%d\nborder=%d\nsample_bytes=%d\nquality=%d\ntiff_tile=%" PRIu64 "\ncompress=%d\n",
            steps->expands, steps->has_border ? (int)steps->border : -1, (int)steps->type,
            steps->style.quality, steps->style.tile_side, steps->style.is_compressed);
    if (steps->has_range) fprintf(stream, "range=%.17g,%.17g\n", steps->low, steps->high);
    if (shoal_image_steps_find(steps, SHOAL_STEP_FAST))
        fprintf(stream, "arc=%d\nsuppress=%d\nedge=%d\ncorner_ratio=%.15g\nmax_corners=%" PRIu64 "\n",
                steps->rule.arc, steps->rule.suppresses, steps->rule.edge, steps->corner_ratio,
                steps->most_corners);
}
