#include "plot/plplot/canvas.h"

static void draw_dot(const canvas *c, double x, double y, double radius)
{
    enum { CORNERS = 12 };
    const shoal_axis *across = &c->panel->x, *up = &c->panel->y;
    const double wide = (shoal_canvas_warp(across, across->span.high) -
                         shoal_canvas_warp(across, across->span.low)) /
                        (c->box.right - c->box.left),
                 high = (shoal_canvas_warp(up, up->span.high) - shoal_canvas_warp(up, up->span.low)) /
                        (c->box.top - c->box.bottom);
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
            xs[i] = shoal_canvas_warp(&c->panel->x, points[first + i].x);
            ys[i] = shoal_canvas_warp(&c->panel->y, points[first + i].y);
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
    shoal_canvas_use_colour(layer->colour);
    plwidth(layer->style == SHOAL_BARS ? 3 : 1);
    if (layer->style == SHOAL_CURVE) draw_curve(c, layer);
    for (size_t i = 0; layer->style != SHOAL_CURVE && i < layer->points.count; i++) {
        const double x = shoal_canvas_warp(&panel->x, points[i].x),
                     y = shoal_canvas_warp(&panel->y, points[i].y);
        const frame tile = {x - layer->width / 2, x + layer->width / 2, y - layer->height / 2,
                            y + layer->height / 2};
        if (layer->colour == SHOAL_BY_VALUE)
            plcol1(fmin(1, fmax(0, shoal_canvas_share_of(&panel->scale, points[i].value))));
        if (layer->style == SHOAL_GUIDES && i % 2) pljoin(points[i - 1].x, points[i - 1].y, x, y);
        if (layer->style == SHOAL_BARS) pljoin(x, shoal_canvas_warp(&panel->y, panel->y.span.low), x, y);
        if (layer->style == SHOAL_DOTS) draw_dot(c, x, y, radius);
        if (layer->style == SHOAL_TILES) shoal_canvas_fill_frame(tile);
        if (layer->style == SHOAL_SECTORS) draw_sector(tile);
    }
}

void shoal_canvas_draw_layers(const canvas *c)
{
    enum { MOST_SHAPES = 250, MOST_CURVE_POINTS = 20000 };
    if (c->panel->layer_count == 0) return;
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
