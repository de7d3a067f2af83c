/* A PLY file, in text or in either byte order, as records of numbers. All Local. Messages leave the path to
 * the caller. */
#ifndef SHOAL_PLY_RECORDS_H
#define SHOAL_PLY_RECORDS_H

#include "core/error.h"
#include "core/vector.h"

#include <stdint.h>
#include <zlib.h>

enum { SHOAL_PLY_MOST_ELEMENTS = 32, SHOAL_PLY_MOST_PROPERTIES = 256 };

typedef struct {
    const char *names[2];
    size_t size;
    double lowest, highest; /* of an integer; both are 0 for a real */
} shoal_ply_type;

typedef struct {
    char name[64];
    const shoal_ply_type *type, *count_type; /* only a list has the second */
    size_t first, count;                     /* among the values of the record last read */
} shoal_ply_property;

typedef struct {
    char name[64];
    uint64_t count;
    size_t property_count;
    shoal_ply_property properties[SHOAL_PLY_MOST_PROPERTIES];
} shoal_ply_element;

/* Starts as all zeros. */
typedef struct {
    gzFile stream;
    enum { SHOAL_PLY_UNSTATED, SHOAL_PLY_TEXT, SHOAL_PLY_LITTLE_ENDIAN, SHOAL_PLY_BIG_ENDIAN } format;
    uint64_t line_number;
    shoal_vector line, textures; /* the latter: the names in TextureFile comments, each with a terminator */
    shoal_vector values;         /* doubles */
    size_t element_count;
    shoal_ply_element elements[SHOAL_PLY_MOST_ELEMENTS];
} shoal_ply_file;

/* Reads the header. Close the file whatever this returns. */
shoal_status shoal_ply_file_open(const char *path, shoal_ply_file *file, shoal_error *err);
void shoal_ply_file_close(shoal_ply_file *file);
/* The elements come in the header's order, each with its count of records. Leaves the place to the caller. */
shoal_status shoal_ply_file_next(shoal_ply_file *file, shoal_ply_element *element, shoal_error *err);
/* Fails if records follow those that the header counts. */
shoal_status shoal_ply_file_check_end(shoal_ply_file *file, shoal_error *err);

#endif
