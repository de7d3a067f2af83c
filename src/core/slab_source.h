/* Anything that gives slabs of an array, and other ways to see one. All Local. */
#ifndef SHOAL_SLAB_SOURCE_H
#define SHOAL_SLAB_SOURCE_H

#include "core/shape.h"

typedef struct shoal_slab_source shoal_slab_source;

struct shoal_slab_source {
    shoal_shape shape;
    shoal_status (*read)(const shoal_slab_source *self, shoal_slab slab, void *values, shoal_error *err);
    const void *context;
    bool is_shareable; /* threads may read parts of a slab at the same time */
};

static inline shoal_status shoal_source_read(const shoal_slab_source *source, shoal_slab slab, void *values,
                                             shoal_error *err)
{
    /* An empty array may still have an enormous axis. */
    return shoal_slab_values(&source->shape, slab) ? source->read(source, slab, values, err) : SHOAL_OK;
}

/* Each of these borrows the original. With one axis: */
shoal_slab_source shoal_source_flattened(const shoal_slab_source *original);
/* With the axes in reverse order: */
shoal_slab_source shoal_source_transposed(const shoal_slab_source *original);
/* As floats, or complex numbers, which complex ones must stay: */
shoal_slab_source shoal_source_converted(const shoal_slab_source *original, shoal_value_type type);
/* If it is, its own transpose is the faster to read. */
bool shoal_source_is_transposed(const shoal_slab_source *source);
/* Borrows the values, which have one axis. */
shoal_slab_source shoal_source_in_memory(shoal_value_type type, const void *values, uint64_t count);

#endif
