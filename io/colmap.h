/* What the binary and text forms of a COLMAP model share. Messages leave the place to the caller. */
#ifndef SHOAL_COLMAP_H
#define SHOAL_COLMAP_H

#include "io/dataset_formats.h"

enum { SHOAL_COLMAP_MOST_PARAMETERS = 12 };

typedef struct {
    const char *name;
    const char *layout; /* a letter for each parameter; NULL if the model is not supported */
    bool is_fisheye;
} shoal_colmap_model;

typedef struct {
    shoal_listing *listing;
    shoal_vector cameras;
} shoal_colmap;

shoal_status shoal_colmap_model_by_id(int64_t id, const shoal_colmap_model **model, shoal_error *err);
shoal_status shoal_colmap_model_by_name(const char *name, const shoal_colmap_model **model, shoal_error *err);
/* The simplest model that is the same lens, and its parameters; or NULL if there is none. */
const shoal_colmap_model *shoal_colmap_describe(shoal_lens lens, double *parameters);
shoal_status shoal_colmap_add_camera(shoal_colmap *colmap, double id, const shoal_colmap_model *model,
                                     const double size[2], const double *parameters, shoal_error *err);
/* The pose is a quaternion, w first, and a translation. */
shoal_status shoal_colmap_add_image(shoal_colmap *colmap, const double pose[7], double camera_id, char *name,
                                    shoal_error *err);
void shoal_colmap_add_point(shoal_colmap *colmap, shoal_vec3 point);

typedef enum { SHOAL_COLMAP_CAMERAS, SHOAL_COLMAP_IMAGES, SHOAL_COLMAP_POINTS } shoal_colmap_part;

shoal_path shoal_colmap_part_path(const char *folder, shoal_colmap_part part, bool is_binary);

/* These name the file and the place. */
shoal_status shoal_colmap_read_binary(shoal_colmap *colmap, shoal_colmap_part part, const char *path,
                                      shoal_error *err);
shoal_status shoal_colmap_read_text(shoal_colmap *colmap, shoal_colmap_part part, const char *path,
                                    shoal_error *err);

#endif
