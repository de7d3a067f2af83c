#include "io/files.h"
#include "io/picture_formats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t shoal_picture_bytes(const shoal_picture *picture)
{
    return (size_t)picture->width * (size_t)picture->height * (size_t)picture->channels * picture->type;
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

shoal_status shoal_picture_begin(shoal_picture *picture, bool wants_samples, shoal_error *err)
{
    const shoal_status status = shoal_picture_check_size(picture->width, picture->height, err);
    return status || !wants_samples ? status : shoal_picture_allocate(picture, err);
}

shoal_status shoal_picture_refuse(const char *format, const char *cause, shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot decode this %s file (%s); copy or save it again", format,
                      cause);
}

#ifndef SHOAL_TIFF
#define LACK_TIFF(err)                                                                                       \
    SHOAL_FAIL(err, SHOAL_EINPUT, "this build has no TIFF; build shoal with -DSHOAL_TIFF=ON")
#define shoal_tiff_read(stream, wants_samples, picture, err) LACK_TIFF(err)
#define shoal_tiff_write(stream, picture, err) LACK_TIFF(err)
#endif

static shoal_status decode(FILE *stream, bool wants_samples, shoal_picture *picture, shoal_error *err)
{
    char magic[4] = {0};
    if (pread(fileno(stream), magic, sizeof magic, 0) < 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot read it: %s", strerror(errno));
    if (memcmp(magic, "\x89PNG", 4) == 0) return shoal_png_read(stream, wants_samples, picture, err);
    if (memcmp(magic, "\xFF\xD8", 2) == 0) return shoal_jpeg_read(stream, wants_samples, picture, err);
    if (memcmp(magic, "II", 2) == 0 || memcmp(magic, "MM", 2) == 0)
        return shoal_tiff_read(stream, wants_samples, picture, err);
    return SHOAL_FAIL(err, SHOAL_EINPUT, "it is not a PNG, JPEG or TIFF picture; save it as one of those");
}

static shoal_status open_and_decode(const char *path, bool wants_samples, shoal_picture *picture,
                                    shoal_error *err)
{
    *picture = (shoal_picture){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream) return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: cannot open it: %s", path, strerror(errno));
    const shoal_status status = decode(stream, wants_samples, picture, err);
    fclose(stream);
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

shoal_status shoal_picture_write(const char *path, const shoal_picture *picture, shoal_error *err)
{
    const bool is_tiff = shoal_file_has_extension(path, ".tif") || shoal_file_has_extension(path, ".tiff");
    const bool is_float = picture->type == SHOAL_SAMPLE_FLOAT;
    if (!is_tiff && (is_float || !shoal_file_has_extension(path, ".png")))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: the format follows the extension, which must be %s", path,
                          is_float ? ".tif for floating-point samples" : ".png or .tif");
    shoal_output output;
    shoal_status status = shoal_output_open(path, &output, err);
    if (status) return status;
    status = is_tiff ? shoal_tiff_write(output.stream, picture, err)
                     : shoal_png_write(output.stream, picture, err);
    if (status) shoal_error_prefix(err, "%s", path);
    return shoal_output_close(&output, status, err);
}
