/* The long run of shoal image. All ranks share a large image, and deal out small ones whole. Every output is
 * made in the partial folder, and all get their names at the end. */
#ifndef SHOAL_IMAGE_JOB_H
#define SHOAL_IMAGE_JOB_H

#include "image/lookahead.h"
#include "image/report.h"
#include "image/roster.h"
#include "run/job.h"

typedef struct {
    const shoal_roster *roster;
    shoal_device *device;
    const shoal_team *team;
    uint64_t tile_rows;
    shoal_path folder;
    char *settings;
    shoal_record record;
    size_t image;             /* the first that is not finished */
    uint64_t steps_before;    /* of those that are */
    shoal_pipeline *pipeline; /* of that image, once it is begun; in the end that of a lone image */
    shoal_lookahead ahead;
    shoal_vector unsynced; /* the images, as size_t, whose files this rank finished and has yet to sync */
                           /* This rank's, until they are joined. */
    uint64_t corners_found, corners_kept;
    double compute_seconds;
} shoal_image_work;

/* Collective. Borrows the roster. Tiles have so many rows, unless that is 0. Close the work whatever this
 * returns. */
shoal_status shoal_image_work_open(shoal_device *device, const shoal_roster *roster, uint64_t tile_rows,
                                   const shoal_run_options *options, shoal_image_work *work, shoal_job *job,
                                   shoal_error *err);
/* Local. */
void shoal_image_work_close(shoal_image_work *work);

#endif
