#include "commands/export.h"
#include "io/column_csv.h"
#include "io/localize_tables.h"
#include "io/optics_file.h"
#include "io/segments.h"
#include "io/text_column.h"
#include "io/track_tables.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const shoal_field *fields;
    size_t count;
} columns;

#define ALL(fields)                                                                                          \
    {                                                                                                        \
        fields, SHOAL_LEN(fields)                                                                            \
    }

/* A run has the table if it has the main columns. */
typedef struct {
    const char *name, *counter;
    columns before, main, after;
    bool is_history;
} table;

static const table tables[] = {
    {"particles", "particle", .main = ALL(shoal_particle_fields)},
    {"losses", .main = ALL(shoal_loss_fields)},
    {"grid", "particle", .main = ALL(shoal_grid_fields),
     .after = {shoal_particle_fields + SHOAL_STATE, SHOAL_PARTICLE_COLUMNS - SHOAL_STATE}},
    {"aperture", .main = ALL(shoal_ray_fields)},
    {"tunes", "particle", ALL(shoal_grid_fields), {shoal_tune_fields, SHOAL_DIFFUSION + 1}},
    {"moments", .main = ALL(shoal_moment_fields), .is_history = true},
    {"trajectories", "particle", .main = ALL(shoal_trajectory_keys), .is_history = true},
    {"lines", "line", .main = ALL(shoal_line_fields)},
    {"optics", NULL, {&shoal_optics_name_field, 1}, ALL(shoal_optics_fields)},
    {"path", .main = ALL(shoal_path_fields), .is_history = true},
    {"cloud", .main = ALL(shoal_cloud_fields)},
};

static shoal_segments files_of(const shoal_result *source, const table *t)
{
    return t->is_history ? shoal_segments_of(source->path, source->record)
                         : shoal_segments_in_result(source->path);
}

/* Leaves it with no columns if the run lacks the table. */
static shoal_status lay_out(const shoal_result *source, const table *t, shoal_csv_layout *layout,
                            shoal_error *err)
{
    shoal_segments files = files_of(source, t);
    *layout = (shoal_csv_layout){.counter = t->counter};
    shoal_status status = shoal_segments_next(&files, err);
    if (status || !files.store) return status;
    shoal_csv_layout_add(layout, files.store, t->before.fields, t->before.count);
    if (shoal_csv_layout_add(layout, files.store, t->main.fields, t->main.count) < t->main.count)
        layout->count = 0;
    if (layout->count) shoal_csv_layout_add(layout, files.store, t->after.fields, t->after.count);
    if (layout->count && t->main.fields == shoal_trajectory_keys) {
        for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
            const shoal_field coordinate = shoal_trajectory_field(i, 0);
            shoal_csv_layout_add(layout, files.store, &coordinate, 1);
        }
        status = shoal_store_read(source->store, &shoal_chosen_particles_field, (shoal_range){0, 1},
                                  &layout->first_number, err);
    }
    shoal_store_close(&files.store);
    return status;
}

/* With no name, it is the first that the run has. */
static shoal_status choose_table(const shoal_result *source, const char *name, const table **chosen,
                                 shoal_csv_layout *layout, shoal_error *err)
{
    shoal_error choices;
    shoal_error_set(&choices, "%s has no table '%.80s'; --table takes one of", source->path,
                    name ? name : "particles");
    for (*chosen = tables; *chosen < tables + SHOAL_LEN(tables); ++*chosen) {
        const shoal_status status = lay_out(source, *chosen, layout, err);
        if (status || (layout->count && (!name || strcmp(name, (*chosen)->name) == 0))) return status;
        if (layout->count) shoal_error_append(&choices, " %s", (*chosen)->name);
    }
    *err = choices;
    return SHOAL_EINPUT;
}

static shoal_status write_rows(shoal_segments files, const shoal_csv_layout *layout, FILE *stream,
                               uint64_t *rows, shoal_error *err)
{
    shoal_status status;
    shoal_csv_write_header(layout, stream);
    while (!(status = shoal_segments_next(&files, err)) && files.store) {
        if (!(status = shoal_csv_write_rows(layout, files.store, stream, rows, err))) continue;
        shoal_error_prefix(err, "%s", files.path.text);
        break;
    }
    shoal_store_close(&files.store);
    return status;
}

static shoal_status write_table(const shoal_call *call, const shoal_result *source, json_object *summary,
                                shoal_error *err)
{
    const table *t;
    shoal_csv_layout layout;
    shoal_output output;
    shoal_column found = {0};
    char *names = NULL;
    uint64_t rows = 0;
    shoal_status status =
        choose_table(source, ((const shoal_export_settings *)call->settings)->table, &t, &layout, err);
    if (!status && t->is_history && shoal_store_has(source->store, shoal_monitor_fields))
        status = shoal_text_column_read(source->store, shoal_monitor_fields[SHOAL_MONITOR_NAME], &found,
                                        &names, err);
    if (status) goto done;
    layout.named_column = SHOAL_SAMPLE_MONITOR;
    layout.name_bytes = found.width;
    layout.name_count = found.rows;
    layout.names = names;

    status = shoal_output_open(call->common.run.output, &output, err);
    if (!status) status = write_rows(files_of(source, t), &layout, output.stream, &rows, err);
    status = shoal_output_close(&output, status, err);
    shoal_summary_text(summary, "table", t->name);
    shoal_summary_count(summary, "rows", rows);
done:
    free(names);
    return status;
}

shoal_status shoal_export_table(const shoal_call *call, const shoal_result *source, json_object *summary,
                                shoal_error *err)
{
    return shoal_team_agree(call->team,
                            call->team->rank == 0 ? write_table(call, source, summary, err) : SHOAL_OK, err);
}

const shoal_exporter shoal_track_exporter = {"track", {".csv"}, shoal_export_table};
const shoal_exporter shoal_twiss_exporter = {"twiss", {".csv"}, shoal_export_table};
