#include "core/value_type.h"

#include <string.h>

static const shoal_type_traits types[] = {
    [SHOAL_FLOAT64] = {"float64", "double", 8, 'f', SHOAL_FLOAT64},
    [SHOAL_FLOAT32] = {"float32", "float", 4, 'f', SHOAL_FLOAT32},
    [SHOAL_COMPLEX128] = {"complex128", "double", 16, 'c', SHOAL_FLOAT64},
    [SHOAL_COMPLEX64] = {"complex64", "float", 8, 'c', SHOAL_FLOAT32},
    [SHOAL_INT64] = {"int64", "long", 8, 'i', SHOAL_INT64},
    [SHOAL_INT32] = {"int32", "int", 4, 'i', SHOAL_INT32},
    [SHOAL_INT16] = {"int16", "short", 2, 'i', SHOAL_INT16},
    [SHOAL_INT8] = {"int8", "char", 1, 'i', SHOAL_INT8},
    [SHOAL_UINT64] = {"uint64", "ulong", 8, 'u', SHOAL_UINT64},
    [SHOAL_UINT32] = {"uint32", "uint", 4, 'u', SHOAL_UINT32},
    [SHOAL_UINT16] = {"uint16", "ushort", 2, 'u', SHOAL_UINT16},
    [SHOAL_UINT8] = {"uint8", "uchar", 1, 'u', SHOAL_UINT8},
    [SHOAL_TEXT] = {"text", "char", 1, 'S', SHOAL_TEXT}};

const shoal_type_traits *shoal_type(shoal_value_type type)
{
    return &types[type];
}

bool shoal_type_find(char kind, size_t bytes, shoal_value_type *type)
{
    for (*type = 0; *type < SHOAL_TEXT; ++*type)
        if (types[*type].kind == kind && types[*type].bytes == bytes) return true;
    return false;
}

bool shoal_type_named(const char *name, shoal_value_type *type)
{
    for (*type = 0; *type < SHOAL_TEXT; ++*type)
        if (strcmp(types[*type].name, name) == 0) return true;
    return false;
}

double shoal_value_as_double(shoal_value_type type, const void *values, uint64_t index)
{
    index *= shoal_type_parts(type);
    switch (types[type].part) {
    case SHOAL_FLOAT64: return ((const double *)values)[index];
    case SHOAL_FLOAT32: return ((const float *)values)[index];
    case SHOAL_INT64: return (double)((const int64_t *)values)[index];
    case SHOAL_INT32: return ((const int32_t *)values)[index];
    case SHOAL_INT16: return ((const int16_t *)values)[index];
    case SHOAL_INT8: return ((const int8_t *)values)[index];
    case SHOAL_UINT64: return (double)((const uint64_t *)values)[index];
    case SHOAL_UINT32: return ((const uint32_t *)values)[index];
    case SHOAL_UINT16: return ((const uint16_t *)values)[index];
    default: return ((const uint8_t *)values)[index];
    }
}
