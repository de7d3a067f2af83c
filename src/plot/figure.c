#include "plot/figure.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

shoal_caption shoal_caption_format(const char *format, ...)
{
    shoal_caption caption;
    va_list args;
    va_start(args, format);
    vsnprintf(caption.text, sizeof caption.text, format, args);
    va_end(args);
    return caption;
}

/* Returns its length in bytes, or 0 if the text does not start with a printable character. */
static size_t measure_character(const char *text)
{
    wchar_t character = 0;
    const size_t length = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){0});
    return length <= 4 && iswprint((wint_t)character) ? length : 0;
}

shoal_caption shoal_caption_of_name(const char *name, size_t most_characters)
{
    static const char ellipsis[] = "…";
    shoal_caption caption = {""};
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    size_t left = 0, used = 0;
    for (const char *next = name; *next; left++) next += measure_character(next) + !measure_character(next);
    for (; *name; left--) {
        const size_t length = measure_character(name);
        const bool fits =
            left <= most_characters && used + strlen(name) + sizeof ellipsis < sizeof caption.text;
        used = fits ? used + (size_t)sprintf(caption.text + used, "%.*s", length ? (int)length : 1,
                                             length ? name : "?")
                    : (size_t)sprintf(caption.text, ellipsis);
        name += length + !length;
    }
    uselocale(before);
    if (utf8) freelocale(utf8);
    return caption;
}

shoal_span shoal_span_padded(shoal_span span)
{
    const double middle = (span.low + span.high) / 2;
    double reach = fmax(0.54 * (span.high - span.low), 1e-5 * fabs(middle));
    if (span.low == span.high) reach = 0.05 * fabs(middle);
    if (reach < 1e-30) reach = 1;
    return (shoal_span){middle - reach, middle + reach, true};
}

void shoal_layer_add(shoal_layer *layer, double x, double y, double value)
{
    const shoal_point point = {x, y, value};
    if (shoal_is_drawable(x) && shoal_is_drawable(y)) SHOAL_VECTOR_PUSH(&layer->points, &point);
}

void shoal_layer_follow(shoal_layer *layer, double x, double y)
{
    enum { KEPT = 4 };
    shoal_layer_add(layer, x, y, 0);
    if (layer->points.count <= KEPT) return;
    shoal_point *last = (shoal_point *)layer->points.items + layer->points.count - (KEPT + 1);
    if (!(layer->width > 0) || floor(last[0].x / layer->width) != floor(last[KEPT].x / layer->width)) return;
    const double a = last[1].y, b = last[2].y, c = last[3].y;
    const size_t median = (a < b) == (b < c) ? 2 : (b < a) == (a < c) ? 1 : 3;
    memmove(last + median, last + median + 1, (KEPT - median) * sizeof *last);
    layer->points.count--;
}

shoal_status shoal_panel_create_layers(shoal_panel *panel, size_t count, shoal_error *err)
{
    if (!(panel->layers = calloc(count + 1, sizeof *panel->layers))) return SHOAL_NO_MEMORY(err, "a plot");
    panel->layer_count = count;
    return SHOAL_OK;
}

void shoal_figure_free(shoal_figure *figure)
{
    for (shoal_panel *panel = figure->panels; panel < figure->panels + SHOAL_MOST_PANELS; panel++) {
        for (size_t i = 0; i < panel->layer_count; i++) shoal_vector_free(&panel->layers[i].points);
        free(panel->layers);
        free(panel->raster.samples);
    }
    *figure = (shoal_figure){0};
}
