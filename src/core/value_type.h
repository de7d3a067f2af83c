/* The types of the values in files and on devices. */
#ifndef SHOAL_VALUE_TYPE_H
#define SHOAL_VALUE_TYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SHOAL_FLOAT64,
    SHOAL_INT64,
    SHOAL_FLOAT32,
    SHOAL_UINT32,
    SHOAL_UINT16,
    SHOAL_UINT8,
    SHOAL_UINT64,
    SHOAL_INT32,
    SHOAL_INT16,
    SHOAL_INT8,
    SHOAL_COMPLEX64,
    SHOAL_COMPLEX128,
    SHOAL_TEXT /* in a store alone: a row is width bytes of UTF-8, padded with zeros */
} shoal_value_type;

typedef struct {
    const char *name, *opencl_name; /* "uint8" and "uchar"; for a complex type, the latter is of one part */
    size_t bytes;
    char kind;             /* as in NumPy: f, c, i or u */
    shoal_value_type part; /* itself, unless it is complex */
} shoal_type_traits;

const shoal_type_traits *shoal_type(shoal_value_type type);
/* Both return false if there is no such type of number. */
bool shoal_type_find(char kind, size_t bytes, shoal_value_type *type);
bool shoal_type_named(const char *name, shoal_value_type *type);

static inline bool shoal_type_is_integer(shoal_value_type type)
{
    return shoal_type(type)->kind == 'i' || shoal_type(type)->kind == 'u';
}

/* 2 for a complex type, else 1. */
static inline size_t shoal_type_parts(shoal_value_type type)
{
    return shoal_type(type)->kind == 'c' ? 2 : 1;
}

/* Itself unless it is an integer type: then float64 for 64 bits, and float32 for fewer. */
static inline shoal_value_type shoal_type_inexact(shoal_value_type type)
{
    return !shoal_type_is_integer(type) ? type : shoal_type(type)->bytes == 8 ? SHOAL_FLOAT64 : SHOAL_FLOAT32;
}

/* The nearest double to values[index], or to its real part. */
double shoal_value_as_double(shoal_value_type type, const void *values, uint64_t index);

#endif
