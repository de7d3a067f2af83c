#include "io/picture_formats.h"

#include "io/picture_png_inflater.h"

#include <endian.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    png_structp png;
    png_infop info;
    int passes;
    shoal_png_inflater *inflater;
    char *whole; /* an interlaced picture has no finished row until its last pass */
} decoder;

static void fail(png_structp png, const char *cause)
{
    shoal_picture_refuse("PNG", cause, png_get_error_ptr(png));
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *text)
{
    (void)png, (void)text;
}

static shoal_status open_png(shoal_picture_reader *reader, shoal_error *err)
{
    enum { WIDEST = 1 << 24, BEST_DEFLATION = 1032 };
    decoder *own = reader->state;
    own->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, fail, ignore_warning);
    if (!(own->info = png_create_info_struct(own->png))) return SHOAL_NO_MEMORY(err, "a PNG decoder");
    png_structp png = own->png;
    png_infop info = own->info;
    if (setjmp(png_jmpbuf(png))) return SHOAL_EINPUT;
    png_init_io(png, reader->stream);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    shoal_picture *shape = &reader->shape;
    *shape = (shoal_picture){(int)png_get_image_width(png, info), (int)png_get_image_height(png, info)};
    const shoal_status status = shoal_picture_check_claim(
        reader, (double)png_get_rowbytes(png, info) * shape->height / BEST_DEFLATION, err);
    if (status) return status;
    if (shape->width > WIDEST)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it is %d pixels wide, and the limit is %d", shape->width,
                          WIDEST);
    png_set_expand(png); /* palettes, fewer than 8 bits, and a transparent colour */
    if (BYTE_ORDER == LITTLE_ENDIAN) png_set_swap(png);
    own->passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    shape->channels = png_get_channels(png, info);
    shape->type = png_get_bit_depth(png, info) == 16 ? SHOAL_SAMPLE_UINT16 : SHOAL_SAMPLE_UINT8;
    reader->is_sequential = own->passes == 1;
    if (reader->is_sequential || !shoal_picture_check_size(shape->width, shape->height, err)) return SHOAL_OK;
    shoal_error_append(err, " for an interlaced PNG; save it without interlacing");
    return SHOAL_EINPUT;
}

static shoal_status decode(decoder *own, uint64_t rows, size_t row_bytes, char *to, shoal_error *err)
{
    png_set_error_fn(own->png, err, fail, ignore_warning);
    if (setjmp(png_jmpbuf(own->png))) return SHOAL_EINPUT;
    for (int pass = 0; pass < own->passes; pass++)
        for (uint64_t y = 0; y < rows; y++) png_read_row(own->png, (png_bytep)to + y * row_bytes, NULL);
    return SHOAL_OK;
}

static void read_inflated(png_structp png, png_bytep to, size_t size)
{
    if (shoal_png_inflater_read(png_get_io_ptr(png), to, size, png_get_error_ptr(png))) png_longjmp(png, 1);
}

/* Smaller pictures are decoded several at a time, or too quickly to gain from a second thread. */
static shoal_status share_work(const shoal_picture_reader *reader, shoal_error *err)
{
    enum { LEAST_BYTES = 1 << 23 };
    decoder *own = reader->state;
    if (own->inflater || shoal_picture_bytes(&reader->shape) < LEAST_BYTES) return SHOAL_OK;
    const shoal_status status = shoal_png_inflater_start(reader->stream, &own->inflater, err);
    png_set_read_fn(own->png, own->inflater, read_inflated);
    png_set_crc_action(own->png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    return status;
}

static shoal_status read_png(shoal_picture_reader *reader, shoal_range rows, char *to, shoal_error *err)
{
    decoder *own = reader->state;
    shoal_status status = share_work(reader, err);
    if (status) return status;
    const size_t row_bytes = shoal_picture_row_bytes(&reader->shape);
    if (reader->is_sequential) return decode(own, rows.count, row_bytes, to, err);
    if (!own->whole) {
        if (!(own->whole = malloc(shoal_picture_bytes(&reader->shape))))
            return SHOAL_NO_MEMORY(err, "a picture");
        if ((status = decode(own, (uint64_t)reader->shape.height, row_bytes, own->whole, err))) return status;
    }
    memcpy(to, own->whole + rows.first * row_bytes, rows.count * row_bytes);
    return SHOAL_OK;
}

static void close_png(void *state)
{
    decoder *own = state;
    png_destroy_read_struct(&own->png, &own->info, NULL);
    shoal_png_inflater_free(own->inflater);
    free(own->whole);
}

const shoal_picture_decoder shoal_png_decoder = {sizeof(decoder), open_png, read_png, close_png};
