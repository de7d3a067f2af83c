/* What the files of this folder share. They make the only calls to PLplot. */
#ifndef SHOAL_CANVAS_H
#define SHOAL_CANVAS_H

#include "core/numbers.h"
#include "plot/figure.h"

#include <plplot.h>

/* Lengths are in pixels, from the bottom left of the page. */
enum { HEADER = 110, LEFT = 125, BELOW = 90, ABOVE = 15, RIGHT = 40, BAR = 115, LEGEND = 270 };
enum { TITLE_TEXT = 28, LABEL_TEXT = 19, SMALL_TEXT = 17 };
enum { TICK_GAP = 48 };
enum { PAPER, FAINT, MUTED, GREY, INK, PALETTE };

#define LETTER_WIDTH 0.62 /* over its size: the driver cannot measure text */

typedef struct {
    double left, right, bottom, top;
} frame;

typedef struct {
    double width, height; /* of the page */
    bool is_svg;
    frame box;
    const shoal_panel *panel;
} canvas;

void shoal_canvas_set_colours(void);
void shoal_canvas_use_colour(int colour);
void shoal_canvas_use_text_size(double pixels);
double shoal_canvas_warp(const shoal_axis *axis, double value);
double shoal_canvas_share_of(const shoal_axis *axis, double value);
void shoal_canvas_enter(const canvas *c, frame box, frame window);
void shoal_canvas_enter_page(const canvas *c);
void shoal_canvas_enter_axes(const canvas *c, frame box, const shoal_axis *x, const shoal_axis *y);
/* On the page. The anchor runs from 0 at the text's start to 1 at its end. */
void shoal_canvas_put_text(double x, double y, bool is_upright, double anchor, const char *text);
void shoal_canvas_fill_frame(frame f);
/* The width of the longest label. */
double shoal_canvas_measure_ticks(const shoal_axis *axis, double pixels);
void shoal_canvas_draw_box(frame box, const shoal_axis *x, const char *x_parts, const shoal_axis *y,
                           const char *y_parts);
void shoal_canvas_draw_colour_bar(const canvas *c);
void shoal_canvas_draw_raster(const canvas *c);
/* Very many shapes go into an SVG file as an image, in which tiles also meet without seams. */
void shoal_canvas_draw_layers(const canvas *c);

#endif
