/* Pictures of a beam against the turn. */
#include "commands/plot.h"

#include <stdlib.h>

/* Losses are counted on a logarithmic scale, which resolves each early turn. */
static size_t place_of(double turn, double last_turn)
{
    return (size_t)fmin(SHOAL_CURVE_PLACES - 1, log(turn) / log(last_turn + 1) * SHOAL_CURVE_PLACES);
}

static void trace_survivors(const shoal_bin *losses, double particles, shoal_span turns, shoal_layer *curve)
{
    double alive = particles;
    shoal_layer_add(curve, turns.low, 100, 0);
    for (const shoal_bin *bin = losses; bin < losses + SHOAL_CURVE_PLACES; bin++) {
        if (bin->count == 0) continue;
        shoal_layer_add(curve, bin->sum.x / bin->count, 100 * alive / particles, 0);
        alive -= bin->count;
        shoal_layer_add(curve, bin->sum.x / bin->count, 100 * alive / particles, 0);
    }
    shoal_layer_add(curve, turns.high, 100 * alive / particles, 0);
}

shoal_status shoal_plot_survival(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    enum { STATE, TURN, LEAST_TURNS_FOR_LOG = 1000 };
    const uint64_t fans = subject->lines.count * subject->deltas.count;
    const shoal_row_reader start = {
        {shoal_particle_fields[SHOAL_STATE], shoal_particle_fields[SHOAL_AT_TURN]},
        subject->source->store,
        shoal_subject_rows(subject)};
    shoal_panel *panel = &figure->panels[figure->panel_count++];
    shoal_bins losses = {.columns = SHOAL_CURVE_PLACES, .rows = fans};
    /* Particles from an earlier run bring its turns with them. */
    double last_turn = fmax(1, (double)subject->source->record->step), lost = 0;
    shoal_row_reader reader = start;
    while (shoal_row_reader_next(&reader, err))
        last_turn = fmax(last_turn, reader.at[TURN] + (reader.at[STATE] <= 0));
    shoal_status status = shoal_row_reader_close(&reader);
    if (!status) status = shoal_panel_create_layers(panel, fans, err);
    if (status || (status = shoal_bins_allocate(&losses, err))) return status;

    for (reader = start; shoal_row_reader_next(&reader, err);) {
        const uint64_t fan = shoal_subject_fan(subject, reader.row);
        if (fan == SHOAL_NOT_GIVEN || reader.at[STATE] > 0) continue;
        const double turn = fmax(1, reader.at[TURN] + 1);
        shoal_bin *bin = &losses.cells[fan * SHOAL_CURVE_PLACES + place_of(turn, last_turn)];
        bin->sum.x += turn;
        bin->count++;
        lost++;
    }
    const bool is_log = last_turn >= LEAST_TURNS_FOR_LOG;
    const double particles = (double)(fans * subject->fan_size);
    panel->x = (shoal_axis){"turn", {is_log ? 0.8 : 0, last_turn, true}, is_log, true};
    panel->y.label = "particles alive [%]";
    for (uint64_t i = 0; i < fans; i++)
        trace_survivors(losses.cells + i * SHOAL_CURVE_PLACES, (double)subject->fan_size, panel->x.span,
                        &panel->layers[i]);
    shoal_subject_name_curves(subject, subject->deltas.count, panel->layers);
    figure->subtitle = shoal_subject_describe(
        subject, shoal_caption_format("%.0f of %.0f particles alive", particles - lost, particles).text);
    free(losses.cells);
    return shoal_row_reader_close(&reader);
}

shoal_status shoal_plot_emittance(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    enum { COUNT = 3, TURN, MONITOR, LINE };
    static const char *const labels[] = {"normalised εx [µm]", "normalised εy [µm]", "εζ [µm]", "particles"};
    static const double scales[] = {1e6, 1e6, 1e6, 1};
    const shoal_field *fields = shoal_moment_fields, *emittances = fields + SHOAL_MOMENT_EMITTANCES;
    const double turns = fmax(1, (double)subject->source->record->step);
    shoal_row_reader reader = {{emittances[0], emittances[1], emittances[2], fields[SHOAL_MOMENT_COUNT],
                                fields[SHOAL_SAMPLE_TURN], fields[SHOAL_SAMPLE_MONITOR],
                                fields[SHOAL_MOMENT_LINE]},
                               .history = subject->history};
    shoal_caption place;
    double monitor;
    shoal_status status = shoal_subject_choose_monitor(subject, fields, &monitor, &place, err);
    *figure = (shoal_figure){.columns = 2, .panel_count = SHOAL_LEN(labels)};
    for (size_t i = 0; !status && i < figure->panel_count; i++) {
        shoal_panel *panel = &figure->panels[i];
        *panel =
            (shoal_panel){{"turn", {0, turns, true}, .is_count = true}, {labels[i], .is_count = i == COUNT}};
        if ((status = shoal_panel_create_layers(panel, subject->lines.count, err))) break;
        shoal_subject_name_curves(subject, 1, panel->layers);
        for (size_t line = 0; line < panel->layer_count; line++)
            panel->layers[line].width = 2 * turns / SHOAL_CURVE_PLACES;
    }
    while (!status && shoal_row_reader_next(&reader, err)) {
        const double line = reader.at[LINE] - (double)subject->lines.first;
        if (reader.at[MONITOR] != monitor || !(line >= 0 && line < (double)subject->lines.count)) continue;
        for (size_t i = 0; i < SHOAL_LEN(labels); i++)
            shoal_layer_follow(&figure->panels[i].layers[(size_t)line], reader.at[TURN],
                               scales[i] * reader.at[i]);
    }
    if (status) return status;
    figure->subtitle = shoal_subject_describe(
        subject, monitor < 0 ? "no turn was recorded" : shoal_caption_format("rms, at %s", place.text).text);
    return shoal_row_reader_close(&reader);
}
