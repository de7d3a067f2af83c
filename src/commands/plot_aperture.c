#include "commands/plot.h"

#include <stdlib.h>

shoal_status shoal_plot_lay_out_grid(const shoal_plot_subject *subject, shoal_bins *bins, shoal_panel *panel,
                                     shoal_error *err)
{
    enum { MOST_CELLS = 400 };
    const shoal_field *radius = &shoal_grid_fields[SHOAL_GRID_RADIUS];
    double least = 0, most = 0;
    shoal_status status = shoal_store_read(subject->source->store, radius, (shoal_range){0, 1}, &least, err);
    if (!status)
        status = shoal_store_read(subject->source->store, radius, (shoal_range){subject->radii - 1, 1}, &most,
                                  err);
    const double half_angle = 45 / (double)(subject->angles + 1),
                 half_step = most > least ? (most - least) / (double)(subject->radii - 1) / 2 : most / 50;
    *bins = (shoal_bins){{half_angle, 90 - half_angle},
                         {least - half_step, most + half_step},
                         shoal_divide_up(subject->angles, shoal_divide_up(subject->angles, MOST_CELLS)),
                         shoal_divide_up(subject->radii, shoal_divide_up(subject->radii, MOST_CELLS))};
    const shoal_span amplitudes = {0, 1.02 * bins->y.high, true};
    panel->x = (shoal_axis){"horizontal amplitude [σ]", amplitudes};
    panel->y = (shoal_axis){"vertical amplitude [σ]", amplitudes};
    panel->is_square = true;
    return status ? status : shoal_bins_allocate(bins, err);
}

static shoal_status map_survival(const shoal_plot_subject *subject, shoal_bins *bins, shoal_panel *panel,
                                 shoal_error *err)
{
    enum { ANGLE, RADIUS, STATE, TURN };
    const double turns = (double)subject->source->record->step;
    shoal_row_reader reader = {{shoal_grid_fields[SHOAL_GRID_ANGLE], shoal_grid_fields[SHOAL_GRID_RADIUS],
                                shoal_particle_fields[SHOAL_STATE], shoal_particle_fields[SHOAL_AT_TURN]},
                               subject->source->store,
                               shoal_subject_rows(subject)};
    while (shoal_row_reader_next(&reader, err))
        if (shoal_subject_fan(subject, reader.row) == 0)
            shoal_bins_add(bins, reader.at[ANGLE], reader.at[RADIUS],
                           reader.at[TURN] + (reader.at[STATE] <= 0));
    panel->scale = (shoal_axis){"turn reached", {1, fmax(turns, 10), true}, true};
    panel->layers[0] = (shoal_layer){SHOAL_SECTORS, SHOAL_BY_VALUE};
    shoal_bins_fill_layer(bins, SHOAL_MEAN_VALUE, &panel->layers[0]);
    return shoal_row_reader_close(&reader);
}

static shoal_status trace_borders(const shoal_plot_subject *subject, shoal_layer *curves,
                                  shoal_caption *detail, shoal_error *err)
{
    enum { ANGLE, STABLE, LOST };
    shoal_row_reader reader = {{shoal_ray_fields[SHOAL_GRID_ANGLE], shoal_ray_fields[SHOAL_RAY_STABLE],
                                shoal_ray_fields[SHOAL_RAY_LOST]},
                               subject->source->store,
                               {0, subject->particles / subject->radii}};
    double least = INFINITY, sum = 0, rays = 0, open_rays = 0;
    while (shoal_row_reader_next(&reader, err)) {
        const uint64_t fan = shoal_subject_fan(subject, reader.row * subject->radii);
        const double angle = reader.at[ANGLE] * M_PI / 180, radius = reader.at[STABLE];
        if (fan == SHOAL_NOT_GIVEN) continue;
        shoal_layer_add(&curves[fan], radius * cos(angle), radius * sin(angle), 0);
        least = fmin(least, radius);
        sum += radius;
        rays++;
        open_rays += isnan(reader.at[LOST]) != 0;
    }
    const shoal_caption open = shoal_caption_format("; no loss on %.0f of %.0f rays", open_rays, rays);
    *detail = shoal_caption_format("least %.4g σ, mean %.4g σ%s", least, sum / rays,
                                   open_rays > 0 ? open.text : "");
    return shoal_row_reader_close(&reader);
}

shoal_status shoal_plot_aperture(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    const uint64_t fans = subject->lines.count * subject->deltas.count;
    shoal_panel *panel = &figure->panels[figure->panel_count++];
    shoal_bins bins = {0};
    shoal_caption detail;
    shoal_status status = shoal_plot_lay_out_grid(subject, &bins, panel, err);
    if (!status) status = shoal_panel_create_layers(panel, 1 + fans, err);
    if (!status && fans == 1) status = map_survival(subject, &bins, panel, err);
    if (!status) status = trace_borders(subject, panel->layers + 1, &detail, err);
    free(bins.cells);
    if (status) return status;
    shoal_subject_name_curves(subject, subject->deltas.count, panel->layers + 1);
    if (fans == 1) {
        panel->layers[1].colour = 1;
        panel->layers[1].name = shoal_caption_format("stable up to here");
    }
    figure->subtitle = shoal_subject_describe(subject, detail.text);
    return SHOAL_OK;
}
