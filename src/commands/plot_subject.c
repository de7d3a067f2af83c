#include "commands/plot.h"

#include "core/quantity.h"
#include "io/text_column.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *file_of(const shoal_plot_subject *subject, uint64_t line)
{
    return subject->files + line * subject->file_bytes;
}

static shoal_status refuse_shape(shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT, "its particles, lines and grid do not fit together");
}

static shoal_status measure_grid(shoal_plot_subject *s, shoal_error *err)
{
    shoal_store *store = s->source->store;
    shoal_column rays;
    double first_angle = 0;
    shoal_status status = shoal_store_find(store, shoal_ray_fields, &rays, err);
    if (!status)
        status = shoal_store_read(store, &shoal_ray_fields[SHOAL_GRID_ANGLE], (shoal_range){0, 1},
                                  &first_angle, err);
    if (status) return status;
    /* The rays divide the quadrant evenly, and keep off both axes. */
    const double angles = round(90 / first_angle) - 1;
    if (!(angles >= 1 && angles * (double)s->line_count <= (double)rays.rows)) return refuse_shape(err);
    s->angles = (uint64_t)angles;
    s->radii = s->particles / rays.rows;
    s->delta_count = rays.rows / s->angles / s->line_count;
    if (s->radii == 0) return refuse_shape(err);
    if (!(s->delta_values = calloc(s->delta_count, sizeof(double)))) return SHOAL_NO_MEMORY(err, "the grid");
    for (uint64_t i = 0; !status && i < s->delta_count; i++)
        status = shoal_store_read(store, &shoal_ray_fields[SHOAL_GRID_DELTA], (shoal_range){i * s->angles, 1},
                                  &s->delta_values[i], err);
    return status;
}

static shoal_status choose_line(shoal_plot_subject *s, const char *wanted, shoal_error *err)
{
    uint64_t line = 0;
    while (line < s->line_count && strcmp(wanted, file_of(s, line)) != 0) line++;
    if (line < s->line_count || (shoal_parse_count(wanted, &line) && line < s->line_count)) {
        s->lines = (shoal_range){line, 1};
        return SHOAL_OK;
    }
    shoal_error_set(err, "it has no line '%.200s'; --line takes one of", wanted);
    for (line = 0; line < s->line_count; line++)
        shoal_error_append(err, "%s %" PRIu64 " or %s", line ? "," : "", line, file_of(s, line));
    return SHOAL_EINPUT;
}

static shoal_status choose_delta(shoal_plot_subject *s, const char *wanted, shoal_error *err)
{
    double delta;
    const bool is_number = shoal_parse_real(wanted, &delta);
    if (!s->delta_values)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--delta needs a run that was made with --grid");
    shoal_error_set(err, "it has no delta '%.80s'; --delta takes one of", wanted);
    for (uint64_t i = 0; i < s->delta_count; i++) {
        s->deltas = (shoal_range){i, 1};
        if (is_number && fabs(s->delta_values[i] - delta) <= 1e-9 * fabs(s->delta_values[i])) return SHOAL_OK;
        shoal_error_append(err, " %.12g", s->delta_values[i]);
    }
    return SHOAL_EINPUT;
}

shoal_status shoal_subject_open(const shoal_result *source, const shoal_plot_settings *settings,
                                shoal_plot_subject *s, shoal_error *err)
{
    shoal_column files = {0};
    *s = (shoal_plot_subject){source, settings, shoal_segments_of(source->path, source->record),
                              .delta_count = 1};
    if (!shoal_store_has(source->store, shoal_particle_fields)) return SHOAL_OK;
    shoal_status status = shoal_particles_count(source->store, &s->particles, err);
    if (!status)
        status =
            shoal_text_column_read(source->store, shoal_line_fields[SHOAL_LINE_FILE], &files, &s->files, err);
    if (status) return status;
    s->file_bytes = files.width;
    if (!(s->line_count = files.rows)) return refuse_shape(err);
    if (shoal_store_has(source->store, shoal_ray_fields) && (status = measure_grid(s, err))) return status;
    s->fan_size = s->particles / s->line_count / s->delta_count;
    if (s->fan_size * s->line_count * s->delta_count != s->particles) return refuse_shape(err);
    s->lines.count = s->line_count;
    s->deltas.count = s->delta_count;
    if (settings->line) status = choose_line(s, settings->line, err);
    return !status && settings->delta ? choose_delta(s, settings->delta, err) : status;
}

void shoal_subject_close(shoal_plot_subject *subject)
{
    free(subject->delta_values);
    free(subject->files);
}

shoal_range shoal_subject_rows(const shoal_plot_subject *s)
{
    const uint64_t each = s->delta_count * s->fan_size;
    return (shoal_range){s->lines.first * each, s->lines.count * each};
}

uint64_t shoal_subject_fan(const shoal_plot_subject *s, uint64_t particle)
{
    if (particle >= s->particles) return SHOAL_NOT_GIVEN;
    if (particle < s->fan_size) return s->lines.first || s->deltas.first ? SHOAL_NOT_GIVEN : 0;
    const uint64_t fan = particle / s->fan_size, line = fan / s->delta_count - s->lines.first,
                   delta = fan % s->delta_count - s->deltas.first;
    return line < s->lines.count && delta < s->deltas.count ? line * s->deltas.count + delta
                                                            : SHOAL_NOT_GIVEN;
}

/* Colour tells the deltas apart if there are several, or else the lines. Too many lines share one. */
void shoal_subject_name_curves(const shoal_plot_subject *s, uint64_t deltas, shoal_layer *layers)
{
    enum { LONGEST_NAME = 18 };
    for (uint64_t i = 0; i < s->lines.count * deltas; i++) {
        if (deltas > 1) {
            layers[i].colour = (int)(i % deltas);
            if (i < deltas)
                layers[i].name = shoal_caption_format("δ = %g", s->delta_values[s->deltas.first + i]);
        } else if (s->lines.count > 1 && s->lines.count <= SHOAL_PALETTE_COLOURS) {
            layers[i].colour = (int)i;
            layers[i].name = shoal_caption_of_name(file_of(s, s->lines.first + i), LONGEST_NAME);
        }
    }
}

shoal_caption shoal_subject_describe(const shoal_plot_subject *s, const char *detail)
{
    enum { LONGEST_NAME = 32 };
    const shoal_record *record = s->source->record;
    const shoal_caption none = {""},
                        lines = s->lines.count == 1
                                    ? shoal_caption_of_name(file_of(s, s->lines.first), LONGEST_NAME)
                                    : shoal_caption_format("%" PRIu64 " lines", s->lines.count),
                        delta = s->delta_values && s->deltas.count == 1
                                    ? shoal_caption_format(", δ = %g", s->delta_values[s->deltas.first])
                                    : none,
                        reached = record->step < record->steps
                                      ? shoal_caption_format("%" PRIu64 " of ", record->step)
                                      : none;
    const shoal_caption whole =
        shoal_caption_format("%s%s, %s%" PRIu64 " turn%s; %s", lines.text, delta.text, reached.text,
                             record->steps, record->steps == 1 ? "" : "s", detail);
    return shoal_caption_of_name(whole.text, sizeof whole.text); /* it may have been cut within a character */
}

shoal_status shoal_subject_choose_monitor(const shoal_plot_subject *s, const shoal_field *keys,
                                          double *monitor, shoal_caption *name, shoal_error *err)
{
    enum { LONGEST_NAME = 32 };
    const char *wanted = s->settings->monitor;
    shoal_row_reader reader = {{keys[SHOAL_SAMPLE_MONITOR]}, .history = s->history};
    shoal_error offered = {""};
    shoal_column column;
    int64_t first_element = -1;
    char *names;
    shoal_status status = shoal_text_column_read(s->source->store, shoal_monitor_fields[SHOAL_MONITOR_NAME],
                                                 &column, &names, err);
    if (!status)
        status = shoal_store_read(s->source->store, &shoal_monitor_fields[SHOAL_MONITOR_ELEMENT],
                                  (shoal_range){0, 1}, &first_element, err);
    *name = (shoal_caption){""};
    *monitor = -1;
    /* Each turn goes through the table's monitors in order. */
    bool is_found = false;
    while (!status && !is_found && shoal_row_reader_next(&reader, err) && reader.at[0] >= fmax(*monitor, 0) &&
           reader.at[0] < (double)column.rows) {
        if (reader.at[0] == *monitor) continue;
        *monitor = reader.at[0];
        const char *text = names + (size_t)*monitor * column.width;
        const bool is_start = *monitor == 0 && first_element == 0;
        is_found = !wanted || strcmp(wanted, text) == 0 || (is_start && strcmp(wanted, "start") == 0);
        *name = shoal_caption_of_name(is_start ? "the start" : text, LONGEST_NAME);
        shoal_error_append(&offered, " %s", is_start ? "start" : text);
    }
    free(names);
    if (shoal_row_reader_close(&reader)) return reader.status;
    if (status || is_found || !wanted) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "it has no %s at '%.200s'; --monitor takes one of%s", keys->group,
                      wanted, offered.message);
}
