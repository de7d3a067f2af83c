#include "core/slab_source.h"

#include <stdlib.h>
#include <string.h>

static shoal_status read_flat(const shoal_slab_source *self, shoal_slab slab, void *values, shoal_error *err)
{
    const shoal_slab_source *original = self->context;
    const shoal_shape *shape = &original->shape;
    const shoal_range range = slab.along[0];
    shoal_status status = SHOAL_OK;
    for (uint64_t done = 0; !status && done < range.count;) {
        /* The largest slab that begins here. */
        uint64_t place = range.first + done, taken = 1;
        bool is_whole = true;
        for (size_t axis = shape->axes; axis-- > 0; place /= shape->lengths[axis]) {
            const uint64_t length = shape->lengths[axis], first = place % length;
            slab.along[axis] =
                (shoal_range){first, is_whole ? shoal_min(length - first, (range.count - done) / taken) : 1};
            taken *= slab.along[axis].count;
            is_whole &= slab.along[axis].count == length;
        }
        status =
            shoal_source_read(original, slab, (char *)values + done * shoal_type(shape->type)->bytes, err);
        done += taken;
    }
    return status;
}

shoal_slab_source shoal_source_flattened(const shoal_slab_source *original)
{
    return (shoal_slab_source){{original->shape.type, 1, {shoal_shape_values(&original->shape)}},
                               read_flat,
                               original,
                               original->is_shareable};
}

/* Inlined for each size, so that the copy is one instruction. Square pieces stay in the cache. */
static inline void transpose(char *to, uint64_t to_pitch, const char *from, uint64_t from_pitch,
                             uint64_t rows, uint64_t columns, size_t size)
{
    enum { SIDE = 16 };
    for (uint64_t top = 0; top < rows; top += SIDE)
        for (uint64_t left = 0; left < columns; left += SIDE)
            for (uint64_t row = top; row < shoal_min(rows, top + SIDE); row++)
                for (uint64_t column = left; column < shoal_min(columns, left + SIDE); column++)
                    memcpy(to + (row * to_pitch + column) * size, from + (column * from_pitch + row) * size,
                           size);
}

static void reverse_axes(const shoal_shape *shape, const char *from, char *to)
{
    const size_t size = shoal_type(shape->type)->bytes;
    const uint64_t rows = shape->lengths[0], columns = shape->lengths[shape->axes - 1];
    const uint64_t second = shape->axes > 2 ? shape->lengths[1] : 1,
                   third = shape->axes > 3 ? shape->lengths[2] : 1;
    const uint64_t planes = second * third;
    for (uint64_t plane = 0; plane < planes; plane++) {
        char *target = to + plane * columns * size;
        const char *source = from + (plane % third * second + plane / third) * rows * size;
        switch (size) {
        case 4: transpose(target, planes * columns, source, planes * rows, rows, columns, 4); break;
        case 8: transpose(target, planes * columns, source, planes * rows, rows, columns, 8); break;
        default: transpose(target, planes * columns, source, planes * rows, rows, columns, size);
        }
    }
}

static shoal_status read_transposed(const shoal_slab_source *self, shoal_slab slab, void *values,
                                    shoal_error *err)
{
    const shoal_shape part = shoal_slab_shape(&self->shape, slab);

    shoal_slab reversed = slab;
    for (size_t axis = 0; axis < part.axes; axis++) reversed.along[axis] = slab.along[part.axes - 1 - axis];
    char *original = malloc(shoal_shape_bytes(&part) + 1);
    const shoal_status status = original ? shoal_source_read(self->context, reversed, original, err)
                                         : SHOAL_NO_MEMORY(err, "an array");
    if (!status) reverse_axes(&part, original, values);
    free(original);
    return status;
}

bool shoal_source_is_transposed(const shoal_slab_source *source)
{
    return source->read == read_transposed;
}

shoal_slab_source shoal_source_transposed(const shoal_slab_source *original)
{
    if (shoal_source_is_transposed(original)) return *(const shoal_slab_source *)original->context;
    if (original->shape.axes < 2) return *original;
    shoal_slab_source source = {original->shape, read_transposed, original, original->is_shareable};
    for (size_t axis = 0; axis < source.shape.axes; axis++)
        source.shape.lengths[axis] = original->shape.lengths[source.shape.axes - 1 - axis];
    return source;
}

static shoal_status read_converted(const shoal_slab_source *self, shoal_slab slab, void *values,
                                   shoal_error *err)
{
    const shoal_slab_source *original = self->context;
    const shoal_shape part = shoal_slab_shape(&original->shape, slab);
    const shoal_value_type from = shoal_type(part.type)->part, to = self->shape.type;
    const uint64_t count = shoal_shape_values(&part) * shoal_type_parts(part.type);
    const uint64_t step = shoal_type_parts(to) / shoal_type_parts(part.type);
    const bool is_wide = shoal_type(to)->part == SHOAL_FLOAT64;
    void *stored = malloc(shoal_shape_bytes(&part) + 1);
    const shoal_status status =
        stored ? shoal_source_read(original, slab, stored, err) : SHOAL_NO_MEMORY(err, "an array");
    if (step > 1) memset(values, 0, count * shoal_type(to)->bytes);
    for (uint64_t i = 0; !status && i < count; i++)
        if (is_wide)
            ((double *)values)[i * step] = shoal_value_as_double(from, stored, i);
        else
            ((float *)values)[i * step] = (float)shoal_value_as_double(from, stored, i);
    free(stored);
    return status;
}

shoal_slab_source shoal_source_converted(const shoal_slab_source *original, shoal_value_type type)
{
    shoal_slab_source source = {original->shape, read_converted, original, original->is_shareable};
    source.shape.type = type;
    return type == original->shape.type ? *original : source;
}

static shoal_status read_memory(const shoal_slab_source *self, shoal_slab slab, void *values,
                                shoal_error *err)
{
    const size_t size = shoal_type(self->shape.type)->bytes;
    (void)err;
    if (slab.along[0].count)
        memcpy(values, (const char *)self->context + slab.along[0].first * size, slab.along[0].count * size);
    return SHOAL_OK;
}

shoal_slab_source shoal_source_in_memory(shoal_value_type type, const void *values, uint64_t count)
{
    return (shoal_slab_source){{type, 1, {count}}, read_memory, values, true};
}
