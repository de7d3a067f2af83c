#include "core/shape.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

shoal_status shoal_shape_check(const shoal_shape *shape, shoal_error *err)
{
    double bytes = (double)shoal_type(shape->type)->bytes;
    for (size_t axis = 0; axis < shape->axes; axis++) bytes *= fmax(1, (double)shape->lengths[axis]);
    if (bytes <= 0x1p50) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "the shape %s of %s is beyond the limit of 1 PiB",
                      shoal_label_shape(shape).text, shoal_type(shape->type)->name);
}

uint64_t shoal_shape_values(const shoal_shape *shape)
{
    uint64_t values = 1;
    for (size_t axis = 0; axis < shape->axes; axis++) values *= shape->lengths[axis];
    return values;
}

uint64_t shoal_shape_bytes(const shoal_shape *shape)
{
    return shoal_shape_values(shape) * shoal_type(shape->type)->bytes;
}

shoal_slab shoal_shape_whole(const shoal_shape *shape)
{
    shoal_slab slab = {0};
    for (size_t axis = 0; axis < shape->axes; axis++) slab.along[axis].count = shape->lengths[axis];
    return slab;
}

shoal_shape shoal_slab_shape(const shoal_shape *whole, shoal_slab slab)
{
    shoal_shape shape = *whole;
    for (size_t axis = 0; axis < shape.axes; axis++) shape.lengths[axis] = slab.along[axis].count;
    return shape;
}

uint64_t shoal_slab_values(const shoal_shape *whole, shoal_slab slab)
{
    const shoal_shape part = shoal_slab_shape(whole, slab);
    return shoal_shape_values(&part);
}

uint64_t shoal_slab_bytes(const shoal_shape *whole, shoal_slab slab)
{
    return shoal_slab_values(whole, slab) * shoal_type(whole->type)->bytes;
}

bool shoal_shapes_match(const shoal_shape *one, const shoal_shape *other)
{
    return one->axes == other->axes &&
           memcmp(one->lengths, other->lengths, one->axes * sizeof *one->lengths) == 0;
}

shoal_shape_label shoal_label_shape(const shoal_shape *shape)
{
    shoal_shape_label label = {"("};
    size_t used = 1;
    for (size_t axis = 0; axis < shape->axes; axis++)
        used += (size_t)snprintf(label.text + used, sizeof label.text - used, "%s%" PRIu64, axis ? ", " : "",
                                 shape->lengths[axis]);
    snprintf(label.text + used, sizeof label.text - used, shape->axes == 1 ? ",)" : ")");
    return label;
}

shoal_tiling shoal_tiling_by(const shoal_shape *shape, const uint64_t *extents)
{
    shoal_tiling tiling = {*shape, .count = 1};
    for (size_t axis = 0; axis < shape->axes; axis++) {
        tiling.extents[axis] = shoal_max(1, shoal_min(extents[axis], shape->lengths[axis]));
        tiling.count *= shoal_divide_up(shape->lengths[axis], tiling.extents[axis]);
    }
    return tiling;
}

shoal_tiling shoal_tiling_in_order(const shoal_shape *shape, uint64_t most_values)
{
    uint64_t extents[SHOAL_MOST_AXES] = {0};
    for (size_t axis = shape->axes; axis-- > 0;) {
        const uint64_t length = shoal_max(1, shape->lengths[axis]);
        extents[axis] = shoal_divide_up(length, shoal_divide_up(length, shoal_max(1, most_values)));
        most_values /= length;
    }
    return shoal_tiling_by(shape, extents);
}

shoal_slab shoal_tiling_slab(const shoal_tiling *tiling, uint64_t index)
{
    shoal_slab slab = {0};
    for (size_t axis = tiling->shape.axes; axis-- > 0;) {
        const uint64_t length = tiling->shape.lengths[axis], extent = tiling->extents[axis];
        const uint64_t across = shoal_max(1, shoal_divide_up(length, extent)),
                       first = index % across * extent;
        slab.along[axis] = (shoal_range){first, shoal_min(extent, length - first)};
        index /= across;
    }
    return slab;
}
