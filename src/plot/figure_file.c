#include "io/files.h"
#include "plot/plplot/page.h"

#include <stdlib.h>
#include <string.h>

#ifndef SHOAL_PLOT
static shoal_status refuse_to_draw(shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "this build cannot draw plots; install PLplot and build with -DSHOAL_PLOT=ON");
}
#define shoal_figure_draw(figure, as_svg, bytes, size, err) refuse_to_draw(err)
#endif

shoal_status shoal_figure_check_path(const char *path, shoal_error *err)
{
#ifndef SHOAL_PLOT
    return refuse_to_draw(err);
#endif
    if (shoal_file_has_extension(path, ".png") || shoal_file_has_extension(path, ".svg")) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: the format follows the extension, which must be .png or .svg",
                      path);
}

/* A logarithmic axis gets whole decades. */
static void settle_axis(shoal_axis *axis, shoal_span data, bool wants_margin)
{
    if (axis->span.is_set && axis->span.low < axis->span.high) return;
    if (axis->is_log) {
        const double low = data.low > 0 ? floor(log10(data.low)) : 0;
        axis->span = (shoal_span){pow(10, low), fmax(pow(10, low + 1), data.high), true};
    } else {
        axis->span = wants_margin || data.low == data.high ? shoal_span_padded(data) : data;
    }
}

static shoal_status settle_panel(shoal_panel *panel, shoal_error *err)
{
    shoal_span x = {0}, y = {0}, values = {0};
    for (size_t index = 0; index < panel->layer_count; index++) {
        const shoal_layer *layer = &panel->layers[index];
        const shoal_point *points = layer->points.items;
        if (layer->points.out_of_memory) return SHOAL_NO_MEMORY(err, "a plot");
        for (size_t i = 0; i < layer->points.count; i++) {
            shoal_span_include(&x, points[i].x);
            shoal_span_include(&y, points[i].y);
            if (layer->colour == SHOAL_BY_VALUE) shoal_span_include(&values, points[i].value);
        }
    }
    for (size_t i = 0; panel->raster.samples && i < 4; i++) {
        const shoal_raster *raster = &panel->raster;
        const shoal_point corner = shoal_raster_place(raster, i % 2 * raster->width, i / 2 * raster->height);
        shoal_span_include(&x, corner.x);
        shoal_span_include(&y, corner.y);
    }
    if (!x.is_set && !panel->remark) panel->remark = "nothing to show";
    if (!values.is_set) panel->scale.label = NULL;
    settle_axis(&panel->x, x, !panel->raster.samples);
    settle_axis(&panel->y, y, !panel->raster.samples);
    settle_axis(&panel->scale, values, false);
    return SHOAL_OK;
}

static void put_xml_line(FILE *stream, const char *text)
{
    if (!text || !*text) return;
    for (const char *next = text; *next; next++)
        fprintf(stream, strchr("<>&", *next) ? "&#%d;" : "%c", *next);
    fputc('\n', stream);
}

/* Letters are drawn as outlines, so searches and screen readers need the words too. */
static void describe(const shoal_figure *figure, FILE *stream)
{
    fputs("<title>", stream);
    put_xml_line(stream, figure->title.text);
    fputs("</title>\n<desc>", stream);
    put_xml_line(stream, figure->subtitle.text);
    for (const shoal_panel *panel = figure->panels; panel < figure->panels + figure->panel_count; panel++) {
        put_xml_line(stream, panel->x.label);
        put_xml_line(stream, panel->y.label);
        put_xml_line(stream, panel->scale.label);
        put_xml_line(stream, panel->remark);
        for (size_t i = 0; i < panel->layer_count; i++) put_xml_line(stream, panel->layers[i].name.text);
        for (size_t i = 0; i < panel->note_count; i++) put_xml_line(stream, panel->notes[i].name.text);
    }
    fputs("</desc>\n", stream);
}

shoal_status shoal_figure_write(shoal_figure *figure, const char *path, shoal_error *err)
{
    const bool as_svg = shoal_file_has_extension(path, ".svg");
    char *bytes = NULL;
    size_t size = 0;
    shoal_output output = {0};
    shoal_status status = shoal_figure_check_path(path, err);
    for (size_t i = 0; !status && i < figure->panel_count; i++)
        status = settle_panel(&figure->panels[i], err);
    if (!status) status = shoal_figure_draw(figure, as_svg, &bytes, &size, err);
    if (!status) status = shoal_output_open(path, &output, err);
    if (!status) {
        const char *root = as_svg ? strstr(bytes, "<svg") : NULL;
        const size_t head = root ? (size_t)(root - bytes) + strcspn(root, ">") + 1 : 0;
        fwrite(bytes, 1, head, output.stream);
        if (root) describe(figure, output.stream);
        fwrite(bytes + head, 1, size - head, output.stream);
    }
    free(bytes);
    return shoal_output_close(&output, status, err);
}
