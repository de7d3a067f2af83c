/* Joins the views that a camera file lists to their images and masks. All Local. */
#ifndef SHOAL_DATASET_IMAGES_H
#define SHOAL_DATASET_IMAGES_H

#include "io/dataset_formats.h"

bool shoal_is_image_name(const char *name);
/* The file itself, or with an image's extension added or in the other case. Empty if there is none. */
shoal_path shoal_image_find(const char *path);

/* Finds each entry's files, completes its lens and gives it a fingerprint. An entry whose image is absent is
 * left without one, and without a size unless its camera has one. */
shoal_status shoal_listing_inspect(shoal_listing *listing, shoal_error *err);
/* Fills in what the file left out, once the size is known. */
void shoal_entry_complete(shoal_entry *entry);

#endif
