/* What the two halves of the TIFF decoder share: one reads the tags, and the other the rows. */
#ifndef SHOAL_PICTURE_TIFF_H
#define SHOAL_PICTURE_TIFF_H

#include "io/picture_formats.h"

#include <tiffio.h>

enum { SHOAL_MOST_TIFF_WORKERS = 16 };

/* The library's handles serve one thread each. */
typedef struct {
    TIFF *tiff;
    char cause[1024]; /* its last complaint */
    char *piece;
} shoal_tiff_worker;

/* A piece is a strip or a tile, and holds every sample of its pixels or only one. A band is a row of pieces.
 */
typedef struct {
    shoal_tiff_worker workers[SHOAL_MOST_TIFF_WORKERS];
    size_t worker_count;
    uint16_t bits, samples, format, photometric, planes;
    uint32_t piece_width, piece_height;
    size_t piece_samples, sample_bytes; /* once decoded */
    bool is_converted; /* palettes, single bits, YCbCr and the like, which become 8-bit colours */
    bool is_direct;    /* the file holds the rows as they are wanted */
    char *band;
    shoal_range band_rows;
} shoal_tiff_state;

static inline bool shoal_tiff_has_picture_type(const shoal_tiff_state *own)
{
    if (own->format == SAMPLEFORMAT_IEEEFP) return own->bits == 32;
    return own->format == SAMPLEFORMAT_UINT && (own->bits == 8 || own->bits == 16);
}

shoal_status shoal_tiff_open_worker(const shoal_picture_reader *reader, shoal_tiff_worker *w,
                                    shoal_error *err);
shoal_status shoal_tiff_read_rows(shoal_picture_reader *reader, shoal_range rows, char *to, shoal_error *err);

#endif
