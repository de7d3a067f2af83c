#include "io/photos.h"

#include "core/tasks.h"

#include <stdlib.h>

struct shoal_photo_batch {
    const shoal_dataset *dataset;
    const shoal_photo *photos;
    shoal_tasks *tasks;
};

/* From 0 to 1. */
static inline float sample_at(const shoal_picture *picture, size_t index)
{
    if (picture->type == SHOAL_SAMPLE_UINT8)
        return (float)((const uint8_t *)picture->samples)[index] * (1.0F / UINT8_MAX);
    if (picture->type == SHOAL_SAMPLE_UINT16)
        return (float)((const uint16_t *)picture->samples)[index] * (1.0F / UINT16_MAX);
    const float value = ((const float *)picture->samples)[index];
    return value > 0 ? (value < 1 ? value : 1) : 0;
}

static inline void add_colour(const shoal_picture *picture, size_t pixel, bool ignores_alpha, float sum[3])
{
    const size_t channels = (size_t)picture->channels, first = pixel * channels, step = channels >= 3;
    const float alpha = channels % 2 || ignores_alpha ? 1 : sample_at(picture, first + channels - 1);
    for (size_t c = 0; c < 3; c++) sum[c] += alpha * sample_at(picture, first + c * step);
}

typedef struct {
    shoal_picture image, mask;
    float mask_floor; /* what lossy compression may leave of black */
    bool ignores_alpha;
} sources;

static bool is_masked(const sources *from, size_t pixel)
{
    float colour[3] = {0};
    if (!from->mask.samples) return false;
    add_colour(&from->mask, pixel, false, colour);
    return colour[0] + colour[1] + colour[2] <= 3 * from->mask_floor;
}

static void average_square(const sources *from, size_t corner, size_t side, float mean[4])
{
    float sum[3] = {0};
    mean[3] = 1;
    for (size_t y = 0; y < side; y++) {
        for (size_t x = 0; x < side; x++) {
            const size_t pixel = corner + y * (size_t)from->image.width + x;
            add_colour(&from->image, pixel, from->ignores_alpha, sum);
            if (is_masked(from, pixel)) mean[3] = 0;
        }
    }
    for (size_t c = 0; c < 3; c++) mean[c] = sum[c] / (float)(side * side);
}

static void reduce(const sources *from, const shoal_photo *photo)
{
    const size_t side = (size_t)photo->shrink, stride = (size_t)from->image.width;
    const size_t width = stride / side, height = (size_t)from->image.height / side;
    for (size_t y = 0, out = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++, out += 4) {
            float mean[4];
            average_square(from, (y * stride + x) * side, side, mean);
            if (photo->type == SHOAL_SAMPLE_UINT8)
                for (size_t c = 0; c < 4; c++)
                    ((uint8_t *)photo->pixels)[out + c] = (uint8_t)(mean[c] * UINT8_MAX + 0.5F);
            else
                for (size_t c = 0; c < 4; c++)
                    ((uint16_t *)photo->pixels)[out + c] = (uint16_t)(mean[c] * UINT16_MAX + 0.5F);
        }
    }
}

/* The usual case, which needs no arithmetic. */
static void widen(const shoal_picture *image, uint8_t *to)
{
    const uint8_t *from = image->samples, *end = from + shoal_picture_bytes(image);
    for (; from < end; from += 3, to += 4) {
        to[0] = from[0];
        to[1] = from[1];
        to[2] = from[2];
        to[3] = UINT8_MAX;
    }
}

static shoal_status read_sized(const char *path, const shoal_lens *lens, shoal_picture *picture,
                               shoal_error *err)
{
    const shoal_status status = shoal_picture_read(path, picture, err);
    if (status || (picture->width == lens->width && picture->height == lens->height)) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: its size has changed since the run began", path);
}

static shoal_status decode(void *context, size_t index, shoal_error *err)
{
    const shoal_photo_batch *batch = context;
    const shoal_photo *photo = &batch->photos[index];
    const shoal_view *view = &batch->dataset->views[photo->view];
    const shoal_lens *lens = &batch->dataset->cameras[photo->view].lens;
    sources from = {.ignores_alpha = photo->ignores_alpha};
    shoal_status status = read_sized(view->image, lens, &from.image, err);
    if (!status && view->mask) {
        status = read_sized(view->mask, lens, &from.mask, err);
        if (shoal_file_has_extension(view->mask, ".jpg") || shoal_file_has_extension(view->mask, ".jpeg"))
            from.mask_floor = 0.5F;
    }
    if (!status && photo->pixels) {
        if (photo->shrink == 1 && !view->mask && from.image.channels == 3 &&
            from.image.type == SHOAL_SAMPLE_UINT8 && photo->type == SHOAL_SAMPLE_UINT8)
            widen(&from.image, photo->pixels);
        else
            reduce(&from, photo);
    }
    free(from.image.samples);
    free(from.mask.samples);
    return status;
}

shoal_status shoal_photos_start(const shoal_dataset *dataset, const shoal_photo *photos, size_t count,
                                shoal_photo_batch **batch, shoal_error *err)
{
    shoal_photo_batch *own = *batch = malloc(sizeof *own);
    if (!own) return SHOAL_NO_MEMORY(err, "a batch of photographs");
    *own = (shoal_photo_batch){dataset, photos};
    return shoal_tasks_start(decode, own, count, &own->tasks, err);
}

shoal_status shoal_photos_finish(shoal_photo_batch **batch, shoal_error *err)
{
    const shoal_status status = *batch ? shoal_tasks_finish(&(*batch)->tasks, err) : SHOAL_OK;
    free(*batch);
    *batch = NULL;
    return status;
}

shoal_status shoal_photos_read(const shoal_dataset *dataset, const shoal_photo *photos, size_t count,
                               shoal_error *err)
{
    return shoal_tasks_run(decode, &(shoal_photo_batch){dataset, photos}, count, err);
}
