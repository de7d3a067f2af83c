/* How a scene lies in a device's memory. The host and the kernels both include this.
 * Lengths are in finest cells, from the lowest corner of the lowest block. */
#ifndef SHOAL_SCENE_LAYOUT_H
#define SHOAL_SCENE_LAYOUT_H

/* The blocks fill the user's box and a margin round it, where whatever lies outside the box can settle. */
typedef struct {
    int blocks[3];
    int depth; /* a block's side is 2^depth */
    int box_low[3], box_high[3];
    int low[3], high[3]; /* the whole blocks that this rank owns */
} shoal_grid;

/* A cell's link is one of these for a leaf, and otherwise the first of its eight children. Child k, like
 * corner k, lies on the high side in x if k & 1, in y if k & 2, and in z if k & 4. */
#define SHOAL_EMPTY_LEAF 0U
#define SHOAL_FITTED_LEAF 0xFFFFFFFFU

/* A cell's lowest corner. Its side is 2^shift. */
typedef struct {
    unsigned short at[3], shift;
} shoal_place;

/* A vertex is eight floats: the natural logarithm of the density; red, green and blue; three slopes of
 * brightness along the ray's direction; and one that is unused. */
enum { SHOAL_VERTEX_FLOATS = 8 };

/* An appearance is three modes, each five 16-bit numbers: its weight in 256ths of a view, then red, green,
 * blue and sigma in 65535ths. */
enum { SHOAL_MODES = 3, SHOAL_MODE_NUMBERS = 5, SHOAL_WHOLE_VIEW = 256 };

/* The colour at infinity is a square of vertices, onto which the directions fold as an octahedron. Their
 * first number is the doubt: the median error of that colour. */
enum { SHOAL_SKY_SIDE = 64 };

#endif
