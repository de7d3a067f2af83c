#include "commands/plot.h"

#include <stdlib.h>
#include <string.h>

enum { QX, QY, DIFFUSION, ANGLE, RADIUS };

static const char diffusion_label[] = "diffusion: log₁₀ of the tune change";

/* The lines m Qx + n Qy = p. */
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
    double window = 0;
    shoal_settings_number(record->settings, "window", &window);
    return window >= 1 ? (uint64_t)((double)record->step / window) : 0;
}

typedef struct {
    const shoal_plot_subject *subject;
    shoal_row_reader start;
    uint64_t windows;
    shoal_span spans[DIFFUSION + 1];
    double count, strays;
} footprint;

static bool next_tunes(const footprint *f, shoal_row_reader *reader, shoal_error *err)
{
    while (f->windows > 0 && shoal_row_reader_next(reader, err))
        if (shoal_subject_fan(f->subject, reader->row) == 0 && !isnan(reader->at[QX] + reader->at[QY]) &&
            (f->windows == 1 || !isnan(reader->at[DIFFUSION])))
            return true;
    return false;
}

/* A few chaotic particles must not squeeze the rest into a corner, or into one colour. */
static shoal_status choose_spans(footprint *f, shoal_error *err)
{
    enum { CELLS = 1 << 16 };
    const double stray_share = 0.005, reach = 0.25;
    shoal_bins counts[DIFFUSION + 1] = {0};
    shoal_row_reader reader = f->start;
    for (; next_tunes(f, &reader, err); f->count++)
        for (size_t i = 0; i <= DIFFUSION; i++) shoal_span_include(&f->spans[i], reader.at[i]);
    shoal_status status = shoal_row_reader_close(&reader);
    for (size_t i = 0; !status && i <= DIFFUSION; i++) {
        counts[i] = (shoal_bins){shoal_span_padded(f->spans[i]), {0, 1}, CELLS, 1};
        status = shoal_bins_allocate(&counts[i], err);
    }
    for (reader = f->start; !status && next_tunes(f, &reader, err);)
        for (size_t i = 0; i <= DIFFUSION; i++) shoal_bins_add(&counts[i], reader.at[i], 0, 0);
    if (!status) status = shoal_row_reader_close(&reader);
    for (size_t i = 0; !status && i <= DIFFUSION; i++) {
        const shoal_span all = f->spans[i], bulk = shoal_bins_bulk(&counts[i], stray_share);
        const double margin = reach * (bulk.high - bulk.low);
        f->spans[i] = i == DIFFUSION
                          ? (shoal_span){round(bulk.low), fmax(round(bulk.low) + 1, round(bulk.high)), true}
                          : shoal_span_padded((shoal_span){fmax(all.low, bulk.low - margin),
                                                           fmin(all.high, bulk.high + margin)});
    }
    for (size_t i = 0; i <= DIFFUSION; i++) free(counts[i].cells);
    return status;
}

static shoal_status draw_tunes(footprint *f, shoal_panel *panel, shoal_error *err)
{
    enum { CELLS = 400 };
    shoal_bins bins = {f->spans[QX], f->spans[QY], CELLS, CELLS};
    shoal_row_reader reader = f->start;
    *panel = (shoal_panel){{"horizontal tune Qx", bins.x},
                           {"vertical tune Qy", bins.y},
                           {diffusion_label, f->spans[DIFFUSION]},
                           .is_square = true};
    if (f->count == 0) {
        panel->x.span = panel->y.span = (shoal_span){0, 1, true};
        panel->remark = f->windows ? "no particle has both tunes" : "the first window is not over yet";
        return SHOAL_OK;
    }
    shoal_status status = shoal_panel_create_layers(panel, 2, err);
    if (status || (status = shoal_bins_allocate(&bins, err))) return status;
    while (next_tunes(f, &reader, err))
        f->strays += !shoal_bins_add(&bins, reader.at[QX], reader.at[QY], reader.at[DIFFUSION]);
    add_resonances(bins.x, bins.y, &panel->layers[0]);
    panel->layers[1] = (shoal_layer){SHOAL_DOTS, f->windows > 1 ? SHOAL_BY_VALUE : 0};
    shoal_bins_fill_layer(&bins, SHOAL_MEAN_VALUE, &panel->layers[1]);
    free(bins.cells);
    return shoal_row_reader_close(&reader);
}

static shoal_status draw_amplitudes(const footprint *f, shoal_panel *panel, shoal_error *err)
{
    shoal_bins bins = {0};
    shoal_row_reader reader = f->start;
    reader.fields[ANGLE] = shoal_grid_fields[SHOAL_GRID_ANGLE];
    reader.fields[RADIUS] = shoal_grid_fields[SHOAL_GRID_RADIUS];
    shoal_status status = shoal_panel_create_layers(panel, 1, err);
    if (status || (status = shoal_plot_lay_out_grid(f->subject, &bins, panel, err))) return status;
    while (next_tunes(f, &reader, err))
        shoal_bins_add(&bins, reader.at[ANGLE], reader.at[RADIUS], reader.at[DIFFUSION]);
    panel->scale = (shoal_axis){diffusion_label, f->spans[DIFFUSION]};
    panel->layers[0] = (shoal_layer){SHOAL_SECTORS, SHOAL_BY_VALUE};
    shoal_bins_fill_layer(&bins, SHOAL_MEAN_VALUE, &panel->layers[0]);
    free(bins.cells);
    return shoal_row_reader_close(&reader);
}

shoal_status shoal_plot_frequency_map(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    subject->lines.count = subject->deltas.count = 1;
    footprint f = {
        subject,
        {{shoal_tune_fields[SHOAL_QX], shoal_tune_fields[SHOAL_QY], shoal_tune_fields[SHOAL_DIFFUSION]},
         subject->source->store,
         shoal_subject_rows(subject)},
        count_windows(subject->source->record)};
    shoal_status status = choose_spans(&f, err);
    if (!status) status = draw_tunes(&f, &figure->panels[figure->panel_count++], err);
    if (!status && subject->radii && f.windows > 1)
        status = draw_amplitudes(&f, &figure->panels[figure->panel_count++], err);
    const shoal_caption strays = shoal_caption_format(", %.0f of them beyond the axes", f.strays);
    figure->columns = figure->panel_count;
    figure->subtitle = shoal_subject_describe(
        subject, shoal_caption_format("%stunes of %.0f of %.0f particles%s", f.windows == 1 ? "first " : "",
                                      f.count, (double)subject->fan_size, f.strays > 0 ? strays.text : "")
                     .text);
    return status;
}
