#include "plot/figure_plplot.h"

#include "core/numbers.h"

#include <plplot.h>
#include <stdio.h>
#include <string.h>

/* Lengths are in pixels, from the bottom left of the page. */
enum {

    HEADER = 110,
    LEFT = 125,
    BELOW = 90,
    ABOVE = 15,
    RIGHT = 40,
    BAR = 115,
    LEGEND = 270
};
enum { TITLE_TEXT = 28, LABEL_TEXT = 19, SMALL_TEXT = 17 };
enum { TICK_GAP = 48 };
enum { PAPER, FAINT, MUTED, GREY, INK, PALETTE };

static const double letter_width = 0.62; /* over its size: the driver cannot measure text */

typedef struct {
    double left, right, bottom, top;
} frame;

typedef struct {
    double width, height; /* of the page */
    bool is_svg;
    frame box;
    const shoal_panel *panel;
} canvas;

static void set_colours(void)
{
    /* The palette is Okabe and Ito's, and the scale follows viridis: both suit colour-blind eyes. */
    static const int fixed[PALETTE + SHOAL_PALETTE_COLOURS] = {
        0xFFFFFF, 0xE9EBEE, 0x5F6670, 0xBFC4CB, 0x1A1D21, 0x0072B2, 0xD55E00,
        0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x6B4C9A, 0x7A7A30};
    static const double red[] = {0.267, 0.279, 0.230, 0.173, 0.128, 0.153, 0.361, 0.668, 0.993},
                        green[] = {0.005, 0.175, 0.322, 0.449, 0.567, 0.681, 0.786, 0.862, 0.906},
                        blue[] = {0.329, 0.483, 0.546, 0.558, 0.551, 0.504, 0.388, 0.196, 0.144},
                        stops[] = {0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1};
    for (int i = 0; i < (int)SHOAL_LEN(fixed); i++)
        plscol0(i, fixed[i] >> 16, fixed[i] >> 8 & 255, fixed[i] & 255);
    plscmap1n(64);
    plscmap1l(true, SHOAL_LEN(stops), stops, red, green, blue, NULL);
}

static void use_colour(int colour)
{
    plcol0(colour == SHOAL_GREY ? GREY : colour < 0 ? INK : PALETTE + colour % SHOAL_PALETTE_COLOURS);
}

static void use_text_size(double pixels)
{
    const double millimetres_a_pixel = 0.254;
    plschr(pixels * millimetres_a_pixel, 1);
}

static double warp(const shoal_axis *axis, double value)
{
    return axis->is_log ? log10(fmax(value, axis->span.low / 10)) : value;
}

static double share_of(const shoal_axis *axis, double value)
{
    const double low = warp(axis, axis->span.low);
    return (warp(axis, value) - low) / (warp(axis, axis->span.high) - low);
}

static void enter(const canvas *c, frame box, frame window)
{
    plvpor(box.left / c->width, box.right / c->width, box.bottom / c->height, box.top / c->height);
    plwind(window.left, window.right, window.bottom, window.top);
}

static void enter_page(const canvas *c)
{
    const frame page = {0, c->width, 0, c->height};
    enter(c, page, page);
}

static void enter_axes(const canvas *c, frame box, const shoal_axis *x, const shoal_axis *y)
{
    enter(c, box,
          (frame){warp(x, x->span.low), warp(x, x->span.high), warp(y, y->span.low), warp(y, y->span.high)});
}

/* On the page. The anchor runs from 0 at the text's start to 1 at its end. */
static void put_text(double x, double y, bool is_upright, double anchor, const char *text)
{
    char escaped[2 * sizeof(shoal_caption)];
    size_t used = 0;
    for (; text && *text && used + 2 < sizeof escaped; text++) {
        if (*text == '#') escaped[used++] = '#';
        escaped[used++] = *text;
    }
    escaped[used] = '\0';
    if (used) plptex(x, y, !is_upright, is_upright, anchor, escaped);
}

/* In full, since a common factor at the end of an axis is easily missed. */
static void format_tick(PLINT which, PLFLT value, char *text, PLINT size, PLPointer axes)
{
    const shoal_axis *axis = ((const shoal_axis **)axes)[which == PL_Y_AXIS];
    const bool is_zero = fabs(value) < 1e-9 * (axis->span.high - axis->span.low);
    if (axis->is_log)
        snprintf(text, (size_t)size, value < 3.5 ? "%.0f" : "10#u%.0f#d",
                 value < 3.5 ? pow(10, value) : value);
    else
        snprintf(text, (size_t)size, "%s%.8g", value < 0 && !is_zero ? "−" : "", is_zero ? 0 : fabs(value));
}

/* Leaves room for the labels. */
static double choose_tick(const shoal_axis *axis, double pixels, double least_gap)
{
    const double least = (axis->span.high - axis->span.low) * least_gap / pixels,
                 decade = pow(10, floor(log10(least)));
    if (axis->is_log) return 0;
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

/* The width of the longest label. */
static double measure_ticks(const shoal_axis *axis, double pixels)
{
    const double step = axis->is_log ? 1 : choose_tick(axis, pixels, TICK_GAP),
                 first = ceil(warp(axis, axis->span.low) / step);
    size_t longest = 1;
    for (int i = 0; i < pixels / TICK_GAP && (first + i) * step <= warp(axis, axis->span.high); i++) {
        char text[32];
        format_tick(PL_X_AXIS, (first + i) * step, text, sizeof text, (void *)&axis);
        longest =
            shoal_max(longest, axis->is_log ? shoal_min(strlen(text), 4) : strlen(text) - (first + i < 0));
    }
    return letter_width * SMALL_TEXT * (double)longest;
}

static void draw_box(frame box, const shoal_axis *x, const char *x_parts, const shoal_axis *y,
                     const char *y_parts)
{
    const shoal_axis *axes[] = {x, y};
    const double width = box.right - box.left;
    plslabelfunc(format_tick, (void *)axes);
    plbox(shoal_caption_format("%s%s", x_parts, x->is_log ? "l" : "").text,
          choose_tick(x, width, 35 + measure_ticks(x, width)), 0,
          shoal_caption_format("%s%s", y_parts, y->is_log ? "l" : "").text,
          choose_tick(y, box.top - box.bottom, TICK_GAP), 0);
    plslabelfunc(NULL, NULL);
}

static void fill_frame(frame f)
{
    plfill(4, (double[]){f.left, f.right, f.right, f.left}, (double[]){f.bottom, f.bottom, f.top, f.top});
}

static void draw_dot(const canvas *c, double x, double y, double radius)
{
    enum { CORNERS = 12 };
    const shoal_axis *across = &c->panel->x, *up = &c->panel->y;
    const double wide = (warp(across, across->span.high) - warp(across, across->span.low)) /
                        (c->box.right - c->box.left),
                 high = (warp(up, up->span.high) - warp(up, up->span.low)) / (c->box.top - c->box.bottom);
    double xs[CORNERS], ys[CORNERS];
    for (int i = 0; i < CORNERS; i++) {
        xs[i] = x + radius * wide * cos(2 * M_PI * i / CORNERS);
        ys[i] = y + radius * high * sin(2 * M_PI * i / CORNERS);
    }
    plfill(CORNERS, xs, ys);
}

static void draw_sector(frame polar)
{
    enum { MOST_STEPS = 32 };
    const int steps = (int)fmin(MOST_STEPS, ceil((polar.right - polar.left) / 2)), last = 2 * steps + 1;
    double xs[2 * MOST_STEPS + 2], ys[2 * MOST_STEPS + 2];
    for (int i = 0; i <= steps; i++) {
        const double angle = (polar.left + (polar.right - polar.left) * i / steps) * M_PI / 180;
        xs[i] = fmax(polar.bottom, 0) * cos(angle);
        ys[i] = fmax(polar.bottom, 0) * sin(angle);
        xs[last - i] = polar.top * cos(angle);
        ys[last - i] = polar.top * sin(angle);
    }
    plfill(last + 1, xs, ys);
}

static void draw_curve(const canvas *c, const shoal_layer *layer)
{
    enum { PIECE = 128 };
    const shoal_point *points = layer->points.items;
    double xs[PIECE + 1], ys[PIECE + 1];
    plwidth(layer->points.count > 1500 || c->panel->layer_count > SHOAL_PALETTE_COLOURS ? 1.3 : 2.5);
    for (size_t first = 0; first < layer->points.count; first += PIECE) {
        const size_t count = shoal_min(PIECE + 1, layer->points.count - first);
        for (size_t i = 0; i < count; i++) {
            xs[i] = warp(&c->panel->x, points[first + i].x);
            ys[i] = warp(&c->panel->y, points[first + i].y);
        }
        if (layer->points.count == 1) draw_dot(c, xs[0], ys[0], 5);
        plline((PLINT)count, xs, ys);
    }
}

static void draw_layer(const canvas *c, const shoal_layer *layer)
{
    const shoal_panel *panel = c->panel;
    const shoal_point *points = layer->points.items;
    const double radius = fmax(1.2, fmin(5, 110 / sqrt((double)layer->points.count + 1)));
    use_colour(layer->colour);
    plwidth(layer->style == SHOAL_BARS ? 3 : 1);
    if (layer->style == SHOAL_CURVE) draw_curve(c, layer);
    for (size_t i = 0; layer->style != SHOAL_CURVE && i < layer->points.count; i++) {
        const double x = warp(&panel->x, points[i].x), y = warp(&panel->y, points[i].y);
        const frame tile = {x - layer->width / 2, x + layer->width / 2, y - layer->height / 2,
                            y + layer->height / 2};
        if (layer->colour == SHOAL_BY_VALUE)
            plcol1(fmin(1, fmax(0, share_of(&panel->scale, points[i].value))));
        if (layer->style == SHOAL_GUIDES && i % 2) pljoin(points[i - 1].x, points[i - 1].y, x, y);
        if (layer->style == SHOAL_BARS) pljoin(x, warp(&panel->y, panel->y.span.low), x, y);
        if (layer->style == SHOAL_DOTS) draw_dot(c, x, y, radius);
        if (layer->style == SHOAL_TILES) fill_frame(tile);
        if (layer->style == SHOAL_SECTORS) draw_sector(tile);
    }
}

/* Very many shapes go into an SVG file as an image, in which tiles also meet without seams. */
static void draw_layers(const canvas *c)
{
    enum { MOST_SHAPES = 250, MOST_CURVE_POINTS = 20000 };
    const shoal_layer *layers = c->panel->layers, *end = layers + c->panel->layer_count;
    size_t curve_points = 0;
    bool in_image = false;
    for (const shoal_layer *layer = layers; layer < end; layer++)
        curve_points += layer->style == SHOAL_CURVE ? layer->points.count : 0;
    for (const shoal_layer *layer = layers; layer < end; layer++) {
        const bool is_heavy = layer->style == SHOAL_CURVE ? c->is_svg && curve_points > MOST_CURVE_POINTS
                                                          : layer->points.count > MOST_SHAPES;
        if (is_heavy != in_image) pl_cmd(is_heavy ? PLESC_START_RASTERIZE : PLESC_END_RASTERIZE, NULL);
        in_image = is_heavy;
        draw_layer(c, layer);
    }
    if (in_image) pl_cmd(PLESC_END_RASTERIZE, NULL);
}

static void draw_colour_bar(const canvas *c)
{
    enum { BANDS = 64 };
    const shoal_axis *scale = &c->panel->scale, across = {.span = {0, 1}};
    const frame bar = {c->box.right + 16, c->box.right + 40, c->box.bottom, c->box.top};
    enter(c, bar, (frame){0, 1, 0, BANDS});
    for (int i = 0; i < BANDS; i++) {
        plcol1((i + 0.5) / BANDS);
        fill_frame((frame){0, 1, i, i + 1});
    }
    enter_axes(c, bar, &across, scale);
    plcol0(INK);
    use_text_size(SMALL_TEXT);
    draw_box(bar, &across, "bc", scale, "bcmotv");
    enter_page(c);
    use_text_size(LABEL_TEXT);
    put_text(bar.right + 28 + measure_ticks(scale, bar.top - bar.bottom), (bar.bottom + bar.top) / 2, true,
             0.5, scale->label);
}

/* Beside the panel, or in its top right corner if a colour bar is there. */
static void draw_legend(const canvas *c)
{
    const double x = c->panel->scale.label ? c->box.right - 230 : c->box.right + 18;
    double y = c->box.top;
    for (size_t i = 0; i < c->panel->layer_count; i++) {
        const shoal_layer *layer = &c->panel->layers[i];
        const double half = layer->style == SHOAL_CURVE ? 1.2 : layer->style == SHOAL_GUIDES ? 0.3 : 7;
        if (!layer->name.text[0]) continue;
        y -= 28;
        use_colour(layer->colour);
        fill_frame((frame){x, x + 26, y - half, y + half});
        plcol0(INK);
        put_text(x + 36, y, false, 0, layer->name.text);
    }
}

static void draw_notes(const canvas *c)
{
    frame taken[SHOAL_MOST_NOTES];
    size_t count = 0;
    for (const shoal_note *note = c->panel->notes; note < c->panel->notes + c->panel->note_count; note++) {
        const double x = c->box.left + share_of(&c->panel->x, note->x) * (c->box.right - c->box.left),
                     y = c->box.bottom + share_of(&c->panel->y, note->y) * (c->box.top - c->box.bottom) + 16,
                     width = letter_width * SMALL_TEXT * (double)strlen(note->name.text);
        const double left = fmin(fmax(x - width / 2, c->box.left + 6), c->box.right - 6 - width);
        bool is_free = true;
        for (size_t i = 0; i < count; i++) is_free &= left > taken[i].right || left + width < taken[i].left;
        if (!is_free) continue;
        taken[count++] = (frame){left, left + width};
        put_text(left + width / 2, y, false, 0.5, note->name.text);
    }
}

static void draw_panel(const canvas *c)
{
    const shoal_panel *panel = c->panel;
    const double middle_x = (c->box.left + c->box.right) / 2, middle_y = (c->box.bottom + c->box.top) / 2;
    enter_axes(c, c->box, &panel->x, &panel->y);
    plwidth(1);
    plcol0(FAINT);
    draw_box(c->box, &panel->x, "g", &panel->y, "g");
    draw_layers(c);
    plwidth(1);
    plcol0(INK);
    use_text_size(SMALL_TEXT);
    draw_box(c->box, &panel->x, "bcnost", &panel->y, "bcnostv");

    enter_page(c);
    draw_notes(c);
    draw_legend(c);
    use_text_size(LABEL_TEXT);
    put_text(middle_x, c->box.bottom - 54, false, 0.5, panel->x.label);
    put_text(c->box.left - fmin(LEFT - 12, 30 + measure_ticks(&panel->y, c->box.top - c->box.bottom)),
             middle_y, true, 0.5, panel->y.label);
    plcol0(MUTED);
    put_text(middle_x, middle_y, false, 0.5, panel->remark);
    if (panel->scale.label) draw_colour_bar(c);
}

/* The same for all panels, so that they line up. */
static double measure_right_margin(const shoal_figure *figure)
{
    double margin = RIGHT;
    for (const shoal_panel *panel = figure->panels; panel < figure->panels + figure->panel_count; panel++) {
        if (panel->scale.label) margin = fmax(margin, BAR + 15);
        for (size_t i = 0; !panel->scale.label && i < panel->layer_count; i++) {
            const size_t letters = strlen(panel->layers[i].name.text);
            if (letters)
                margin = fmax(margin, fmin(LEGEND, 70 + letter_width * SMALL_TEXT * (double)letters));
        }
    }
    return margin;
}

/* A long one is set smaller. */
static void put_heading(const canvas *c, double depth, double size, const char *text)
{
    use_text_size(fmin(size, (c->width - LEFT) / (letter_width * (double)(strlen(text) + 1))));
    put_text(LEFT, c->height - depth, false, 0, text);
}

static void draw_page(const shoal_figure *figure, canvas *c, size_t rows)
{
    const double width = c->width / (double)figure->columns, height = (c->height - HEADER) / (double)rows,
                 margin = measure_right_margin(figure);
    pladv(0);
    plsmaj(1.6, 1);
    plsmin(0.8, 1);
    enter_page(c);
    plcol0(INK);
    put_heading(c, 42, TITLE_TEXT, figure->title.text);
    plcol0(MUTED);
    put_heading(c, 84, SMALL_TEXT, figure->subtitle.text);
    for (size_t i = 0; i < figure->panel_count; i++) {
        const size_t row = i / figure->columns, column = i % figure->columns;
        const double left = (double)column * width, top = c->height - HEADER - (double)row * height;
        c->box = (frame){left + LEFT, left + width - margin, top - height + BELOW, top - ABOVE};
        c->panel = &figure->panels[i];
        if (c->panel->is_square) c->box.right = fmin(c->box.right, c->box.left + c->box.top - c->box.bottom);
        if (c->panel->is_square) c->box.bottom = c->box.top - (c->box.right - c->box.left);
        draw_panel(c);
    }
}

/* Without it, PLplot would ask at the terminal for another. */
static bool has_device(const char *name)
{
    enum { MOST_DEVICES = 128 };
    const char *menu[MOST_DEVICES], *names[MOST_DEVICES], **menu_at = menu, **names_at = names;
    int count = MOST_DEVICES;
    plgDevs(&menu_at, &names_at, &count);
    while (count > 0 && strcmp(names[count - 1], name) != 0) count--;
    return count > 0;
}

shoal_status shoal_figure_draw(const shoal_figure *figure, bool as_svg, char **bytes, size_t *size,
                               shoal_error *err)
{
    const char *device = as_svg ? "svgcairo" : "pngcairo";
    const size_t rows = shoal_divide_up(figure->panel_count, figure->columns);
    const bool is_square = figure->panel_count == 1 && figure->panels[0].is_square;
    canvas c = {is_square ? 1100 + measure_right_margin(figure) : 1600,
                rows > 1 || is_square ? 1200
                : figure->columns > 1 ? 740
                                      : 900,
                as_svg};
    PLINT has_failed = 0;
    char cause[1024] = "";
    plsError(&has_failed, cause);
    plsdev(device);
    plspage(0, 0, (PLINT)c.width, (PLINT)c.height, 0, 0);
    set_colours();
    const bool is_installed = has_device(device);
    FILE *stream = is_installed ? open_memstream(bytes, size) : NULL;
    if (stream) {
        plsfile(stream);
        plinit();
        draw_page(figure, &c, rows);
    }
    plend(); /* closes the stream */
    if (!is_installed)
        return SHOAL_FAIL(err, SHOAL_ESYSTEM, "PLplot has no cairo driver; install plplot-driver-cairo");
    if (has_failed) return SHOAL_FAIL(err, SHOAL_ESYSTEM, "PLplot failed: %s", cause);
    return stream && *size ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a plot");
}
