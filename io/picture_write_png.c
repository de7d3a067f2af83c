/* libpng compresses a picture in one go, on one thread. Here each piece is a chunk of deflate blocks that
 * refer to nothing before them, and the stream's checksum is put together from theirs. */
#include "io/picture_formats.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK_HEAD = 8, CHUNK_FRAME = 12, SIGNATURE = 8, HEADER = 13, STREAM_HEAD = 2 };
enum { FILTER_SUB = 1, FILTER_PAETH = 4 };

static void put_word(unsigned char *to, uint64_t value)
{
    memcpy(to, &(uint32_t){htobe32((uint32_t)value)}, sizeof(uint32_t));
}

/* Frames the data that lies at chunk + CHUNK_HEAD, and returns the end of the chunk. */
static unsigned char *frame(unsigned char *chunk, const char kind[4], uint64_t size)
{
    put_word(chunk, size);
    memcpy(chunk + 4, kind, 4);
    put_word(chunk + CHUNK_HEAD + size, crc32_z(0, chunk + 4, size + 4));
    return chunk + size + CHUNK_FRAME;
}

static shoal_status lay_out(shoal_picture_layout *layout, shoal_error *err)
{
    layout->head_bytes = SIGNATURE + HEADER + STREAM_HEAD + 2 * CHUNK_FRAME;
    if (layout->shape.channels <= 4) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "PNG holds at most 4 channels, not %d; write .tif or .npy",
                      layout->shape.channels);
}

static unsigned char predict(short left, short above, short corner)
{
    const short to_left = (short)abs(above - corner), to_above = (short)abs(left - corner);
    const short to_corner = (short)abs(left + above - 2 * corner);
    const short other = (short)(to_above <= to_corner ? above : corner);
    return (unsigned char)(((to_left <= to_above) & (to_left <= to_corner)) ? left : other);
}

/* The first row of a piece does without the one above. */
static void filter_row(const unsigned char *restrict row, const unsigned char *restrict above, size_t size,
                       size_t pixel, unsigned char *restrict to)
{
    enum { RUN = 16 }; /* a loop of a known length is vectorised without -O3 */
    *to++ = above ? FILTER_PAETH : FILTER_SUB;
    size_t i = 0;
    for (; i < pixel; i++) to[i] = (unsigned char)(row[i] - (above ? above[i] : 0));
    for (; above && i + RUN <= size; i += RUN)
        for (size_t k = 0; k < RUN; k++)
            to[i + k] =
                (unsigned char)(row[i + k] - predict(row[i + k - pixel], above[i + k], above[i + k - pixel]));
    for (; i < size; i++)
        to[i] = (unsigned char)(row[i] - (above ? predict(row[i - pixel], above[i], above[i - pixel])
                                                : row[i - pixel]));
}

static unsigned char *encode(const shoal_picture_layout *layout, shoal_patch patch, shoal_piece_note *note)
{
    const size_t row_bytes = shoal_picture_row_bytes(&layout->shape);
    uint64_t size = patch.height * (row_bytes + 1);
    unsigned char *filtered = malloc(size);
    if (!filtered) return NULL;
    for (size_t y = 0; y < patch.height; y++) {
        const unsigned char *row = patch.first + y * row_bytes;
        unsigned char *to = filtered + y * (row_bytes + 1);
        filter_row(row, y ? row - row_bytes : NULL, row_bytes, row_bytes / patch.width, to);
        /* The filters treat a sample's two bytes apart, so these can be put in order afterwards. */
        if (layout->shape.type == SHOAL_SAMPLE_UINT16 && BYTE_ORDER == LITTLE_ENDIAN)
            for (size_t i = 1; i < row_bytes; i += 2) {
                const unsigned char low = to[i];
                to[i] = to[i + 1];
                to[i + 1] = low;
            }
    }
    note->checksum = adler32_z(1, filtered, size);
    unsigned char *chunk = shoal_picture_deflate(filtered, &size, false, CHUNK_HEAD);
    free(filtered);
    if (chunk) note->size = (uint64_t)(frame(chunk, "IDAT", size) - chunk);
    return chunk;
}

static bool seal(const shoal_picture_layout *layout, const shoal_piece_note *notes, int file, uint64_t end)
{
    static const unsigned char colour_types[] = {0, 4, 2, 6}, stream_head[] = {0x78, 0x01},
                               last_block[] = {3, 0};
    const shoal_picture *shape = &layout->shape;
    const uint64_t height = (uint64_t)shape->height;
    unsigned char head[64] = "\x89PNG\r\n\x1A\n", tail[32], *header = head + SIGNATURE + CHUNK_HEAD;
    put_word(header, (uint64_t)shape->width);
    put_word(header + 4, height);
    header[8] = (unsigned char)(8 * shape->type);
    header[9] = colour_types[shape->channels - 1];
    unsigned char *chunk = frame(head + SIGNATURE, "IHDR", HEADER);
    memcpy(chunk + CHUNK_HEAD, stream_head, STREAM_HEAD);
    frame(chunk, "IDAT", STREAM_HEAD);

    uLong checksum = 1;
    for (uint64_t y = 0; y < height; y += layout->piece_height) {
        const uint64_t size =
            shoal_min(layout->piece_height, height - y) * (shoal_picture_row_bytes(shape) + 1);
        checksum = adler32_combine(checksum, notes[y / layout->piece_height].checksum, (z_off_t)size);
    }
    memcpy(tail + CHUNK_HEAD, last_block, sizeof last_block);
    put_word(tail + CHUNK_HEAD + sizeof last_block, checksum);
    const unsigned char *stop = frame(frame(tail, "IDAT", sizeof last_block + sizeof(uint32_t)), "IEND", 0);
    return shoal_file_write_at(file, 0, layout->head_bytes, head) &&
           shoal_file_write_at(file, end, (uint64_t)(stop - tail), tail);
}

const shoal_picture_encoder shoal_png_encoder = {lay_out, encode, seal};
