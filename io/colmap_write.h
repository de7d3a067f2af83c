/* Writes a COLMAP model as text. All Local. */
#ifndef SHOAL_COLMAP_WRITE_H
#define SHOAL_COLMAP_WRITE_H

#include "io/dataset.h"

enum { SHOAL_COLMAP_FILES = 3 };

shoal_path shoal_colmap_text_path(const char *folder, int file);
/* A file in the folder that a reader would take in place of the text, or an empty path. */
shoal_path shoal_colmap_find_rival(const char *folder);
/* Whether COLMAP has a model for each lens. */
bool shoal_colmap_can_hold(const shoal_dataset *dataset);
/* Makes the folder. An image's name is its view's stem and the suffix. The points have no tracks. */
shoal_status shoal_colmap_write(const char *folder, const shoal_dataset *dataset, const char *suffix,
                                const shoal_vec3 *points, size_t point_count, shoal_error *err);

#endif
