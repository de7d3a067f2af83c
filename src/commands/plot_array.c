/* The picture of what shoal array counted. */
#include "commands/plot.h"
#include "core/quantity.h"
#include "io/array_file.h"
#include "io/store_array.h"
#include "primitives/histogram.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The first dataset that is one. */
static shoal_status find_histogram(shoal_store *store, shoal_column *found, shoal_interval *range,
                                   shoal_error *err)
{
    shoal_vector columns = {0};
    const shoal_status status = shoal_store_list(store, &columns, err);
    bool is_found = false;
    for (size_t i = 0; !status && !is_found && i < columns.count; i++) {
        char settings[256];
        *found = ((const shoal_column *)columns.items)[i];
        shoal_store_get_text_of(store, found->path, "settings", settings, sizeof settings);
        is_found = found->width == 0 && found->rows > 0 && found->rows <= SHOAL_MOST_BINS &&
                   shoal_settings_number(settings, "low", &range->low) &&
                   shoal_settings_number(settings, "high", &range->high);
    }
    shoal_vector_free(&columns);
    if (status || is_found) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "of the results of shoal array, only a histogram of all values has a plot");
}

static shoal_status plot_counts(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err)
{
    shoal_panel *panel = &figure->panels[figure->panel_count++];
    shoal_column column = {0};
    shoal_interval range = {0};
    shoal_array_file *file = NULL;
    double *counts = NULL, total = 0;
    shoal_status status = find_histogram(subject->source->store, &column, &range, err);
    if (!status)
        status = shoal_array_file_open(shoal_path_format("%s:%s", subject->source->path, column.path).text,
                                       &file, err);
    if (!status) status = shoal_array_file_read_doubles(file, (shoal_slab){{{0, column.rows}}}, &counts, err);
    if (!status) status = shoal_panel_create_layers(panel, 1, err);

    const double span = range.high > range.low ? range.high - range.low : 1;
    panel->x.label = "value";
    panel->y = (shoal_axis){"values in the bin", .is_count = true};
    if (!status) panel->layers->width = span / SHOAL_CURVE_PLACES;
    for (uint64_t bin = 0; !status && bin < column.rows; total += counts[bin++])
        for (uint64_t edge = bin; edge <= bin + 1; edge++)
            shoal_layer_follow(panel->layers, range.low + span * (double)edge / (double)column.rows,
                               counts[bin]);
    figure->subtitle = shoal_caption_format("%.0f values in %" PRIu64 " bins", total, column.rows);
    free(counts);
    shoal_array_file_close(&file);
    return status;
}

const shoal_plot_kind shoal_array_plots[] = {{"histogram", "Histogram", plot_counts}, {0}};
