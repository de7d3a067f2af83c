#include "io/image_file.h"

#include "io/picture_pieces.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool shoal_image_file_is_named(const char *name)
{
    return shoal_picture_format_of(name) != SHOAL_PICTURE_FORMATS || shoal_file_has_extension(name, ".pgm") ||
           shoal_file_has_extension(name, ".npy");
}

shoal_status shoal_image_check_size(uint64_t width, uint64_t height, uint64_t channels, shoal_error *err)
{
    if (width && height && channels && height <= SHOAL_IMAGE_MOST_ROWS &&
        channels <= SHOAL_IMAGE_MOST_CHANNELS && width <= SHOAL_IMAGE_LONGEST_ROW / channels)
        return SHOAL_OK;
    return SHOAL_FAIL(
        err, SHOAL_EINPUT,
        "%" PRIu64 " by %" PRIu64 " pixels of %" PRIu64 " channels is outside the limits of 1 to %d "
        "samples a row, 1 to %d rows and 1 to %d channels",
        width, height, channels, SHOAL_IMAGE_LONGEST_ROW, SHOAL_IMAGE_MOST_ROWS, SHOAL_IMAGE_MOST_CHANNELS);
}

shoal_value_type shoal_image_value_type(shoal_sample_type type)
{
    return type == SHOAL_SAMPLE_UINT8    ? SHOAL_UINT8
           : type == SHOAL_SAMPLE_UINT16 ? SHOAL_UINT16
                                         : SHOAL_FLOAT32;
}

shoal_shape shoal_image_array_shape(const shoal_picture *shape)
{
    return (shoal_shape){shoal_image_value_type(shape->type),
                         shape->channels > 1 ? 3 : 2,
                         {(uint64_t)shape->height, (uint64_t)shape->width, (uint64_t)shape->channels}};
}

static shoal_status adopt_array(shoal_image_file *file, shoal_error *err)
{
    const shoal_shape *shape = shoal_array_file_shape(file->array);
    const uint64_t height = shape->lengths[0], width = shape->lengths[1],
                   channels = shape->axes == 3 ? shape->lengths[2] : 1;
    if (shape->axes < 2 || shape->axes > 3 || shoal_type_parts(shape->type) > 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "it is %s of shape %s, and an image is real, with the shape (rows, columns) or "
                          "(rows, columns, channels)",
                          shoal_type(shape->type)->name, shoal_label_shape(shape).text);
    if (channels > 4 && channels > height && height > 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "its shape %s has more channels than rows, so it seems to be a stack; move its "
                          "first axis last, or save a folder of images",
                          shoal_label_shape(shape).text);
    const shoal_sample_type type = shape->type == SHOAL_UINT8    ? SHOAL_SAMPLE_UINT8
                                   : shape->type == SHOAL_UINT16 ? SHOAL_SAMPLE_UINT16
                                                                 : SHOAL_SAMPLE_FLOAT;
    file->shape = (shoal_picture){(int)width, (int)height, (int)channels, type,
                                  .is_bands = channels != 1 && channels != 3};
    file->is_thread_safe = shoal_array_file_is_thread_safe(file->array);
    file->is_compressed = !file->is_thread_safe;
    return shoal_image_check_size(width, height, channels, err);
}

static shoal_status open_picture(shoal_image_file *file, shoal_error *err)
{
    const shoal_status status = shoal_picture_open(file->name, SHOAL_AS_DATA, &file->picture, err);
    const shoal_picture shape = file->shape = file->picture.shape;
    file->band_rows = file->picture.band_rows;
    file->is_compressed = file->picture.is_compressed;
    return status ? status
                  : shoal_image_check_size((uint64_t)shape.width, (uint64_t)shape.height,
                                           (uint64_t)shape.channels, err);
}

shoal_status shoal_image_file_open(const char *name, shoal_image_file *file, shoal_error *err)
{
    const shoal_array_name parts = shoal_array_name_parse(name);
    *file = (shoal_image_file){name, .band_rows = 1, .is_thread_safe = true};
    shoal_status status;
    if (parts.is_npy || parts.is_hdf5) {
        if ((status = shoal_array_file_open(name, &file->array, err))) return status;
        status = adopt_array(file, err);
    } else {
        status = open_picture(file, err);
    }
    if (status) shoal_error_prefix(err, "%s", name);
    return status;
}

shoal_status shoal_image_file_read(shoal_image_file *file, shoal_range rows, void *to, shoal_error *err)
{
    const size_t row_bytes = shoal_picture_row_bytes(&file->shape);
    if (file->decoded) memcpy(to, file->decoded + rows.first * row_bytes, rows.count * row_bytes);
    if (file->decoded || rows.count == 0) return SHOAL_OK;
    if (!file->array) {
        const shoal_status status = shoal_picture_read_rows(&file->picture, rows, to, err);
        if (status) shoal_error_prefix(err, "%s", file->name);
        return status;
    }
    const shoal_value_type type = shoal_image_value_type(file->shape.type);
    const shoal_slab_source stored = shoal_array_file_source(file->array);
    const shoal_slab_source source =
        stored.shape.type == type ? stored : shoal_source_converted(&stored, type);
    shoal_slab slab = shoal_shape_whole(&stored.shape);
    slab.along[0] = rows;
    return shoal_source_read(&source, slab, to, err);
}

void shoal_image_file_close(shoal_image_file *file)
{
    shoal_picture_close(&file->picture);
    shoal_array_file_close(&file->array);
    free(file->decoded);
    file->decoded = NULL;
}
