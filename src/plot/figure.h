/* A picture as plain data: panels with axes, and in them layers of curves, dots, bars or tiles, perhaps
 * over a raster. All Local. */
#ifndef SHOAL_FIGURE_H
#define SHOAL_FIGURE_H

#include "core/error.h"
#include "core/vector.h"

#include <math.h>

/* UTF-8 that is drawn as it stands: no character is markup. */
typedef struct {
    char text[256];
} shoal_caption;

__attribute__((format(printf, 1, 2))) shoal_caption shoal_caption_format(const char *format, ...);
/* At most so many characters, the last ones, with a question mark for each that cannot be printed. */
shoal_caption shoal_caption_of_name(const char *name, size_t most_characters);

/* Starts as all zeros, which holds nothing. */
typedef struct {
    double low, high;
    bool is_set;
} shoal_span;

/* False for NaN, and for what is too large to do sums with. */
static inline bool shoal_is_drawable(double value)
{
    return fabs(value) < 1e100;
}

static inline void shoal_span_include(shoal_span *span, double value)
{
    if (!shoal_is_drawable(value)) return;
    if (!span->is_set || value < span->low) span->low = value;
    if (!span->is_set || value > span->high) span->high = value;
    span->is_set = true;
}

/* With a margin, and wide enough to be labelled. */
shoal_span shoal_span_padded(shoal_span span);

typedef struct {
    const char *label; /* name and unit */
    shoal_span span;   /* if it is not set, the layers decide */
    bool is_log, is_count;
    bool is_reversed; /* as the rows of a picture are */
} shoal_axis;

typedef struct {
    double x, y, value;
} shoal_point;

typedef enum {
    SHOAL_CURVE,
    SHOAL_GUIDES, /* faint lines, each between two points */
    SHOAL_BARS,
    SHOAL_DOTS,
    SHOAL_TILES,  /* centred on the points */
    SHOAL_SECTORS /* tiles whose x is an angle in degrees, and y a radius */
} shoal_layer_style;

/* Colours from 0 up are those of a palette, which repeats. */
enum { SHOAL_BY_VALUE = -3, SHOAL_GREY, SHOAL_BLACK, SHOAL_PALETTE_COLOURS = 8 };

typedef struct {
    shoal_layer_style style;
    int colour;
    shoal_caption name;   /* in the legend, unless it is empty */
    double width, height; /* of a tile; for a curve or bars, the stretch of x that counts as one place */
    shoal_vector points;
} shoal_layer;

/* For points in order of x. Keeps the first, last, lowest and highest at each place, which look the same as
 * all of them. */
void shoal_layer_follow(shoal_layer *layer, double x, double y);
void shoal_layer_add(shoal_layer *layer, double x, double y, double value);

/* Bytes of grey, or of red, green and blue, row by row. The first pixel's outer corner lies at corner, and
 * each column and each row moves on by a step, so it may be turned or flipped. */
typedef struct {
    size_t width, height, channels;
    unsigned char *samples; /* the figure frees them; NULL for no raster */
    shoal_point corner, column_step, row_step;
} shoal_raster;

/* The place of a pixel's outer corner. */
static inline shoal_point shoal_raster_place(const shoal_raster *raster, size_t column, size_t row)
{
    return (shoal_point){
        raster->corner.x + (double)column * raster->column_step.x + (double)row * raster->row_step.x,
        raster->corner.y + (double)column * raster->column_step.y + (double)row * raster->row_step.y};
}

/* A name above a point. One that would share a stretch of x with an earlier one is left out. */
typedef struct {
    double x, y;
    shoal_caption name;
} shoal_note;

enum { SHOAL_MOST_NOTES = 16, SHOAL_MOST_PANELS = 4 };

typedef struct {
    shoal_axis x, y, scale; /* the scale is that of the colour bar */
    const char *remark;     /* across the middle, to say why there is nothing to see */
    bool is_square;
    bool is_to_scale;    /* a unit is as long on either axis */
    shoal_raster raster; /* under the layers */
    shoal_layer *layers;
    size_t layer_count, note_count;
    shoal_note notes[SHOAL_MOST_NOTES];
} shoal_panel;

/* Gives a panel its layers, which start as empty curves. */
shoal_status shoal_panel_create_layers(shoal_panel *panel, size_t count, shoal_error *err);

typedef struct {
    shoal_caption title, subtitle;
    size_t columns, panel_count;
    shoal_panel panels[SHOAL_MOST_PANELS]; /* row by row */
} shoal_figure;

void shoal_figure_free(shoal_figure *figure);
/* Whether this build can write a figure to a file of this name. */
shoal_status shoal_figure_check_path(const char *path, shoal_error *err);
/* Sets the spans that are not set yet. The file appears whole. */
shoal_status shoal_figure_write(shoal_figure *figure, const char *path, shoal_error *err);

#endif
