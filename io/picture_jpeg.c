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

static shoal_status decode(decoder *own, FILE *stream, bool wants_samples, shoal_picture *picture)
{
    struct jpeg_decompress_struct *jpeg = &own->jpeg;
    if (setjmp(own->on_failure)) return SHOAL_EINPUT;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, stream);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        return SHOAL_FAIL(own->err, SHOAL_EINPUT, "its colours are not grey or RGB (CMYK?); save it as RGB");
    *picture = (shoal_picture){(int)jpeg->image_width, (int)jpeg->image_height, jpeg->num_components,
                               SHOAL_SAMPLE_UINT8};
    const shoal_status status = shoal_picture_begin(picture, wants_samples, own->err);
    if (status || !wants_samples) return status;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){shoal_picture_row(picture, jpeg->output_scanline)}, 1);
    return SHOAL_OK;
}

shoal_status shoal_jpeg_read(FILE *stream, bool wants_samples, shoal_picture *picture, shoal_error *err)
{
    decoder own = {.err = err};
    own.jpeg.client_data = &own;
    own.jpeg.err = jpeg_std_error(&own.handler);
    own.handler.error_exit = fail;
    own.handler.emit_message = fail_if_data_is_lost;
    const shoal_status status = decode(&own, stream, wants_samples, picture);
    jpeg_destroy_decompress(&own.jpeg);
    return status;
}
