#include "commands/plot.h"

#include <stdlib.h>

enum { FILTER = SHOAL_COORDINATES, MOST_DOTS = 5000 };

static const char *const labels[SHOAL_COORDINATES] = {"x [mm]",    "px [mrad]", "y [mm]",
                                                      "py [mrad]", "ζ [mm]",    "δ [10⁻³]"};
static const double to_unit = 1e3;
static const size_t planes[SHOAL_MOST_PANELS][2] = {
    {SHOAL_X, SHOAL_PX}, {SHOAL_Y, SHOAL_PY}, {SHOAL_ZETA, SHOAL_DELTA}, {SHOAL_X, SHOAL_Y}};

/* The rows whose last column lies within the filter. */
typedef struct {
    const shoal_plot_subject *subject;
    shoal_row_reader start;
    bool lacks[SHOAL_COORDINATES];
    shoal_span filter, spans[SHOAL_COORDINATES];
    int64_t first_recorded;
    shoal_caption monitor;
    double count;
} cloud;

static bool next_point(const cloud *c, shoal_row_reader *reader, shoal_error *err)
{
    while (shoal_row_reader_next(reader, err)) {
        const uint64_t particle = reader->store ? reader->row : (uint64_t)c->first_recorded + reader->across;
        if (reader->at[FILTER] >= c->filter.low && reader->at[FILTER] <= c->filter.high &&
            shoal_subject_fan(c->subject, particle) != SHOAL_NOT_GIVEN)
            return true;
    }
    return false;
}

static shoal_status measure(cloud *c, shoal_error *err)
{
    shoal_row_reader reader = c->start;
    while (next_point(c, &reader, err)) {
        bool is_whole = true;
        for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
            shoal_span_include(&c->spans[i], to_unit * reader.at[i]);
            is_whole &= !isnan(reader.at[i]);
        }
        c->count += is_whole || reader.store; /* a monitor has NaN for a particle that is gone */
    }
    return shoal_row_reader_close(&reader);
}

static shoal_status survey_particles(cloud *c, shoal_caption *detail, shoal_error *err)
{
    c->start = (shoal_row_reader){.store = c->subject->source->store, .rows = shoal_subject_rows(c->subject)};
    for (size_t i = 0; i <= SHOAL_STATE; i++) c->start.fields[i] = shoal_particle_fields[i];
    c->filter = (shoal_span){1, INFINITY};
    const shoal_status status = measure(c, err);
    *detail = c->count > 0 ? shoal_caption_format("%.0f alive at the end", c->count)
                           : shoal_caption_format("no particle survived: each is shown where it was lost");
    if (status || c->count > 0) return status;
    c->filter.low = -INFINITY;
    return measure(c, err);
}

static shoal_status survey_trajectories(cloud *c, shoal_caption *detail, shoal_error *err)
{
    shoal_store *store = c->subject->source->store;
    shoal_segments files = c->subject->history;
    shoal_column chosen;
    if (!shoal_store_has(store, &shoal_chosen_particles_field))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "it has no trajectories; shoal track records them with --monitor");
    shoal_status status = shoal_store_find(store, &shoal_chosen_particles_field, &chosen, err);
    if (!status)
        status = shoal_store_read(store, &shoal_chosen_particles_field, (shoal_range){0, 1},
                                  &c->first_recorded, err);
    if (!status)
        status =
            shoal_subject_choose_monitor(c->subject, shoal_trajectory_keys, &c->filter.low, &c->monitor, err);
    if (status || (status = shoal_segments_next(&files, err))) return status;
    c->filter.high = c->filter.low;
    c->start = (shoal_row_reader){.fields[FILTER] = shoal_trajectory_keys[SHOAL_SAMPLE_MONITOR],
                                  .history = c->subject->history};
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        const shoal_field field = shoal_trajectory_field(i, chosen.rows);
        c->lacks[i] = !files.store || !shoal_store_has(files.store, &field);
        c->start.fields[i] = c->lacks[i] ? c->start.fields[FILTER] : field;
    }
    shoal_store_close(&files.store);
    status = measure(c, err);
    *detail = shoal_caption_format("%.0f passages recorded at %s", c->count, c->monitor.text);
    return status;
}

shoal_status shoal_plot_phase_space(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    cloud c = {subject};
    shoal_caption detail;
    shoal_bins bins[SHOAL_MOST_PANELS] = {0};
    const size_t *shown[SHOAL_MOST_PANELS];
    size_t count = 0;
    shoal_status status =
        (subject->settings->monitor ? survey_trajectories : survey_particles)(&c, &detail, err);
    if (status) return status;
    const bool as_dots = c.count <= MOST_DOTS;
    const size_t cells = as_dots                      ? 600
                         : subject->settings->monitor ? 300
                                                      : (size_t)fmin(200, 30 + sqrt(c.count) / 4);
    for (size_t i = 0; !status && i < SHOAL_MOST_PANELS; i++) {
        const size_t x = planes[i][0], y = planes[i][1];
        if (c.lacks[x] || c.lacks[y]) continue;
        shoal_panel *panel = &figure->panels[count];
        *panel = (shoal_panel){{labels[x], shoal_span_padded(c.spans[x])},
                               {labels[y], shoal_span_padded(c.spans[y])},
                               {"count in a cell", .is_log = true}};
        bins[count] = (shoal_bins){panel->x.span, panel->y.span, cells, cells * 4 / 5};
        if (!(status = shoal_bins_allocate(&bins[count], err)))
            status = shoal_panel_create_layers(panel, 1, err);
        shown[count++] = planes[i];
    }
    if (!count)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "its monitors recorded none of the pairs x,px; y,py; zeta,delta; x,y");

    shoal_row_reader reader = c.start;
    while (!status && next_point(&c, &reader, err))
        for (size_t i = 0; i < count; i++)
            shoal_bins_add(&bins[i], to_unit * reader.at[shown[i][0]], to_unit * reader.at[shown[i][1]], 0);
    if (!status) status = shoal_row_reader_close(&reader);
    for (size_t i = 0; !status && i < count; i++) {
        shoal_layer *layer = figure->panels[i].layers;
        *layer = as_dots ? (shoal_layer){SHOAL_DOTS} : (shoal_layer){SHOAL_TILES, SHOAL_BY_VALUE};
        shoal_bins_fill_layer(&bins[i], SHOAL_POINT_COUNT, layer);
    }
    for (size_t i = 0; i < count; i++) free(bins[i].cells);
    figure->panel_count = count;
    figure->columns = shoal_min(count, 2);
    figure->subtitle = shoal_subject_describe(subject, detail.text);
    return status;
}
