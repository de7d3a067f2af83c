#include "plot/plplot/canvas.h"

void shoal_canvas_set_colours(void)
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

void shoal_canvas_use_colour(int colour)
{
    plcol0(colour == SHOAL_GREY ? GREY : colour < 0 ? INK : PALETTE + colour % SHOAL_PALETTE_COLOURS);
}

void shoal_canvas_use_text_size(double pixels)
{
    const double millimetres_a_pixel = 0.254;
    plschr(pixels * millimetres_a_pixel, 1);
}

double shoal_canvas_warp(const shoal_axis *axis, double value)
{
    return axis->is_log ? log10(fmax(value, axis->span.low / 10)) : value;
}

static double end_of(const shoal_axis *axis, bool is_far)
{
    return shoal_canvas_warp(axis, is_far != axis->is_reversed ? axis->span.high : axis->span.low);
}

double shoal_canvas_share_of(const shoal_axis *axis, double value)
{
    return (shoal_canvas_warp(axis, value) - end_of(axis, false)) /
           (end_of(axis, true) - end_of(axis, false));
}

void shoal_canvas_enter(const canvas *c, frame box, frame window)
{
    plvpor(box.left / c->width, box.right / c->width, box.bottom / c->height, box.top / c->height);
    plwind(window.left, window.right, window.bottom, window.top);
}

void shoal_canvas_enter_page(const canvas *c)
{
    const frame page = {0, c->width, 0, c->height};
    shoal_canvas_enter(c, page, page);
}

void shoal_canvas_enter_axes(const canvas *c, frame box, const shoal_axis *x, const shoal_axis *y)
{
    shoal_canvas_enter(c, box, (frame){end_of(x, false), end_of(x, true), end_of(y, false), end_of(y, true)});
}

void shoal_canvas_put_text(double x, double y, bool is_upright, double anchor, const char *text)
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

void shoal_canvas_fill_frame(frame f)
{
    plfill(4, (double[]){f.left, f.right, f.right, f.left}, (double[]){f.bottom, f.bottom, f.top, f.top});
}
