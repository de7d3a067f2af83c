#include "io/picture_formats.h"

#include <endian.h>
#include <errno.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

static void fail_to_read(png_structp png, const char *cause)
{
    shoal_picture_refuse("PNG", cause, png_get_error_ptr(png));
    png_longjmp(png, 1);
}

static void fail_to_write(png_structp png, const char *cause)
{
    shoal_error_set(png_get_error_ptr(png), "cannot write it: %s", errno ? strerror(errno) : cause);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *text)
{
    (void)png, (void)text;
}

static void use_host_byte_order(png_structp png)
{
    if (BYTE_ORDER == LITTLE_ENDIAN) png_set_swap(png);
}

static shoal_status decode(png_structp png, png_infop info, bool wants_samples, shoal_picture *picture,
                           shoal_error *err)
{
    if (setjmp(png_jmpbuf(png))) return SHOAL_EINPUT;
    png_read_info(png, info);
    png_set_expand(png); /* palettes, fewer than 8 bits, and a transparent colour */
    use_host_byte_order(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    *picture = (shoal_picture){(int)png_get_image_width(png, info), (int)png_get_image_height(png, info),
                               png_get_channels(png, info),
                               png_get_bit_depth(png, info) == 16 ? SHOAL_SAMPLE_UINT16 : SHOAL_SAMPLE_UINT8};
    const shoal_status status = shoal_picture_begin(picture, wants_samples, err);
    if (status || !wants_samples) return status;
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < (size_t)picture->height; y++)
            png_read_row(png, shoal_picture_row(picture, y), NULL);
    return SHOAL_OK;
}

shoal_status shoal_png_read(FILE *stream, bool wants_samples, shoal_picture *picture, shoal_error *err)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, fail_to_read, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    const shoal_status status =
        info ? decode(png, info, wants_samples, picture, err) : SHOAL_NO_MEMORY(err, "a PNG decoder");
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static shoal_status encode(png_structp png, png_infop info, const shoal_picture *picture)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                       PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png))) return SHOAL_ESYSTEM;
    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height, 8 * (int)picture->type,
                 colour_types[picture->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    /* Photographs have few repeats, so a search for them costs much and gains little. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    use_host_byte_order(png);
    for (size_t y = 0; y < (size_t)picture->height; y++) png_write_row(png, shoal_picture_row(picture, y));
    png_write_end(png, NULL);
    return SHOAL_OK;
}

shoal_status shoal_png_write(FILE *stream, const shoal_picture *picture, shoal_error *err)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, fail_to_write, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    errno = 0;
    const shoal_status status = info ? encode(png, info, picture) : SHOAL_NO_MEMORY(err, "a PNG encoder");
    png_destroy_write_struct(&png, &info);
    return status;
}
