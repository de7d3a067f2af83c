/* What the readers of the camera formats give dataset.c. All Local. */
#ifndef SHOAL_DATASET_FORMATS_H
#define SHOAL_DATASET_FORMATS_H

#include "core/vector.h"
#include "io/dataset.h"

/* A view as its file gives it. Where the file is silent, the lens's size is 0 and its cx and cy are NaN. */
typedef struct {
    shoal_view view; /* its image and mask are where the file says they are, if it does */
    shoal_camera camera;
    double fx_in_widths, fy_in_heights; /* stand in for focal lengths that are 0 */
    bool is_deep;
} shoal_entry;

typedef struct {
    const shoal_dataset_request *request;
    shoal_dataset *dataset; /* for its format and its warning */
    shoal_vector entries, points;
    shoal_path image_folder; /* the request's, or else where the format keeps them */
} shoal_listing;

/* Each reads what lies at path if that is of its format, and then sets the data set's format. */
shoal_status shoal_colmap_list(const char *path, shoal_listing *listing, shoal_error *err);
shoal_status shoal_transforms_list(const char *path, shoal_listing *listing, shoal_error *err);
shoal_status shoal_middlebury_list(const char *path, shoal_listing *listing, shoal_error *err);
shoal_status shoal_vxl_list(const char *path, shoal_listing *listing, shoal_error *err);

/* Copies the entry and its strings, and tests the lens. The message leaves the place to the caller. */
shoal_status shoal_listing_add(shoal_listing *listing, const shoal_entry *entry, shoal_error *err);
__attribute__((format(printf, 2, 3))) void shoal_listing_warn(shoal_listing *listing, const char *format,
                                                              ...);
/* Takes the first of these folders, relative to base, that exists, unless the request names one. */
void shoal_listing_choose_images(shoal_listing *listing, const char *base, const char *const *folders,
                                 size_t count);

/* Sets the pose from x_camera = R x + t, with R by rows. Fails unless R is a rotation, to a few digits. */
shoal_status shoal_entry_set_pose(shoal_entry *entry, const double rotation[9], const double translation[3],
                                  shoal_error *err);
/* From K and R by rows, and t, where pixel centres are whole numbers. */
enum { SHOAL_KRT_NUMBERS = 21 };
shoal_status shoal_entry_set_krt(shoal_entry *entry, const double numbers[SHOAL_KRT_NUMBERS],
                                 shoal_error *err);
shoal_status shoal_lens_set_size(shoal_lens *lens, double width, double height, shoal_error *err);

#endif
