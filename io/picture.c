#include "io/picture_formats.h"

#include <stdlib.h>

size_t shoal_picture_row_bytes(const shoal_picture *picture)
{
    return (size_t)picture->width * (size_t)picture->channels * picture->type;
}

size_t shoal_picture_bytes(const shoal_picture *picture)
{
    return (size_t)picture->height * shoal_picture_row_bytes(picture);
}

shoal_status shoal_picture_allocate(shoal_picture *picture, shoal_error *err)
{
    picture->samples = malloc(shoal_picture_bytes(picture));
    return picture->samples ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a picture");
}

shoal_status shoal_picture_check_size(double width, double height, shoal_error *err)
{
    if (width >= 1 && height >= 1 && width <= SHOAL_PICTURE_LONGEST_SIDE &&
        height <= SHOAL_PICTURE_LONGEST_SIDE && width * height <= SHOAL_PICTURE_MOST_PIXELS)
        return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "%.12g by %.12g pixels is outside the limits of 1 to %d a side and %d in all", width,
                      height, SHOAL_PICTURE_LONGEST_SIDE, SHOAL_PICTURE_MOST_PIXELS);
}

static shoal_status open_and_decode(const char *path, bool wants_samples, shoal_picture *picture,
                                    shoal_error *err)
{
    shoal_picture_reader reader;
    shoal_status status = shoal_picture_open(path, SHOAL_AS_PHOTOGRAPH, &reader, err);
    *picture = reader.shape;
    if (!status) status = shoal_picture_check_size(picture->width, picture->height, err);
    if (!status && wants_samples && !(status = shoal_picture_allocate(picture, err)))
        status = shoal_picture_read_rows(&reader, (shoal_range){0, (uint64_t)picture->height},
                                         picture->samples, err);
    shoal_picture_close(&reader);
    if (!status) return SHOAL_OK;
    free(picture->samples);
    picture->samples = NULL;
    shoal_error_prefix(err, "%s", path);
    return status;
}

shoal_status shoal_picture_inspect(const char *path, shoal_picture *picture, shoal_error *err)
{
    return open_and_decode(path, false, picture, err);
}

shoal_status shoal_picture_read(const char *path, shoal_picture *picture, shoal_error *err)
{
    return open_and_decode(path, true, picture, err);
}

static bool store(const shoal_picture_layout *layout, const shoal_pieces *pieces, int file)
{
    const uint64_t start = layout->head_bytes;
    const uint64_t size = layout->is_plain ? shoal_picture_bytes(&layout->shape) : pieces->total_bytes;
    return (layout->is_plain ? shoal_file_write_at(file, start, size, layout->shape.samples)
                             : shoal_pieces_write(pieces, file, start)) &&
           shoal_picture_seal(layout, pieces->notes, file, start + size);
}

shoal_status shoal_picture_write(const char *path, const shoal_picture *picture, shoal_error *err)
{
    enum { STRIP_BYTES = 1 << 20 };
    const shoal_picture_style style = {shoal_picture_format_of(path)};
    const bool is_float = picture->type == SHOAL_SAMPLE_FLOAT;
    if (style.format != SHOAL_TIFF_FILE && (is_float || style.format != SHOAL_PNG))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: the format follows the extension, which must be %s", path,
                          is_float ? ".tif for floating-point samples" : ".png or .tif");
    shoal_picture_layout layout;
    shoal_pieces pieces = {0};
    shoal_output output = {0};
    shoal_status status = shoal_picture_lay_out(picture, style, STRIP_BYTES, &layout, err);
    if (!status && !layout.is_plain)
        status = shoal_pieces_encode(&layout, (shoal_range){0, (uint64_t)picture->height}, picture->samples,
                                     &pieces, err);
    if (status) shoal_error_prefix(err, "%s", path);
    if (!status) status = shoal_output_open(path, &output, err);
    if (!status && !store(&layout, &pieces, fileno(output.stream)))
        status = shoal_file_fail_to_write(path, err);
    shoal_pieces_free(&pieces);
    return shoal_output_close(&output, status, err);
}
