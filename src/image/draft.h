/* An output image that grows, tile by tile, in the partial folder. Every rank writes its own rows. Collective
 * unless it says Local. */
#ifndef SHOAL_IMAGE_DRAFT_H
#define SHOAL_IMAGE_DRAFT_H

#include "image/plan.h"
#include "io/array_file.h"

/* Starts as all zeros. */
typedef struct {
    shoal_vector notes;     /* rank 0's, in bytes, of the pieces so far; a checkpoint keeps them */
    const shoal_team *team; /* NULL until it is open */
    const shoal_image_plan *plan;
    shoal_path path;
    shoal_array_file *array; /* or else it is a picture */
    int file;
    uint64_t end;
    shoal_pieces pieces; /* encoded, and yet to be given their place */
} shoal_draft;

/* Goes on with the file that has so many rows, or starts one if that is 0. Close it whatever this returns. */
shoal_status shoal_draft_open(const shoal_team *team, const shoal_image_plan *plan, const char *path,
                              uint64_t rows, shoal_draft *draft, shoal_error *err);
/* Local, and safe in a thread. */
shoal_status shoal_draft_put(shoal_draft *draft, shoal_range rows, const void *samples, shoal_error *err);
/* After each rank has put a tile, or none. */
shoal_status shoal_draft_commit(shoal_draft *draft, shoal_error *err);
/* Returns when what was committed would survive a power cut. */
shoal_status shoal_draft_sync(const shoal_draft *draft, shoal_error *err);
/* Makes a whole file of one that has all its rows. */
shoal_status shoal_draft_seal(const shoal_draft *draft, shoal_error *err);
/* Local. */
void shoal_draft_close(shoal_draft *draft);

#endif
