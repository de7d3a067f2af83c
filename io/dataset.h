/* Photographs with their cameras, in any of the layouts of docs/datasets.md. All Local. Messages name the
 * file. */
#ifndef SHOAL_DATASET_H
#define SHOAL_DATASET_H

#include "geometry/camera.h"
#include "io/files.h"

enum { SHOAL_MOST_VIEWS = 1000000, SHOAL_LONGEST_VIEW_NAME = 1023 };

typedef struct {
    char *name;  /* as the data set has it */
    char *stem;  /* for outputs: unique, relative, never leading upwards; may hold folders */
    char *image; /* paths; NULL where there is none */
    char *mask;
    uint64_t fingerprint; /* of the camera and, where photographs are needed, its files' content */
} shoal_view;

typedef struct {
    const char *format;      /* "COLMAP", "transforms.json", "Middlebury" or "VXL" */
    shoal_path model_folder; /* where a COLMAP model lies; otherwise empty */
    size_t count, point_count;
    shoal_view *views;     /* sorted by name */
    shoal_camera *cameras; /* one for each view */
    shoal_vec3 *points;    /* sparse points, if photographs are needed and the format has any */
    bool has_deep_images;  /* some have more than 8 bits a sample */
    uint64_t fingerprint;  /* of the views' names and fingerprints; it does not depend on where files lie */
    char warning[1024];    /* what was skipped or assumed, a line each, for the command to print; or empty */
} shoal_dataset;

typedef struct {
    const char *path;
    const char *images, *masks; /* folders, or NULL */
    /* If so, views without an image are skipped, and the headers of images and masks must fit the cameras.
     * If not, every view is kept, and an image is opened only for a size that the cameras leave out. */
    bool needs_photographs;
} shoal_dataset_request;

/* Yields at least one view. Free the data set whatever this returns. */
shoal_status shoal_dataset_read(const shoal_dataset_request *request, shoal_dataset *dataset,
                                shoal_error *err);
void shoal_dataset_free(shoal_dataset *dataset);

/* Makes room for views that have no files. Their cameras, and their stems, are the caller's to set. */
shoal_status shoal_dataset_make(size_t count, shoal_dataset *dataset, shoal_error *err);
/* The stem is PREFIX-0000 and on, for one of so many. Returned by value. */
shoal_path shoal_numbered_stem(const char *prefix, uint64_t number, uint64_t count);
shoal_status shoal_view_set_stem(shoal_view *view, const char *stem, shoal_error *err);

/* *path is FOLDER/STEM followed by the suffix. Makes the folders that it needs. */
shoal_status shoal_view_output(const shoal_view *view, const char *folder, const char *suffix,
                               shoal_path *path, shoal_error *err);

#endif
