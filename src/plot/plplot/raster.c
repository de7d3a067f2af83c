#include "plot/plplot/canvas.h"

enum { RASTER_COLOUR = PALETTE + SHOAL_PALETTE_COLOURS };

/* The mean of a square of pixels, as 0xRRGGBB. */
static int average(const shoal_raster *raster, size_t left, size_t top, size_t side)
{
    size_t sums[3] = {0}, count = 0;
    for (size_t row = top; row < shoal_min(top + side, raster->height); row++)
        for (size_t column = left; column < shoal_min(left + side, raster->width); column++, count++)
            for (size_t i = 0; i < 3; i++)
                sums[i] +=
                    raster->samples[(row * raster->width + column) * raster->channels + i % raster->channels];
    return count ? (int)(sums[0] / count << 16 | sums[1] / count << 8 | sums[2] / count) : 0;
}

static void fill_pixels(const shoal_raster *raster, size_t left, size_t right, size_t top, size_t bottom,
                        int colour)
{
    const shoal_point a = shoal_raster_place(raster, left, top), b = shoal_raster_place(raster, right, top),
                      c = shoal_raster_place(raster, right, bottom),
                      d = shoal_raster_place(raster, left, bottom);
    plscol0(RASTER_COLOUR, colour >> 16, colour >> 8 & 255, colour & 255);
    plcol0(RASTER_COLOUR);
    plfill(4, (double[]){a.x, b.x, c.x, d.x}, (double[]){a.y, b.y, c.y, d.y});
}

/* Pixels that the page cannot tell apart are averaged, and a run of one colour is one shape. */
void shoal_canvas_draw_raster(const canvas *c)
{
    const shoal_raster *raster = &c->panel->raster;
    const double pixel = hypot(raster->column_step.x, raster->column_step.y) * (c->box.right - c->box.left) /
                         (c->panel->x.span.high - c->panel->x.span.low);
    const size_t side = (size_t)fmax(1, fmin((double)raster->width, ceil(0.9 / pixel)));
    pl_cmd(PLESC_START_RASTERIZE, NULL);
    for (size_t top = 0; top < raster->height; top += side) {
        for (size_t left = 0, right; left < raster->width; left = right) {
            const int colour = average(raster, left, top, side);
            for (right = left + side; right < raster->width && average(raster, right, top, side) == colour;)
                right += side;
            fill_pixels(raster, left, shoal_min(right, raster->width), top,
                        shoal_min(top + side, raster->height), colour);
        }
    }
    pl_cmd(PLESC_END_RASTERIZE, NULL);
}
