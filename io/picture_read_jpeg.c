#include "io/picture_formats.h"

#include <jpeglib.h>

#include <jerror.h> /* after jpeglib.h, whose settings decide what it declares */
#include <setjmp.h>

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr handler;
    jmp_buf on_failure;
    shoal_error *err;
} decoder;

static void fail(j_common_ptr jpeg)
{
    decoder *own = jpeg->client_data;
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    shoal_picture_refuse("JPEG", cause, own->err);
    longjmp(own->on_failure, 1);
}

/* The library only warns of lost data, and paints it grey. Its other warnings are of harmless quirks. */
static void fail_if_data_is_lost(j_common_ptr jpeg, int level)
{
    const int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                      code == JWRN_MUST_RESYNC))
        fail(jpeg);
}

static shoal_status open_jpeg(shoal_picture_reader *reader, shoal_error *err)
{
    enum { MOST_PIXELS_A_BYTE = 8 * DCTSIZE2 }; /* a block takes at least a bit */
    decoder *own = reader->state;
    struct jpeg_decompress_struct *jpeg = &own->jpeg;
    own->err = err;
    jpeg->client_data = own;
    jpeg->err = jpeg_std_error(&own->handler);
    own->handler.error_exit = fail;
    own->handler.emit_message = fail_if_data_is_lost;
    if (setjmp(own->on_failure)) return SHOAL_EINPUT;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, reader->stream);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "its colours are not grey or RGB (CMYK?); save it as RGB");
    reader->shape = (shoal_picture){(int)jpeg->image_width, (int)jpeg->image_height, jpeg->num_components,
                                    SHOAL_SAMPLE_UINT8};
    reader->is_sequential = true;
    const double pixels = (double)jpeg->image_width * jpeg->image_height;
    return shoal_picture_check_claim(reader, jpeg->arith_code ? 0 : pixels / MOST_PIXELS_A_BYTE, err);
}

static shoal_status read_jpeg(shoal_picture_reader *reader, shoal_range rows, char *to, shoal_error *err)
{
    decoder *own = reader->state;
    own->err = err;
    if (setjmp(own->on_failure)) return SHOAL_EINPUT;
    if (rows.first == 0) jpeg_start_decompress(&own->jpeg);
    for (uint64_t y = 0; y < rows.count; y++)
        jpeg_read_scanlines(&own->jpeg,
                            &(JSAMPROW){(JSAMPROW)to + y * shoal_picture_row_bytes(&reader->shape)}, 1);
    return SHOAL_OK;
}

static void close_jpeg(void *state)
{
    jpeg_destroy_decompress(&((decoder *)state)->jpeg);
}

const shoal_picture_decoder shoal_jpeg_decoder = {sizeof(decoder), open_jpeg, read_jpeg, close_jpeg};
