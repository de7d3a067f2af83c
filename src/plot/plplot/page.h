/* Lays out a figure and draws it. */
#ifndef SHOAL_PAGE_H
#define SHOAL_PAGE_H

#include "plot/figure.h"

/* Local. Every span is set. Gives the bytes of a PNG or SVG file, which the caller frees whatever this
 * returns. */
shoal_status shoal_figure_draw(const shoal_figure *figure, bool as_svg, char **bytes, size_t *size,
                               shoal_error *err);

#endif
