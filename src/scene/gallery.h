/* Rendering a data set's views into a folder. */
#ifndef SHOAL_GALLERY_H
#define SHOAL_GALLERY_H

#include "io/dataset.h"
#include "scene/scene.h"

typedef struct {
    const shoal_dataset *dataset;
    const char *folder;
    bool wants_depth, wants_change;
} shoal_gallery;

/* Local. Makes the folders. Refuses to replace the data set's own files, and without force any others. */
shoal_status shoal_gallery_check(const shoal_gallery *gallery, bool force, shoal_error *err);
/* Collective. The ranks take turns to write the files. *seconds is the time spent rendering. */
shoal_status shoal_gallery_draw(const shoal_gallery *gallery, shoal_scene *scene, double *seconds,
                                shoal_error *err);

#endif
