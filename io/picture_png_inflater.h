/* libpng inflates a picture and undoes its filters on one thread. This inflates on another, and hands libpng
 * the same data as a stream that is not compressed, in chunks whose checksums it must not test. All Local. */
#ifndef SHOAL_PICTURE_PNG_INFLATER_H
#define SHOAL_PICTURE_PNG_INFLATER_H

#include "core/error.h"

#include <stdio.h>

typedef struct shoal_png_inflater shoal_png_inflater;

/* Borrows the stream, which is just past the length and name of the first IDAT. Free *out whatever this
 * returns. */
shoal_status shoal_png_inflater_start(FILE *stream, shoal_png_inflater **out, shoal_error *err);
/* What libpng would have read from there on. */
shoal_status shoal_png_inflater_read(shoal_png_inflater *own, unsigned char *to, size_t size,
                                     shoal_error *err);
/* Accepts NULL. */
void shoal_png_inflater_free(shoal_png_inflater *inflater);

#endif
