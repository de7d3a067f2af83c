/* The codecs behind picture_reader.h and picture_pieces.h. Messages leave the path to the caller. */
#ifndef SHOAL_PICTURE_FORMATS_H
#define SHOAL_PICTURE_FORMATS_H

#include "io/picture_pieces.h"
#include "io/picture_reader.h"

#define SHOAL_LACK_TIFF(err)                                                                                 \
    SHOAL_FAIL(err, SHOAL_EINPUT, "this build has no TIFF; build shoal with -DSHOAL_TIFF=ON")

typedef struct shoal_picture_decoder {
    size_t state_bytes; /* the reader's state starts as so many zeros */
    shoal_status (*open)(shoal_picture_reader *reader, shoal_error *err);
    shoal_status (*read)(shoal_picture_reader *reader, shoal_range rows, char *to, shoal_error *err);
    void (*close)(void *state); /* may be NULL */
} shoal_picture_decoder;

extern const shoal_picture_decoder shoal_png_decoder, shoal_jpeg_decoder, shoal_pgm_decoder,
    shoal_tiff_decoder;

shoal_status shoal_picture_refuse(const char *format, const char *cause, shoal_error *err);
/* Refuses a file that is shorter than the least that its shape could be stored in. */
shoal_status shoal_picture_check_claim(const shoal_picture_reader *reader, double least_bytes,
                                       shoal_error *err);

/* The samples of one piece, which lie among whole rows of the picture. */
typedef struct {
    const unsigned char *first;
    uint64_t y, width, height;
} shoal_patch;

typedef struct {
    /* Refuses the shape, or adjusts a layout of strips to the format. */
    shoal_status (*lay_out)(shoal_picture_layout *layout, shoal_error *err);
    /* Returns bytes that the caller frees, or NULL if memory ran out. */
    unsigned char *(*encode)(const shoal_picture_layout *layout, shoal_patch patch, shoal_piece_note *note);
    bool (*seal)(const shoal_picture_layout *layout, const shoal_piece_note *notes, int file, uint64_t end);
} shoal_picture_encoder;

extern const shoal_picture_encoder shoal_png_encoder, shoal_jpeg_encoder, shoal_tiff_encoder;

/* Returns margin bytes, the *size deflated ones and room for another margin, or NULL if memory ran out. They
 * are a whole zlib stream, or else bare blocks that others may follow. */
unsigned char *shoal_picture_deflate(const unsigned char *bytes, uint64_t *size, bool is_whole,
                                     size_t margin);

#endif
