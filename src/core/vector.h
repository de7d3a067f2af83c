/* A growing array. A failed allocation is remembered, so that a builder checks once, when it is done. */
#ifndef SHOAL_VECTOR_H
#define SHOAL_VECTOR_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as all zeros. Every item of one vector has the same type. */
typedef struct {
    void *items;
    size_t count, capacity;
    bool out_of_memory;
} shoal_vector;

void shoal_vector_append(shoal_vector *vector, const void *items, size_t count, size_t item_size);
/* Leaves an empty vector behind. */
void shoal_vector_free(shoal_vector *vector);

#define SHOAL_VECTOR_PUSH(vector, item) shoal_vector_append(vector, item, 1, sizeof *(item))

#endif
