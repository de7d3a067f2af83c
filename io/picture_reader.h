/* Reads a PNG, JPEG, TIFF or PGM file some rows at a time, so that it may be larger than memory. All Local,
 * and safe in a thread. Messages leave the path to the caller. */
#ifndef SHOAL_PICTURE_READER_H
#define SHOAL_PICTURE_READER_H

#include "core/numbers.h"
#include "io/files.h"
#include "io/picture.h"

typedef enum {
    SHOAL_AS_PHOTOGRAPH, /* colours and alpha, of a TIFF file's first page */
    SHOAL_AS_DATA        /* every band, with signed or wide samples as floats; a stack of pages is refused */
} shoal_picture_purpose;

typedef struct {
    shoal_picture shape; /* with no samples */
    uint64_t band_rows;  /* so many rows are decoded together */
    bool is_compressed;

    /* The rest is the decoders'. */
    shoal_path path;
    shoal_picture_purpose purpose;
    FILE *stream;
    uint64_t file_bytes;
    const struct shoal_picture_decoder *decoder;
    void *state;
    bool is_sequential; /* the decoder can give only next_row and those after it, with none left out */
    uint64_t next_row;
} shoal_picture_reader;

/* The content decides the format, not the name. Close it whatever this returns. */
shoal_status shoal_picture_open(const char *path, shoal_picture_purpose purpose, shoal_picture_reader *reader,
                                shoal_error *err);
/* In any order, though going back may mean decoding from the top. */
shoal_status shoal_picture_read_rows(shoal_picture_reader *reader, shoal_range rows, void *to,
                                     shoal_error *err);
/* Accepts one that is all zeros, or closed. */
void shoal_picture_close(shoal_picture_reader *reader);

#endif
