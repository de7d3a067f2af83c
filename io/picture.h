/* PNG, JPEG, TIFF and PGM files. Pixels come as stored: orientation tags and colour profiles are not applied.
 * All Local, and safe in threads. Messages name the file. */
#ifndef SHOAL_PICTURE_H
#define SHOAL_PICTURE_H

#include "core/error.h"

#include <stdbool.h>
#include <stddef.h>

enum { SHOAL_PICTURE_LONGEST_SIDE = 1 << 17, SHOAL_PICTURE_MOST_PIXELS = 1 << 30 };

/* The value is the size of a sample in bytes. */
typedef enum { SHOAL_SAMPLE_UINT8 = 1, SHOAL_SAMPLE_UINT16 = 2, SHOAL_SAMPLE_FLOAT = 4 } shoal_sample_type;

typedef struct {
    int width, height;
    int channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGB and alpha, which is not premultiplied */
    shoal_sample_type type;
    void *samples; /* rows from the top, with no padding; channels interleaved */
    bool is_bands; /* the channels, however many, are neither colours nor alpha; never so from
                      shoal_picture_read */
} shoal_picture;

/* Applies the limits. The message leaves the path to the caller. */
shoal_status shoal_picture_check_size(double width, double height, shoal_error *err);
size_t shoal_picture_row_bytes(const shoal_picture *picture);
size_t shoal_picture_bytes(const shoal_picture *picture);
/* Gives a picture whose other members are set its samples, which the caller frees. */
shoal_status shoal_picture_allocate(shoal_picture *picture, shoal_error *err);

/* Reads the header alone, and leaves the samples NULL. The content decides the format, not the name. */
shoal_status shoal_picture_inspect(const char *path, shoal_picture *picture, shoal_error *err);
/* The caller frees the samples, which are NULL after a failure. */
shoal_status shoal_picture_read(const char *path, shoal_picture *picture, shoal_error *err);
/* The format follows the extension: .png for integers, .tif or .tiff for any type. The file appears whole. */
shoal_status shoal_picture_write(const char *path, const shoal_picture *picture, shoal_error *err);

#endif
