#include "core/tasks.h"
#include "io/picture_formats.h"

#include <stdlib.h>
#include <zlib.h>

static const shoal_picture_encoder *const encoders[SHOAL_PICTURE_FORMATS] = {
    &shoal_png_encoder,
    &shoal_jpeg_encoder,
#ifdef SHOAL_TIFF
    &shoal_tiff_encoder,
#endif
};

shoal_picture_format shoal_picture_format_of(const char *path)
{
    if (shoal_file_has_extension(path, ".png")) return SHOAL_PNG;
    if (shoal_file_has_extension(path, ".jpg") || shoal_file_has_extension(path, ".jpeg")) return SHOAL_JPEG;
    if (shoal_file_has_extension(path, ".tif") || shoal_file_has_extension(path, ".tiff"))
        return SHOAL_TIFF_FILE;
    return SHOAL_PICTURE_FORMATS;
}

shoal_status shoal_picture_lay_out(const shoal_picture *shape, shoal_picture_style style,
                                   uint64_t strip_bytes, shoal_picture_layout *layout, shoal_error *err)
{
    const uint64_t rows = shoal_max(1, strip_bytes / shoal_picture_row_bytes(shape));
    *layout = (shoal_picture_layout){*shape, style, (uint64_t)shape->width,
                                     shoal_min(rows, (uint64_t)shape->height)};
    return encoders[style.format] ? encoders[style.format]->lay_out(layout, err) : SHOAL_LACK_TIFF(err);
}

unsigned char *shoal_picture_deflate(const unsigned char *bytes, uint64_t *size, bool is_whole, size_t margin)
{
    enum { MEMORY_LEVEL = 8, FLUSH_BYTES = 16 };
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = (uInt)*size};
    /* Photographs have few repeats, so a search for them costs much and gains little. */
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, is_whole ? MAX_WBITS : -MAX_WBITS, MEMORY_LEVEL,
                     Z_RLE) != Z_OK)
        return NULL;
    stream.avail_out = (uInt)deflateBound(&stream, *size) + FLUSH_BYTES;
    unsigned char *deflated = malloc(stream.avail_out + 2 * margin);
    if (deflated) {
        stream.next_out = deflated + margin;
        deflate(&stream, is_whole ? Z_FINISH : Z_SYNC_FLUSH);
        *size = stream.total_out;
    }
    deflateEnd(&stream);
    return deflated;
}

typedef struct {
    const shoal_picture_layout *layout;
    shoal_range rows;
    const unsigned char *samples;
    shoal_pieces *pieces;
    uint64_t across;
} encoding;

static shoal_status encode_piece(void *context, size_t index, shoal_error *err)
{
    const encoding *e = context;
    const shoal_picture_layout *layout = e->layout;
    const uint64_t width = (uint64_t)layout->shape.width, row_bytes = shoal_picture_row_bytes(&layout->shape);
    const uint64_t x = index % e->across * layout->piece_width, y = index / e->across * layout->piece_height;
    const shoal_patch patch = {e->samples + y * row_bytes + x * (row_bytes / width), e->rows.first + y,
                               shoal_min(layout->piece_width, width - x),
                               shoal_min(layout->piece_height, e->rows.count - y)};
    e->pieces->bytes[index] = encoders[layout->style.format]->encode(layout, patch, &e->pieces->notes[index]);
    return e->pieces->bytes[index] ? SHOAL_OK : SHOAL_NO_MEMORY(err, "an encoder");
}

shoal_status shoal_pieces_encode(const shoal_picture_layout *layout, shoal_range rows, const void *samples,
                                 shoal_pieces *pieces, shoal_error *err)
{
    encoding e = {layout, rows, samples, pieces,
                  shoal_divide_up((uint64_t)layout->shape.width, layout->piece_width)};
    const size_t count = e.across * shoal_divide_up(rows.count, layout->piece_height);
    *pieces =
        (shoal_pieces){0, calloc(count + 1, sizeof *pieces->notes), calloc(count + 1, sizeof *pieces->bytes)};
    if (!pieces->notes || !pieces->bytes) return SHOAL_NO_MEMORY(err, "an encoder");
    pieces->count = count;
    const shoal_status status = shoal_tasks_run(encode_piece, &e, count, err);
    for (size_t i = 0; i < count; i++) pieces->total_bytes += pieces->notes[i].size;
    return status;
}

bool shoal_pieces_write(const shoal_pieces *pieces, int file, uint64_t offset)
{
    for (size_t i = 0; i < pieces->count; offset += pieces->notes[i++].size)
        if (!shoal_file_write_at(file, offset, pieces->notes[i].size, pieces->bytes[i])) return false;
    return true;
}

void shoal_pieces_free(shoal_pieces *pieces)
{
    for (size_t i = 0; i < pieces->count; i++) free(pieces->bytes[i]);
    free(pieces->bytes);
    free(pieces->notes);
    *pieces = (shoal_pieces){0};
}

bool shoal_picture_seal(const shoal_picture_layout *layout, const shoal_piece_note *notes, int file,
                        uint64_t end)
{
    return encoders[layout->style.format]->seal(layout, notes, file, end);
}
