/* Decodes the views of a data set into the one form that kernels take, on all cores. All Local. */
#ifndef SHOAL_PHOTOS_H
#define SHOAL_PHOTOS_H

#include "io/dataset.h"
#include "io/picture.h"

/* Four samples a pixel: red, green and blue as stored, over black where the image is transparent; then a
 * weight, which is zero where the mask hides any part of the pixel and otherwise full. */
typedef struct {
    size_t view;
    int shrink; /* each pixel is the mean of a square of this side: see shoal_lens_shrink for the size */
    shoal_sample_type type; /* SHOAL_SAMPLE_UINT8 or SHOAL_SAMPLE_UINT16 */
    void *pixels;           /* the caller's; NULL only tests that the files can be decoded */
    bool ignores_alpha;     /* of the image, whose colours then stay as they are */
} shoal_photo;

typedef struct shoal_photo_batch shoal_photo_batch;

/* Returns at once, while threads decode. Borrows the data set and the photos until the batch is finished. */
shoal_status shoal_photos_start(const shoal_dataset *dataset, const shoal_photo *photos, size_t count,
                                shoal_photo_batch **batch, shoal_error *err);
/* Waits, and reports the earliest photo that failed. Accepts a NULL handle and leaves one behind. */
shoal_status shoal_photos_finish(shoal_photo_batch **batch, shoal_error *err);
/* Both of the above. */
shoal_status shoal_photos_read(const shoal_dataset *dataset, const shoal_photo *photos, size_t count,
                               shoal_error *err);

#endif
