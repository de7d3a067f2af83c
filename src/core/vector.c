#include "core/vector.h"

#include <stdlib.h>
#include <string.h>

void shoal_vector_append(shoal_vector *vector, const void *items, size_t count, size_t item_size)
{
    if (vector->out_of_memory || count == 0) return;
    if (count > vector->capacity - vector->count) {
        const size_t capacity = 2 * vector->count + count;
        void *grown = reallocarray(vector->items, capacity, item_size);
        if (!grown) {
            vector->out_of_memory = true;
            return;
        }
        vector->items = grown;
        vector->capacity = capacity;
    }
    memcpy((char *)vector->items + vector->count * item_size, items, count * item_size);
    vector->count += count;
}

void shoal_vector_free(shoal_vector *vector)
{
    free(vector->items);
    *vector = (shoal_vector){0};
}
