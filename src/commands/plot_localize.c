/* Pictures of a localization. */
#include "commands/plot.h"

#include "io/localize_tables.h"
#include "io/ros_map.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BLUE, RED, GREEN };

/* Of the leading columns of a table, which has no rows if the run lacks it. */
static shoal_row_reader read_table(const shoal_plot_subject *subject, const shoal_field *fields, size_t count)
{
    shoal_row_reader reader = {.store = subject->source->store};
    shoal_column column;
    shoal_error absent;
    for (size_t i = 0; i < count; i++) reader.fields[i] = fields[i];
    if (!shoal_store_find(reader.store, fields, &column, &absent)) reader.rows.count = column.rows;
    return reader;
}

static shoal_caption describe(const shoal_plot_subject *subject, const char *detail)
{
    const shoal_record *record = subject->source->record;
    return record->step < record->steps
               ? shoal_caption_format("%" PRIu64 " of %" PRIu64 " steps; %s", record->step, record->steps,
                                      detail)
               : shoal_caption_format("%" PRIu64 " steps; %s", record->steps, detail);
}

/* The panel's spans take in the cells that are known. */
static shoal_status lay_map(shoal_store *store, shoal_panel *panel, shoal_error *err)
{
    static const unsigned char shades[] = {
        [SHOAL_FREE_CELL] = 255, [SHOAL_OCCUPIED_CELL] = 40, [SHOAL_UNKNOWN_CELL] = 222};
    shoal_field cells = shoal_map_cells_field;
    shoal_column found;
    double frame[4];
    shoal_status status = shoal_store_find(store, &cells, &found, err);
    if (status || (status = shoal_store_read(store, &shoal_map_frame_field, (shoal_range){0, 4}, frame, err)))
        return status;
    const shoal_point along = {frame[3] * cos(frame[2]), frame[3] * sin(frame[2])};
    shoal_raster *raster = &panel->raster;
    cells.width = found.width;
    *raster = (shoal_raster){
        found.width, found.rows,         1, calloc(found.rows + 1, found.width), {frame[0], frame[1]},
        along,       {-along.y, along.x}};
    if (!raster->samples) return SHOAL_NO_MEMORY(err, "the map");
    status = shoal_store_read(store, &cells, (shoal_range){0, found.rows}, raster->samples, err);
    for (size_t i = 0; !status && i < raster->width * raster->height; i++) {
        const size_t cell = shoal_min(raster->samples[i], SHOAL_UNKNOWN_CELL);
        raster->samples[i] = shades[cell];
        if (cell == SHOAL_UNKNOWN_CELL) continue;
        const shoal_point place = shoal_raster_place(raster, i % raster->width, i / raster->width);
        shoal_span_include(&panel->x.span, place.x);
        shoal_span_include(&panel->y.span, place.y);
    }
    return status;
}

/* Takes x and y from that column on. A curve leaves out steps too short to see. */
static shoal_status trace(shoal_row_reader reader, size_t column, shoal_panel *panel, shoal_layer *layer,
                          shoal_error *err)
{
    shoal_point last = {INFINITY};
    while (shoal_row_reader_next(&reader, err)) {
        const shoal_point at = {reader.at[column], reader.at[column + 1]};
        shoal_span_include(&panel->x.span, at.x);
        shoal_span_include(&panel->y.span, at.y);
        const double extent =
            fmax(panel->x.span.high - panel->x.span.low, panel->y.span.high - panel->y.span.low);
        if (layer->style == SHOAL_CURVE && hypot(at.x - last.x, at.y - last.y) <= extent / SHOAL_CURVE_PLACES)
            continue;
        shoal_layer_add(layer, at.x, at.y, 0);
        last = at;
    }
    if (layer->points.count == 0) layer->name = (shoal_caption){""};
    return shoal_row_reader_close(&reader);
}

static void widen(shoal_span *span, double least)
{
    const double lack = fmax(0, least - (span->high - span->low));
    *span = shoal_span_padded((shoal_span){span->low - lack / 2, span->high + lack / 2});
}

static shoal_status plot_path(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    enum { TRUTH, PATH, CLOUD, BEACONS, LAYERS };
    shoal_store *store = subject->source->store;
    shoal_panel *panel = &figure->panels[figure->panel_count++];
    *panel = (shoal_panel){{"x [m]"}, {"y [m]"}, .is_to_scale = true};
    shoal_status status = shoal_panel_create_layers(panel, LAYERS, err);
    if (status) return status;
    shoal_layer *layers = panel->layers;
    layers[TRUTH] = (shoal_layer){SHOAL_CURVE, GREEN, {"truth"}};
    layers[PATH] = (shoal_layer){SHOAL_CURVE, BLUE, {"estimate"}};
    layers[CLOUD] = (shoal_layer){SHOAL_DOTS, RED, {"particles"}};
    layers[BEACONS] = (shoal_layer){SHOAL_DOTS, SHOAL_BLACK, {"beacons"}};
    if (shoal_store_has(store, &shoal_map_cells_field)) status = lay_map(store, panel, err);
    if (!status) status = trace(read_table(subject, shoal_beacon_fields, 2), 0, panel, &layers[BEACONS], err);
    if (!status) status = trace(read_table(subject, shoal_cloud_fields, 2), 0, panel, &layers[CLOUD], err);
    if (!status) status = trace(read_table(subject, shoal_truth_fields, 3), 1, panel, &layers[TRUTH], err);
    if (!status) status = trace(shoal_path_reader(subject->history), SHOAL_PATH_X, panel, &layers[PATH], err);
    const double extent =
        fmax(1, fmax(panel->x.span.high - panel->x.span.low, panel->y.span.high - panel->y.span.low));
    widen(&panel->x.span, extent / 3);
    widen(&panel->y.span, extent / 3);
    figure->subtitle = describe(
        subject,
        shoal_caption_format("%zu particles drawn by weight at the last", layers[CLOUD].points.count).text);
    return status;
}

static shoal_status plot_health(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    enum { TIME, VAR_X, VAR_Y, VAR_THETA, EFFECTIVE, PARTICLES, CLUSTER, TEMPERING };
    const shoal_field *f = shoal_path_fields;
    const shoal_row_reader start = {{f[SHOAL_PATH_TIME], f[SHOAL_PATH_VAR_X], f[SHOAL_PATH_VAR_Y],
                                     f[SHOAL_PATH_VAR_THETA], f[SHOAL_PATH_EFFECTIVE_SIZE],
                                     f[SHOAL_PATH_PARTICLES], f[SHOAL_PATH_CLUSTER_WEIGHT],
                                     f[SHOAL_PATH_TEMPERING]},
                                    .history = subject->history};
    shoal_span times = {0};
    shoal_row_reader reader = start;
    while (shoal_row_reader_next(&reader, err)) shoal_span_include(&times, reader.at[TIME]);
    shoal_status status = shoal_row_reader_close(&reader);
    const shoal_axis time = {"time from the start [s]", {0, times.high - times.low, true}};
    *figure = (shoal_figure){.subtitle = describe(subject, "the spread is that of the heaviest cluster"),
                             .columns = 2,
                             .panel_count = 4,
                             .panels = {{time, {"σ of the position [m]", .is_log = true}},
                                        {time, {"σ of the heading [°]", .is_log = true}},
                                        {time, {"particles", .is_log = true}},
                                        {time, {"share", {0, 1.05, true}}}}};
    static const char *const names[][2] = {
        {"", ""}, {"", ""}, {"effective", "all"}, {"tempering", "cluster"}};
    for (size_t i = 0; !status && i < 2 * figure->panel_count; i++) {
        shoal_panel *panel = &figure->panels[i / 2];
        if (i % 2 == 0 && (status = shoal_panel_create_layers(panel, 2, err))) break;
        panel->layers[i % 2] =
            (shoal_layer){SHOAL_CURVE, i % 2 ? RED : BLUE, shoal_caption_format("%s", names[i / 2][i % 2]),
                          2 * time.span.high / SHOAL_CURVE_PLACES};
    }
    if (status) return status;
    for (reader = start; shoal_row_reader_next(&reader, err);) {
        const double *at = reader.at, least = 1e-3;
        const double values[] = {fmax(least, sqrt(at[VAR_X] + at[VAR_Y])),
                                 NAN,
                                 fmax(least, sqrt(at[VAR_THETA]) * 180 / M_PI),
                                 NAN,
                                 at[EFFECTIVE],
                                 at[PARTICLES],
                                 at[TEMPERING],
                                 at[CLUSTER]};
        for (size_t i = 0; i < SHOAL_LEN(values); i++)
            shoal_layer_follow(&figure->panels[i / 2].layers[i % 2], at[TIME] - times.low, values[i]);
    }
    return shoal_row_reader_close(&reader);
}

const shoal_plot_kind shoal_localize_plots[] = {
    {"path", "Path", plot_path, 0, shoal_cloud_fields},
    {"health", "Health of the filter", plot_health, 0, shoal_cloud_fields},
    {0}};
