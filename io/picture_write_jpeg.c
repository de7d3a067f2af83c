/* Each piece is one restart interval. The library encodes it as a picture by itself, and only the first keeps
 * its header. */
#include "io/picture_formats.h"

#include <jpeglib.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 8, COLOUR_BLOCK = 16, START_OF_FRAME = 0xC0, START_OF_SCAN = 0xDA };

static shoal_status lay_out(shoal_picture_layout *layout, shoal_error *err)
{
    const shoal_picture *shape = &layout->shape;
    layout->piece_height = shoal_divide_up(layout->piece_height, COLOUR_BLOCK) * COLOUR_BLOCK;
    const uint64_t most_rows = UINT16_MAX / shoal_divide_up(layout->piece_width, BLOCK) / 2 * COLOUR_BLOCK;
    layout->piece_height = shoal_min(layout->piece_height, most_rows); /* an interval's length has 16 bits */
    if (shape->channels != 1 && shape->channels != 3)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "JPEG holds 1 or 3 channels, not %d; write .tif or .png",
                          shape->channels);
    if (shape->width > JPEG_MAX_DIMENSION || shape->height > JPEG_MAX_DIMENSION)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "JPEG holds at most %ld pixels a side, not %d by %d; write .tif or .png",
                          JPEG_MAX_DIMENSION, shape->width, shape->height);
    return SHOAL_OK;
}

typedef struct {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr handler;
    jmp_buf on_failure;
    unsigned char *bytes;
    unsigned long size;
} encoder;

static void fail(j_common_ptr jpeg)
{
    longjmp(((encoder *)jpeg->client_data)->on_failure, 1);
}

static bool compress_alone(encoder *own, const shoal_picture_layout *layout, shoal_patch patch)
{
    struct jpeg_compress_struct *jpeg = &own->jpeg;
    if (setjmp(own->on_failure)) return false;
    jpeg_create_compress(jpeg);
    jpeg_mem_dest(jpeg, &own->bytes, &own->size);
    jpeg->image_width = (JDIMENSION)patch.width;
    jpeg->image_height = (JDIMENSION)patch.height;
    jpeg->input_components = layout->shape.channels;
    jpeg->in_color_space = layout->shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, layout->style.quality, TRUE);
    jpeg->restart_in_rows = (int)layout->piece_height / (BLOCK * jpeg->comp_info[0].v_samp_factor);
    jpeg_start_compress(jpeg, TRUE);
    for (size_t y = 0; y < patch.height; y++)
        jpeg_write_scanlines(
            jpeg, &(JSAMPROW){(JSAMPROW)patch.first + y * shoal_picture_row_bytes(&layout->shape)}, 1);
    jpeg_finish_compress(jpeg);
    return true;
}

static unsigned char *skip_segment(unsigned char *marker)
{
    return marker + 2 + (marker[2] << 8 | marker[3]);
}

static unsigned char *find_segment(unsigned char *picture, int kind)
{
    unsigned char *marker = picture + 2;
    while (marker[1] != kind) marker = skip_segment(marker);
    return marker;
}

static unsigned char *encode(const shoal_picture_layout *layout, shoal_patch patch, shoal_piece_note *note)
{
    encoder own = {0};
    own.jpeg.client_data = &own;
    own.jpeg.err = jpeg_std_error(&own.handler);
    own.handler.error_exit = fail;
    const bool is_done = compress_alone(&own, layout, patch);
    jpeg_destroy_compress(&own.jpeg);
    if (!is_done) return NULL; /* after a failure, the library does not say where its buffer is */

    const uint64_t height = (uint64_t)layout->shape.height;
    if (patch.y + patch.height < height) /* in place of the end of the picture */
        own.bytes[own.size - 1] = (unsigned char)(JPEG_RST0 + patch.y / layout->piece_height % 8);
    unsigned char *frame = find_segment(own.bytes, START_OF_FRAME);
    frame[5] = (unsigned char)(height >> 8);
    frame[6] = (unsigned char)height;
    const unsigned char *kept = patch.y ? skip_segment(find_segment(own.bytes, START_OF_SCAN)) : own.bytes;
    note->size = own.size - (uint64_t)(kept - own.bytes);
    return memmove(own.bytes, kept, note->size);
}

static bool seal(const shoal_picture_layout *layout, const shoal_piece_note *notes, int file, uint64_t end)
{
    (void)layout, (void)notes, (void)file, (void)end;
    return true; /* the first piece has the header, and the last has the end */
}

const shoal_picture_encoder shoal_jpeg_encoder = {lay_out, encode, seal};
