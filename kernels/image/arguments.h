/* What the host tells the image kernels. A tile has fewer than 2^31 samples, so an int indexes it. */
#ifndef SHOAL_IMAGE_ARGUMENTS_H
#define SHOAL_IMAGE_ARGUMENTS_H

typedef enum { SHOAL_BORDER_ZERO, SHOAL_BORDER_REFLECT, SHOAL_BORDER_NEAREST } shoal_border;

/* A buffer holds whole rows of an image, from first_row on. */
typedef struct {
    int width, height, first_row, rows;
} shoal_window;

typedef struct {
    int length, kept;        /* the samples of a segment, and the results that it gives */
    int height, depth;       /* the rows of the filter, and the most that a patch gives */
    int pitch, filter_pitch; /* the rows that there is room for at each frequency */
} shoal_spectra_plan;

typedef struct {
    float threshold;
    int arc, suppresses;
    int edge;          /* nearer the border than this, nothing has a score */
    int before, after; /* nearer the top or left, and the bottom or right, nothing is reported */
} shoal_corner_rule;

enum { SHOAL_CORNER_REACH = 4, SHOAL_WORDS_A_STRETCH = 8 };

typedef struct {
    unsigned x, y;
    float score;
} shoal_corner;

#endif
