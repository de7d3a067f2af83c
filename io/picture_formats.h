/* The codecs behind picture.h. Messages leave the path to the caller. */
#ifndef SHOAL_PICTURE_FORMATS_H
#define SHOAL_PICTURE_FORMATS_H

#include "io/picture.h"

#include <stdio.h>

/* A reader calls this once it knows the picture's shape: it applies the limits, and allocates if asked. */
shoal_status shoal_picture_begin(shoal_picture *picture, bool wants_samples, shoal_error *err);
shoal_status shoal_picture_refuse(const char *format, const char *cause, shoal_error *err);

/* Readers start at the beginning of the stream. The caller frees the samples whatever they return. */
shoal_status shoal_png_read(FILE *stream, bool wants_samples, shoal_picture *picture, shoal_error *err);
shoal_status shoal_jpeg_read(FILE *stream, bool wants_samples, shoal_picture *picture, shoal_error *err);
shoal_status shoal_tiff_read(FILE *stream, bool wants_samples, shoal_picture *picture, shoal_error *err);

shoal_status shoal_png_write(FILE *stream, const shoal_picture *picture, shoal_error *err);
shoal_status shoal_tiff_write(FILE *stream, const shoal_picture *picture, shoal_error *err);

static inline void *shoal_picture_row(const shoal_picture *picture, size_t y)
{
    return (char *)picture->samples + y * (size_t)picture->width * (size_t)picture->channels * picture->type;
}

#endif
