/* The images of a job, and the files that each becomes. */
#ifndef SHOAL_IMAGE_ROSTER_H
#define SHOAL_IMAGE_ROSTER_H

#include "image/plan.h"
#include "io/folders.h"
#include "io/image_file.h"
#include "io/image_tables.h"

typedef struct {
    const char *input, *output;
    const char *format; /* the extension of a folder's outputs, or NULL to choose for each */
    bool force;
} shoal_image_places;

/* Plain numbers, so that the ranks can share the inspecting. */
typedef struct {
    uint64_t steps, pixels, fingerprint, extension, may_clip;
    uint64_t decoded_bytes; /* of a compressed picture; else 0 */
} shoal_roster_entry;

typedef struct {
    const shoal_image_steps *steps;
    shoal_image_places places;
    bool is_folder;
    shoal_path output; /* the file or the folder, without a dataset or a closing slash */
    shoal_path work;   /* the name that the partial folder goes by */
    shoal_names inputs;
    shoal_roster_entry *entries;
} shoal_roster;

/* What an image becomes: a main file, and beside it the tables that this does not hold. */
enum { SHOAL_MAIN_FILE = SHOAL_IMAGE_TABLES, SHOAL_IMAGE_FILES };

typedef struct {
    shoal_image_target target;
    shoal_path names[SHOAL_IMAGE_FILES]; /* empty for those it does not have; an array's may name a dataset */
} shoal_image_outputs;

/* Collective. Inspects every image, and refuses any that the steps do not suit or whose outputs exist.
 * Borrows the steps and the names. Free the roster whatever this returns. */
shoal_status shoal_roster_make(const shoal_team *team, const shoal_image_steps *steps,
                               shoal_image_places places, shoal_roster *roster, shoal_error *err);
/* The rest are Local. */
void shoal_roster_free(shoal_roster *roster);
void shoal_roster_name_outputs(const shoal_roster *roster, size_t image, shoal_image_outputs *outputs);
/* Close the file whatever this returns. */
shoal_status shoal_roster_open(const shoal_roster *roster, size_t image, shoal_image_file *file,
                               shoal_image_plan *plan, shoal_error *err);

#endif
