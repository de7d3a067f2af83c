#include "plot/plplot/canvas.h"

#include <stdio.h>
#include <string.h>

/* In full, since a common factor at the end of an axis is easily missed. */
static void format_tick(PLINT which, PLFLT value, char *text, PLINT size, PLPointer axes)
{
    const shoal_axis *axis = ((const shoal_axis **)axes)[which == PL_Y_AXIS];
    const bool is_zero = fabs(value) < 1e-9 * (axis->span.high - axis->span.low);
    if (axis->is_log)
        snprintf(text, (size_t)size, value < 3.5 ? "%g" : "10#u%.0f#d", value < 3.5 ? pow(10, value) : value);
    else
        snprintf(text, (size_t)size, "%s%.8g", value < 0 && !is_zero ? "−" : "", is_zero ? 0 : fabs(value));
}

/* Leaves room for the labels. */
static double choose_tick(const shoal_axis *axis, double pixels, double least_gap)
{
    const double least = fmax(axis->is_count, (axis->span.high - axis->span.low) * least_gap / pixels),
                 decade = pow(10, floor(log10(least)));
    if (axis->is_log) return 0;
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

double shoal_canvas_measure_ticks(const shoal_axis *axis, double pixels)
{
    const double step = axis->is_log ? 1 : choose_tick(axis, pixels, TICK_GAP),
                 first = ceil(shoal_canvas_warp(axis, axis->span.low) / step);
    size_t longest = 1;
    for (int i = 0; i < pixels / TICK_GAP && (first + i) * step <= shoal_canvas_warp(axis, axis->span.high);
         i++) {
        char text[32];
        format_tick(PL_X_AXIS, (first + i) * step, text, sizeof text, (void *)&axis);
        longest = shoal_max(longest, axis->is_log ? shoal_min(strlen(text), first + i < 0 ? 8 : 4)
                                                  : strlen(text) - (first + i < 0));
    }
    return LETTER_WIDTH * SMALL_TEXT * (double)longest;
}

void shoal_canvas_draw_box(frame box, const shoal_axis *x, const char *x_parts, const shoal_axis *y,
                           const char *y_parts)
{
    const shoal_axis *axes[] = {x, y};
    const double width = box.right - box.left;
    plslabelfunc(format_tick, (void *)axes);
    plbox(shoal_caption_format("%s%s", x_parts, x->is_log ? "l" : "").text,
          choose_tick(x, width, 35 + shoal_canvas_measure_ticks(x, width)), 0,
          shoal_caption_format("%s%s", y_parts, y->is_log ? "l" : "").text,
          choose_tick(y, box.top - box.bottom, TICK_GAP), 0);
    plslabelfunc(NULL, NULL);
}

void shoal_canvas_draw_colour_bar(const canvas *c)
{
    enum { BANDS = 64 };
    const shoal_axis *scale = &c->panel->scale, across = {.span = {0, 1}};
    const frame bar = {c->box.right + 16, c->box.right + 40, c->box.bottom, c->box.top};
    shoal_canvas_enter(c, bar, (frame){0, 1, 0, BANDS});
    for (int i = 0; i < BANDS; i++) {
        plcol1((i + 0.5) / BANDS);
        shoal_canvas_fill_frame((frame){0, 1, i, i + 1});
    }
    shoal_canvas_enter_axes(c, bar, &across, scale);
    plcol0(INK);
    shoal_canvas_use_text_size(SMALL_TEXT);
    shoal_canvas_draw_box(bar, &across, "bc", scale, "bcmotv");
    shoal_canvas_enter_page(c);
    shoal_canvas_use_text_size(LABEL_TEXT);
    shoal_canvas_put_text(bar.right + 28 + shoal_canvas_measure_ticks(scale, bar.top - bar.bottom),
                          (bar.bottom + bar.top) / 2, true, 0.5, scale->label);
}
