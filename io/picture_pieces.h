/* Writes a picture as pieces that are encoded each by itself and then laid end to end, so that threads and
 * ranks share the work and a file can be continued. All Local, and safe in threads. Messages leave the path
 * to the caller. */
#ifndef SHOAL_PICTURE_PIECES_H
#define SHOAL_PICTURE_PIECES_H

#include "core/numbers.h"
#include "io/picture.h"

typedef enum { SHOAL_PNG, SHOAL_JPEG, SHOAL_TIFF_FILE, SHOAL_PICTURE_FORMATS } shoal_picture_format;

typedef struct {
    shoal_picture_format format;
    int quality;        /* of a JPEG, from 1 to 100 */
    uint64_t tile_side; /* of a TIFF: a multiple of 16, or 0 for strips */
    bool is_compressed; /* a TIFF */
} shoal_picture_style;

typedef struct {
    shoal_picture shape;
    shoal_picture_style style;
    uint64_t piece_width, piece_height;
    uint64_t head_bytes; /* before the first piece; shoal_picture_seal fills them */
    bool is_plain;       /* the rows go into the file as they are, and there is nothing to encode */
} shoal_picture_layout;

/* SHOAL_PICTURE_FORMATS if the extension names none. */
shoal_picture_format shoal_picture_format_of(const char *path);
/* Strips hold about strip_bytes of samples. Refuses a shape that the format cannot hold. */
shoal_status shoal_picture_lay_out(const shoal_picture *shape, shoal_picture_style style,
                                   uint64_t strip_bytes, shoal_picture_layout *layout, shoal_error *err);

/* What sealing needs to know of a piece. */
typedef struct {
    uint64_t size, checksum;
} shoal_piece_note;

typedef struct {
    size_t count;
    shoal_piece_note *notes;
    unsigned char **bytes;
    uint64_t total_bytes;
} shoal_pieces;

/* The rows begin and end with pieces. Free *pieces whatever this returns. */
shoal_status shoal_pieces_encode(const shoal_picture_layout *layout, shoal_range rows, const void *samples,
                                 shoal_pieces *pieces, shoal_error *err);
/* False with errno set. */
bool shoal_pieces_write(const shoal_pieces *pieces, int file, uint64_t offset);
/* Leaves none behind. */
void shoal_pieces_free(shoal_pieces *pieces);

/* Completes a file whose pieces stop at end. A plain one needs no notes. False with errno set. */
bool shoal_picture_seal(const shoal_picture_layout *layout, const shoal_piece_note *notes, int file,
                        uint64_t end);

#endif
