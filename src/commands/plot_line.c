/* Pictures along the line. */
#include "commands/plot.h"

#include "core/percentile.h"
#include "core/quantity.h"
#include "io/text_column.h"

#include <stdlib.h>

static shoal_status choose_stretch(const shoal_plot_subject *subject, shoal_span whole, shoal_axis *axis,
                                   shoal_error *err)
{
    const char *text = subject->settings->stretch;
    *axis = (shoal_axis){"s [m]", whole};
    if (!text) return SHOAL_OK;
    const char *rest = text;
    double from, to;
    if (shoal_take_real(&rest, &from) && *rest == ':' && shoal_parse_real(rest + 1, &to) &&
        shoal_is_drawable(to - from) && to - from > 1e-6 * fmax(1, fabs(to))) {
        axis->span = (shoal_span){from, to, true};
        return SHOAL_OK;
    }
    return SHOAL_FAIL(err, SHOAL_EINPUT, "--range takes FROM:TO in metres, such as 100:250; not '%s'", text);
}

static shoal_status read_figure(shoal_store *store, const char *name, double *value, shoal_error *err)
{
    return shoal_store_read(store, &(shoal_field){"ring", name}, (shoal_range){0, 1}, value, err);
}

/* Adds the part of the step between two rows that lies in the stretch. */
static void follow_within(shoal_layer *curve, shoal_span stretch, shoal_point from, shoal_point to)
{
    const double slope = (to.y - from.y) / (to.x - from.x);
    if (from.x < stretch.low && to.x > stretch.low)
        shoal_layer_follow(curve, stretch.low, from.y + slope * (stretch.low - from.x));
    if (to.x >= stretch.low && to.x <= stretch.high) shoal_layer_follow(curve, to.x, to.y);
    if (from.x < stretch.high && to.x > stretch.high)
        shoal_layer_follow(curve, stretch.high, from.y + slope * (stretch.high - from.x));
}

shoal_status shoal_plot_optics(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    enum { CURVES = 6, S = CURVES };
    static const char *const labels[] = {"β [m]", "dispersion [m]", "closed orbit [mm]"},
                             *const columns[] = {"betx", "bety", "dx", "dy", "x", "y", "s"},
                             *const figures[] = {"length", "qx", "qy", "dqx", "dqy"};
    static const double scales[] = {1, 1, 1e3};
    shoal_row_reader reader = {.store = subject->source->store};
    shoal_point before[CURVES];
    shoal_column column;
    shoal_axis axis;
    double ring[SHOAL_LEN(figures)] = {0};
    for (size_t i = 0; i <= S; i++) reader.fields[i] = (shoal_field){"optics", columns[i]};
    shoal_status status = shoal_store_find(reader.store, reader.fields, &column, err);
    for (size_t i = 0; !status && i < SHOAL_LEN(figures); i++)
        status = read_figure(reader.store, figures[i], &ring[i], err);
    if (status || (status = choose_stretch(subject, (shoal_span){0, ring[0], true}, &axis, err)))
        return status;

    for (size_t i = 0; i < CURVES; i++) {
        shoal_panel *panel = &figure->panels[i / 2];
        if (i % 2 == 0) *panel = (shoal_panel){axis, {labels[figure->panel_count++]}};
        if (i % 2 == 0 && (status = shoal_panel_create_layers(panel, 2, err))) return status;
        panel->layers[i % 2] =
            (shoal_layer){SHOAL_CURVE, (int)(i % 2), shoal_caption_format(i % 2 ? "y" : "x"),
                          (axis.span.high - axis.span.low) / SHOAL_CURVE_PLACES};
        before[i] = (shoal_point){NAN, NAN};
    }
    for (reader.rows.count = column.rows; shoal_row_reader_next(&reader, err);) {
        for (size_t i = 0; i < CURVES; i++) {
            /* Rounding noise about zero would otherwise fill a panel. */
            const shoal_point point = {reader.at[S],
                                       fabs(reader.at[i]) < 1e-11 ? 0 : scales[i / 2] * reader.at[i]};
            follow_within(&figure->panels[i / 2].layers[i % 2], axis.span, before[i], point);
            before[i] = point;
        }
    }
    figure->subtitle = shoal_caption_format("length %.6g m; tunes %.4f, %.4f; chromaticities %.2f, %.2f",
                                            ring[0], ring[1], ring[2], ring[3], ring[4]);
    return shoal_row_reader_close(&reader);
}

typedef struct {
    double s, element, count;
    uint64_t row;
} loss_site;

static int compare_places(const void *a, const void *b)
{
    const loss_site *one = a, *other = b;
    return one->s != other->s ? shoal_compare_reals(&one->s, &other->s)
                              : shoal_compare_reals(&one->element, &other->element);
}

static int compare_counts(const void *a, const void *b)
{
    const int order = shoal_compare_reals(&((const loss_site *)b)->count, &((const loss_site *)a)->count);
    return order ? order : compare_places(a, b);
}

/* In order of s, with the lines' counts at one element added up. */
static shoal_status gather_losses(const shoal_plot_subject *subject, shoal_span stretch, shoal_vector *sites,
                                  shoal_error *err)
{
    enum { S, ELEMENT, COUNT, LINE };
    const shoal_field *fields = shoal_loss_fields;
    shoal_row_reader reader = {
        {fields[SHOAL_LOSS_S], fields[SHOAL_LOSS_ELEMENT], fields[SHOAL_LOSS_COUNT], fields[SHOAL_LOSS_LINE]},
        subject->source->store};
    shoal_column column;
    const shoal_status status = shoal_store_find(reader.store, fields, &column, err);
    if (status) return status;
    for (reader.rows.count = column.rows; shoal_row_reader_next(&reader, err);) {
        const loss_site site = {reader.at[S], reader.at[ELEMENT], reader.at[COUNT], reader.row};
        const double line = reader.at[LINE] - (double)subject->lines.first;
        if (line >= 0 && line < (double)subject->lines.count && site.s >= stretch.low &&
            site.s <= stretch.high)
            SHOAL_VECTOR_PUSH(sites, &site);
    }
    loss_site *all = sites->items;
    size_t last = 0;
    if (sites->count) qsort(all, sites->count, sizeof *all, compare_places);
    for (size_t i = 1; i < sites->count; i++) {
        if (compare_places(&all[last], &all[i]) == 0)
            all[last].count += all[i].count;
        else
            all[++last] = all[i];
    }
    sites->count = shoal_min(sites->count, last + 1);
    if (shoal_row_reader_close(&reader)) return reader.status;
    return sites->out_of_memory ? SHOAL_NO_MEMORY(err, "the losses") : SHOAL_OK;
}

static shoal_status name_worst(shoal_store *store, loss_site *sites, size_t count, shoal_panel *panel,
                               shoal_error *err)
{
    enum { LONGEST_NAME = 32 };
    const double least_gap = (panel->x.span.high - panel->x.span.low) / 25;
    shoal_column column;
    char *names;
    const shoal_status status =
        shoal_text_column_read(store, shoal_loss_fields[SHOAL_LOSS_NAME], &column, &names, err);
    qsort(sites, count, sizeof *sites, compare_counts);
    for (size_t i = 0; !status && i < count && panel->note_count < SHOAL_MOST_NOTES; i++) {
        bool stands_out = true;
        for (size_t k = 0; k < panel->note_count; k++)
            stands_out &= fabs(sites[i].s - panel->notes[k].x) > least_gap;
        if (!stands_out) continue;
        const char *name = names + shoal_min(sites[i].row, column.rows) * column.width;
        panel->notes[panel->note_count++] =
            (shoal_note){sites[i].s, sites[i].count, shoal_caption_of_name(name, LONGEST_NAME)};
    }
    panel->y.span.high = fmax(10, 2.5 * sites[0].count);
    free(names);
    return status;
}

shoal_status shoal_plot_losses(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    shoal_panel *panel = &figure->panels[figure->panel_count++];
    shoal_row_reader lengths = {
        {shoal_line_fields[SHOAL_LINE_LENGTH]}, subject->source->store, subject->lines};
    shoal_span whole = {0, 0, true};
    shoal_vector sites = {0};
    double lost = 0;
    while (shoal_row_reader_next(&lengths, err)) shoal_span_include(&whole, lengths.at[0]);
    shoal_status status = shoal_row_reader_close(&lengths);
    if (!status) status = choose_stretch(subject, shoal_span_padded(whole), &panel->x, err);
    if (!status) status = shoal_panel_create_layers(panel, 1, err);
    if (!status) status = gather_losses(subject, panel->x.span, &sites, err);
    if (status) goto done;

    panel->y = (shoal_axis){"particles lost at an element", {0.5, 10, true}, true};
    *panel->layers =
        (shoal_layer){SHOAL_BARS, .width = (panel->x.span.high - panel->x.span.low) / SHOAL_CURVE_PLACES};
    for (size_t i = 0; i < sites.count; i++) {
        const loss_site *site = (const loss_site *)sites.items + i;
        shoal_layer_follow(panel->layers, site->s, site->count);
        lost += site->count;
    }
    if (sites.count)
        status = name_worst(subject->source->store, sites.items, sites.count, panel, err);
    else
        panel->remark = subject->settings->stretch ? "no particle was lost here" : "no particle was lost";
    figure->subtitle = shoal_subject_describe(
        subject,
        shoal_caption_format("%.0f of %.0f particles lost%s", lost, (double)shoal_subject_rows(subject).count,
                             subject->settings->stretch ? " in this stretch" : "")
            .text);
done:
    shoal_vector_free(&sites);
    return status;
}
