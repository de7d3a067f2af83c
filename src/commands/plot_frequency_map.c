#include "commands/plot.h"

#include <stdlib.h>
#include <string.h>

enum { QX, QY, DIFFUSION, ANGLE, RADIUS };

static const shoal_axis diffusion_scale = {"diffusion: log₁₀ of the tune change"};

/* The lines m Qx + n Qy = p. PLplot clips them to the panel. */
static void add_resonances(shoal_span x, shoal_span y, shoal_layer *guides)
{
    enum { HIGHEST_ORDER = 5, MOST_LINES = 20 };
    *guides = (shoal_layer){SHOAL_GUIDES, SHOAL_GREY};
    for (int n = 0; n <= HIGHEST_ORDER; n++) {
        for (int m = n ? n - HIGHEST_ORDER : 1; m <= HIGHEST_ORDER - n; m++) {
            const double first = ceil(fmin(m * x.low, m * x.high) + n * y.low),
                         last = fmax(m * x.low, m * x.high) + n * y.high;
            for (int i = 0; i < MOST_LINES && first + i <= last; i++) {
                const double p = first + i;
                shoal_layer_add(guides, n ? x.low : p / m, n ? (p - m * x.low) / n : y.low, 0);
                shoal_layer_add(guides, n ? x.high : p / m, n ? (p - m * x.high) / n : y.high, 0);
            }
        }
    }
}

/* Until a window is over, its column holds only part of a sum. */
static uint64_t count_windows(const shoal_record *record)
{
    static const char key[] = "\nwindow=";
    const char *setting = strstr(record->settings, key);
    const uint64_t window = setting ? strtoull(setting + strlen(key), NULL, 10) : 0;
    return window ? record->step / window : 0;
}

static bool has_tunes(const shoal_row_reader *reader, uint64_t windows)
{
    return windows > 0 && !isnan(reader->at[QX] + reader->at[QY]) && (windows == 1 || !isnan(reader->at[DIFFUSION]));
}

static shoal_status draw_tunes(const shoal_plot_subject *subject, const shoal_row_reader *start, uint64_t windows,
                               shoal_panel *panel, double *count, shoal_error *err)
{
    enum { CELLS = 400 };
    shoal_span x = {0}, y = {0};
    shoal_row_reader reader = *start;
    while (shoal_row_reader_next(&reader, err)) {
        if (shoal_subject_fan(subject, reader.row) != 0 || !has_tunes(&reader, windows)) continue;
        shoal_span_include(&x, reader.at[QX]);
        shoal_span_include(&y, reader.at[QY]);
        ++*count;
    }
    shoal_bins bins = {shoal_span_padded(x), shoal_span_padded(y), CELLS, CELLS};
    *panel = (shoal_panel){{"horizontal tune Qx", bins.x}, {"vertical tune Qy", bins.y}, diffusion_scale,
                           .is_square = true};
    shoal_status status = shoal_row_reader_close(&reader);
    if (!status) status = shoal_panel_create_layers(panel, 2, err);
    if (status || *count == 0 || (status = shoal_bins_allocate(&bins, err))) return status;

    for (reader = *start; shoal_row_reader_next(&reader, err);)
        if (shoal_subject_fan(subject, reader.row) == 0 && has_tunes(&reader, windows))
            shoal_bins_add(&bins, reader.at[QX], reader.at[QY], reader.at[DIFFUSION]);
    add_resonances(bins.x, bins.y, &panel->layers[0]);
    panel->layers[1] = (shoal_layer){SHOAL_DOTS, windows > 1 ? SHOAL_BY_VALUE : 0};
    shoal_bins_fill_layer(&bins, SHOAL_MEAN_VALUE, &panel->layers[1]);
    free(bins.cells);
    return shoal_row_reader_close(&reader);
}

static shoal_status draw_amplitudes(const shoal_plot_subject *subject, shoal_row_reader reader,
                                    shoal_panel *panel, shoal_error *err)
{
    shoal_bins bins = {0};
    reader.fields[ANGLE] = shoal_grid_fields[SHOAL_GRID_ANGLE];
    reader.fields[RADIUS] = shoal_grid_fields[SHOAL_GRID_RADIUS];
    shoal_status status = shoal_panel_create_layers(panel, 1, err);
    if (status || (status = shoal_plot_lay_out_grid(subject, &bins, panel, err))) return status;
    while (shoal_row_reader_next(&reader, err))
        if (shoal_subject_fan(subject, reader.row) == 0 && !isnan(reader.at[DIFFUSION]))
            shoal_bins_add(&bins, reader.at[ANGLE], reader.at[RADIUS], reader.at[DIFFUSION]);
    panel->scale = diffusion_scale;
    panel->layers[0] = (shoal_layer){SHOAL_SECTORS, SHOAL_BY_VALUE};
    shoal_bins_fill_layer(&bins, SHOAL_MEAN_VALUE, &panel->layers[0]);
    free(bins.cells);
    return shoal_row_reader_close(&reader);
}

static void share_scale(shoal_figure *figure)
{
    shoal_span all = {0};
    for (size_t i = 0; i < figure->panel_count; i++) {
        const shoal_vector *points = &figure->panels[i].layers[figure->panels[i].layer_count - 1].points;
        for (size_t k = 0; k < points->count; k++)
            shoal_span_include(&all, ((const shoal_point *)points->items)[k].value);
    }
    for (size_t i = 0; i < figure->panel_count; i++)
        figure->panels[i].scale.span = (shoal_span){floor(all.low), floor(all.high) + 1, true};
}

shoal_status shoal_plot_frequency_map(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    subject->lines.count = subject->deltas.count = 1;
    const uint64_t windows = count_windows(subject->source->record);
    const shoal_row_reader start = {
        {shoal_tune_fields[SHOAL_QX], shoal_tune_fields[SHOAL_QY], shoal_tune_fields[SHOAL_DIFFUSION]},
        subject->source->store, shoal_subject_rows(subject)};
    double count = 0;
    shoal_status status = draw_tunes(subject, &start, windows, &figure->panels[figure->panel_count++], &count, err);
    if (!status && subject->radii && windows > 1)
        status = draw_amplitudes(subject, start, &figure->panels[figure->panel_count++], err);
    if (status) return status;
    share_scale(figure);
    if (count == 0)
        figure->panels[0].remark = windows ? "no particle has both tunes" : "the first window is not over yet";
    figure->columns = figure->panel_count;
    figure->subtitle = shoal_subject_describe(
        subject, shoal_caption_format("tunes of %.0f of %.0f particles%s; resonances to order 5", count,
                                      (double)subject->fan_size, windows > 1 ? "" : ", no diffusion yet").text);
    return SHOAL_OK;
}
