/* Arrays of up to four axes in NumPy's order, with the last axis running fastest, and slabs of them. */
#ifndef SHOAL_SHAPE_H
#define SHOAL_SHAPE_H

#include "core/error.h"
#include "core/numbers.h"
#include "core/value_type.h"

enum { SHOAL_MOST_AXES = 4 };

typedef struct {
    shoal_value_type type;
    size_t axes;
    uint64_t lengths[SHOAL_MOST_AXES];
} shoal_shape;

/* A stretch of each of a shape's axes. In memory its values are packed, in the same order. */
typedef struct {
    shoal_range along[SHOAL_MOST_AXES];
} shoal_slab;

/* Refuses more than 2^50 bytes, so that nothing worked out from a shape overflows. */
shoal_status shoal_shape_check(const shoal_shape *shape, shoal_error *err);
uint64_t shoal_shape_values(const shoal_shape *shape);
uint64_t shoal_shape_bytes(const shoal_shape *shape);
shoal_slab shoal_shape_whole(const shoal_shape *shape);
shoal_shape shoal_slab_shape(const shoal_shape *whole, shoal_slab slab);
uint64_t shoal_slab_values(const shoal_shape *whole, shoal_slab slab);
uint64_t shoal_slab_bytes(const shoal_shape *whole, shoal_slab slab);
/* In all but their types. */
bool shoal_shapes_match(const shoal_shape *one, const shoal_shape *other);

/* "(3, 4)". Returned by value, so that it can stand among the arguments of a printf. */
typedef struct {
    char text[96];
} shoal_shape_label;

shoal_shape_label shoal_label_shape(const shoal_shape *shape);

/* An array cut into equal slabs, but for the last along each axis. */
typedef struct {
    shoal_shape shape;
    uint64_t extents[SHOAL_MOST_AXES], count;
} shoal_tiling;

shoal_tiling shoal_tiling_by(const shoal_shape *shape, const uint64_t *extents);
/* Into slabs of at most so many values, each of which is one stretch of memory. */
shoal_tiling shoal_tiling_in_order(const shoal_shape *shape, uint64_t most_values);
/* They are numbered in the array's own order. */
shoal_slab shoal_tiling_slab(const shoal_tiling *tiling, uint64_t index);

#endif
