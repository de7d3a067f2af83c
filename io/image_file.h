/* An image in any file that can hold one: a picture, or an array of rows, columns and perhaps channels. All
 * Local. Messages name the file. */
#ifndef SHOAL_IMAGE_FILE_H
#define SHOAL_IMAGE_FILE_H

#include "io/array_file.h"
#include "io/picture_reader.h"

enum { SHOAL_IMAGE_MOST_ROWS = 1 << 30, SHOAL_IMAGE_LONGEST_ROW = 1 << 28, SHOAL_IMAGE_MOST_CHANNELS = 1024 };

typedef struct {
    const char *name;
    shoal_picture shape; /* with no samples; a type other than uint8 and uint16 is read as float */
    uint64_t band_rows;  /* so many rows are decoded together */
    bool is_compressed, is_thread_safe;
    shoal_picture_reader picture;
    shoal_array_file *array;
    char *decoded; /* all its samples, if someone has read them ahead; the file frees them */
} shoal_image_file;

/* Whether a file in a folder counts as an image, by its extension. */
bool shoal_image_file_is_named(const char *name);
/* Applies the limits. The message leaves the name to the caller. */
shoal_status shoal_image_check_size(uint64_t width, uint64_t height, uint64_t channels, shoal_error *err);
shoal_value_type shoal_image_value_type(shoal_sample_type type);
/* A single channel has no axis. */
shoal_shape shoal_image_array_shape(const shoal_picture *shape);

/* Borrows the name. Close the file whatever this returns. */
shoal_status shoal_image_file_open(const char *name, shoal_image_file *file, shoal_error *err);
shoal_status shoal_image_file_read(shoal_image_file *file, shoal_range rows, void *to, shoal_error *err);
/* Accepts one that is all zeros, or closed. */
void shoal_image_file_close(shoal_image_file *file);

#endif
