/* Pictures of what shoal image found. */
#include "commands/plot.h"
#include "io/image_tables.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    uint64_t factor, channels, width, height;
} preview_facts;

/* The first channel, or the first three of a colour image, from their least finite value to their greatest.
 */
static void fill_raster(const float *samples, uint64_t channels, shoal_raster *raster)
{
    const size_t count = raster->width * raster->height * raster->channels;
    shoal_span span = {0};
    for (size_t i = 0; i < count; i++)
        shoal_span_include(&span, samples[i / raster->channels * channels + i % raster->channels]);
    for (size_t i = 0; i < count; i++) {
        const double value = samples[i / raster->channels * channels + i % raster->channels];
        const double share = span.high > span.low ? (value - span.low) / (span.high - span.low) : 0.5;
        raster->samples[i] = (unsigned char)lround(255 * fmin(fmax(share, 0), 1));
    }
}

static shoal_status show_preview(shoal_store *store, shoal_panel *panel, preview_facts *facts,
                                 shoal_error *err)
{
    enum { LONGEST_SIDE = 1 << 12, MOST_CHANNELS = 1 << 10 };
    shoal_column column;
    shoal_status status = shoal_store_find(store, &shoal_preview_field, &column, err);
    if (status) return status;
    if (!shoal_store_get_count(store, "preview_factor", &facts->factor) ||
        !shoal_store_get_count(store, "preview_channels", &facts->channels) ||
        !shoal_store_get_count(store, "previewed_width", &facts->width) ||
        !shoal_store_get_count(store, "previewed_height", &facts->height) || facts->channels == 0 ||
        facts->channels > MOST_CHANNELS || column.rows > LONGEST_SIDE ||
        column.width > LONGEST_SIDE * facts->channels)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "its preview is damaged");
    panel->x = (shoal_axis){"x [pixel]", {-0.5, (double)facts->width - 0.5, true}, .is_count = true};
    panel->y = (shoal_axis){
        "y [pixel]", {-0.5, (double)facts->height - 0.5, true}, .is_count = true, .is_reversed = true};
    panel->is_to_scale = true;
    if (column.rows == 0) {
        panel->remark = "the run has not reached these pixels yet";
        return SHOAL_OK;
    }
    shoal_raster *raster = &panel->raster;
    *raster = (shoal_raster){column.width / facts->channels,
                             column.rows,
                             facts->channels == 3 || facts->channels == 4 ? 3 : 1,
                             NULL,
                             {-0.5, -0.5},
                             {(double)facts->factor, 0},
                             {0, (double)facts->factor}};
    shoal_field field = shoal_preview_field;
    field.width = column.width;
    float *samples = calloc(column.rows * column.width + 1, sizeof *samples);
    raster->samples = malloc(raster->width * raster->height * raster->channels + 1);
    status = samples && raster->samples
                 ? shoal_store_read(store, &field, (shoal_range){0, column.rows}, samples, err)
                 : SHOAL_NO_MEMORY(err, "the preview");
    if (!status) fill_raster(samples, facts->channels, raster);
    free(samples);
    return status;
}

static const char *note_progress(const shoal_plot_subject *subject)
{
    return subject->source->record->step < subject->source->record->steps ? ", unfinished" : "";
}

static shoal_status plot_image(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    preview_facts facts = {0};
    const shoal_status status =
        show_preview(subject->source->store, &figure->panels[figure->panel_count++], &facts, err);
    figure->subtitle = shoal_caption_format("%" PRIu64 " by %" PRIu64 " pixels%s", facts.width, facts.height,
                                            note_progress(subject));
    return status;
}

/* Dots would hide the picture, so each cell of a grid shows only its best. */
typedef struct {
    shoal_point *best;
    uint64_t side, columns, rows, total;
} corner_grid;

static shoal_status thin_corners(shoal_store *store, corner_grid *grid, shoal_table_chunk *chunk,
                                 shoal_error *err)
{
    shoal_status status;
    while (!(status = shoal_image_table_read(&shoal_image_tables[SHOAL_CORNER_TABLE], store, grid->total,
                                             chunk, err)) &&
           chunk->rows)
        for (uint64_t i = 0; i < chunk->rows; i++, grid->total++) {
            const uint64_t x = (uint64_t)chunk->columns[SHOAL_CORNER_X][i].integer,
                           y = (uint64_t)chunk->columns[SHOAL_CORNER_Y][i].integer;
            const double score = chunk->columns[SHOAL_CORNER_SCORE][i].real;
            shoal_point *best = &grid->best[shoal_min(y / grid->side, grid->rows - 1) * grid->columns +
                                            shoal_min(x / grid->side, grid->columns - 1)];
            if (score > best->value) *best = (shoal_point){(double)x, (double)y, score};
        }
    return status;
}

static shoal_status plot_corners(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    enum { CELLS_ACROSS = 100, RED = 1 };
    shoal_panel *panel = &figure->panels[figure->panel_count++];
    preview_facts facts = {0};
    shoal_status status = show_preview(subject->source->store, panel, &facts, err);
    if (status || (status = shoal_panel_create_layers(panel, 1, err))) return status;
    corner_grid grid = {.side = 1 + shoal_max(facts.width, facts.height) / CELLS_ACROSS};
    grid.columns = 1 + facts.width / grid.side;
    grid.rows = 1 + facts.height / grid.side;
    grid.best = calloc(grid.columns * grid.rows, sizeof *grid.best);
    shoal_table_chunk *chunk = malloc(sizeof *chunk);
    status = grid.best && chunk ? thin_corners(subject->source->store, &grid, chunk, err)
                                : SHOAL_NO_MEMORY(err, "the corners");
    *panel->layers = (shoal_layer){SHOAL_DOTS, RED};
    for (uint64_t i = 0; !status && i < grid.columns * grid.rows; i++)
        if (grid.best[i].value > 0) shoal_layer_add(panel->layers, grid.best[i].x, grid.best[i].y, 0);
    const size_t drawn = panel->layers->points.count;
    const shoal_caption thinning = shoal_caption_format(
        "; drawn are the best in each square of %" PRIu64 " pixels, %zu in all", grid.side, drawn);
    figure->subtitle =
        shoal_caption_format("%" PRIu64 " corners%s", grid.total, drawn < grid.total ? thinning.text : "");
    free(chunk);
    free(grid.best);
    return status;
}

/* Each channel is a line of steps in either panel. */
static shoal_status trace_bins(shoal_store *store, shoal_figure *figure, uint64_t channels,
                               shoal_table_chunk *chunk, shoal_error *err)
{
    shoal_status status;
    for (uint64_t first = 0; !(status = shoal_image_table_read(&shoal_image_tables[SHOAL_HISTOGRAM_TABLE],
                                                               store, first, chunk, err)) &&
                             chunk->rows;
         first += chunk->rows)
        for (uint64_t i = 0; i < chunk->rows; i++) {
            const uint64_t channel = (uint64_t)chunk->columns[SHOAL_BIN_CHANNEL][i].integer;
            const double low = chunk->columns[SHOAL_BIN_LOW][i].real,
                         high = chunk->columns[SHOAL_BIN_HIGH][i].real;
            const double count = (double)chunk->columns[SHOAL_BIN_COUNT][i].integer,
                         sum = (double)chunk->columns[SHOAL_BIN_CUMULATIVE][i].integer;
            if (channel >= channels) continue;
            shoal_layer_follow(&figure->panels[0].layers[channel], low, count);
            shoal_layer_follow(&figure->panels[0].layers[channel], high, count);
            shoal_layer_follow(&figure->panels[1].layers[channel], low, sum - count);
            shoal_layer_follow(&figure->panels[1].layers[channel], high, sum);
        }
    return status;
}

static shoal_status plot_histogram(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    enum { MOST_CHANNELS = 1 << 10 };
    static const int red_green_blue[] = {1, 2, 0};
    shoal_store *store = subject->source->store;
    const shoal_image_table *table = &shoal_image_tables[SHOAL_HISTOGRAM_TABLE];
    shoal_column column = {0};
    shoal_table_chunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk) return SHOAL_NO_MEMORY(err, "the histogram");
    shoal_status status = shoal_store_find(store, table->fields, &column, err);
    if (!status) status = shoal_image_table_read(table, store, column.rows - 1, chunk, err);
    const uint64_t channels =
                       shoal_min((uint64_t)chunk->columns[SHOAL_BIN_CHANNEL]->integer, MOST_CHANNELS - 1) + 1,
                   bins = column.rows / channels;
    const double span =
        (chunk->columns[SHOAL_BIN_HIGH]->real - chunk->columns[SHOAL_BIN_LOW]->real) * (double)bins;
    for (; !status && figure->panel_count < 2; figure->panel_count++) {
        shoal_panel *panel = &figure->panels[figure->panel_count];
        panel->x.label = "value";
        panel->y =
            (shoal_axis){figure->panel_count ? "samples up to here" : "samples in the bin", .is_count = true};
        status = shoal_panel_create_layers(panel, channels, err);
        for (uint64_t i = 0; !status && i < channels; i++) {
            panel->layers[i].colour = (channels == 3 || channels == 4) && i < 3 ? red_green_blue[i] : (int)i;
            panel->layers[i].width = fmax(span / SHOAL_CURVE_PLACES, 1e-300);
            if (channels > 1 && channels <= SHOAL_PALETTE_COLOURS && figure->panel_count == 0)
                panel->layers[i].name = shoal_caption_format("channel %" PRIu64, i);
        }
    }
    if (!status) status = trace_bins(store, figure, channels, chunk, err);
    figure->subtitle = shoal_caption_format("%" PRIu64 " bins%s", bins, note_progress(subject));
    free(chunk);
    return status;
}

const shoal_plot_kind shoal_image_plots[] = {
    {"corners", "FAST corners", plot_corners, 0, shoal_image_tables[SHOAL_CORNER_TABLE].fields},
    {"histogram", "Histogram", plot_histogram, 0, shoal_image_tables[SHOAL_HISTOGRAM_TABLE].fields},
    {"image", "Image", plot_image, 0, &shoal_preview_field},
    {0}};
