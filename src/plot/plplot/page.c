#include "plot/plplot/page.h"
#include "plot/plplot/canvas.h"

#include <stdio.h>
#include <string.h>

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
        shoal_canvas_use_colour(layer->colour);
        shoal_canvas_fill_frame((frame){x, x + 26, y - half, y + half});
        plcol0(INK);
        shoal_canvas_put_text(x + 36, y, false, 0, layer->name.text);
    }
}

static void draw_notes(const canvas *c)
{
    frame taken[SHOAL_MOST_NOTES];
    size_t count = 0;
    for (const shoal_note *note = c->panel->notes; note < c->panel->notes + c->panel->note_count; note++) {
        const double x = c->box.left +
                         shoal_canvas_share_of(&c->panel->x, note->x) * (c->box.right - c->box.left),
                     y = c->box.bottom +
                         shoal_canvas_share_of(&c->panel->y, note->y) * (c->box.top - c->box.bottom) + 16,
                     width = LETTER_WIDTH * SMALL_TEXT * (double)strlen(note->name.text);
        const double left = fmin(fmax(x - width / 2, c->box.left + 6), c->box.right - 6 - width);
        bool is_free = true;
        for (size_t i = 0; i < count; i++) is_free &= left > taken[i].right || left + width < taken[i].left;
        if (!is_free) continue;
        taken[count++] = (frame){left, left + width};
        shoal_canvas_put_text(left + width / 2, y, false, 0.5, note->name.text);
    }
}

static void draw_panel(const canvas *c)
{
    const shoal_panel *panel = c->panel;
    const double middle_x = (c->box.left + c->box.right) / 2, middle_y = (c->box.bottom + c->box.top) / 2;
    shoal_canvas_enter_axes(c, c->box, &panel->x, &panel->y);
    plwidth(1);
    plcol0(FAINT);
    shoal_canvas_draw_box(c->box, &panel->x, "g", &panel->y, "g");
    if (panel->raster.samples) shoal_canvas_draw_raster(c);
    shoal_canvas_draw_layers(c);
    plwidth(1);
    plcol0(INK);
    shoal_canvas_use_text_size(SMALL_TEXT);
    shoal_canvas_draw_box(c->box, &panel->x, "bcnost", &panel->y, "bcnostv");

    shoal_canvas_enter_page(c);
    draw_notes(c);
    draw_legend(c);
    shoal_canvas_use_text_size(LABEL_TEXT);
    shoal_canvas_put_text(middle_x, c->box.bottom - 54, false, 0.5, panel->x.label);
    shoal_canvas_put_text(
        c->box.left - fmin(LEFT - 12, 30 + shoal_canvas_measure_ticks(&panel->y, c->box.top - c->box.bottom)),
        middle_y, true, 0.5, panel->y.label);
    plcol0(MUTED);
    shoal_canvas_put_text(middle_x, middle_y, false, 0.5, panel->remark);
    if (panel->scale.label) shoal_canvas_draw_colour_bar(c);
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
                margin = fmax(margin, fmin(LEGEND, 70 + LETTER_WIDTH * SMALL_TEXT * (double)letters));
        }
    }
    return margin;
}

/* A long one is set smaller. */
static void put_heading(const canvas *c, double depth, double size, const char *text)
{
    shoal_canvas_use_text_size(fmin(size, (c->width - LEFT) / (LETTER_WIDTH * (double)(strlen(text) + 1))));
    shoal_canvas_put_text(LEFT, c->height - depth, false, 0, text);
}

/* Width over height, or 0 for a panel that takes any shape. */
static double shape_of(const shoal_panel *panel)
{
    const shoal_span x = panel->x.span, y = panel->y.span;
    return panel->is_to_scale ? (x.high - x.low) / (y.high - y.low) : panel->is_square;
}

/* Cuts the box down, from the right or from below, to a shape of this width over height. */
static void trim_box(frame *box, double aspect)
{
    box->right = fmin(box->right, box->left + (box->top - box->bottom) * aspect);
    box->bottom = box->top - (box->right - box->left) / aspect;
}

static void draw_page(const shoal_figure *figure, canvas *c, size_t rows)
{
    const double width = c->width / (double)figure->columns, height = (c->height - HEADER) / (double)rows,
                 margin = measure_right_margin(figure);
    pladv(0);
    plsmaj(1.6, 1);
    plsmin(0.8, 1);
    shoal_canvas_enter_page(c);
    plcol0(INK);
    put_heading(c, 42, TITLE_TEXT, figure->title.text);
    plcol0(MUTED);
    put_heading(c, 84, SMALL_TEXT, figure->subtitle.text);
    for (size_t i = 0; i < figure->panel_count; i++) {
        const size_t row = i / figure->columns, column = i % figure->columns;
        const double left = (double)column * width, top = c->height - HEADER - (double)row * height;
        c->box = (frame){left + LEFT, left + width - margin, top - height + BELOW, top - ABOVE};
        c->panel = &figure->panels[i];
        if (shape_of(c->panel) > 0) trim_box(&c->box, shape_of(c->panel));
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
    const double shape = figure->panel_count == 1 ? shape_of(figure->panels) : 0;
    const bool is_square = shape > 0 && shape < 1.3;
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
    shoal_canvas_set_colours();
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
