/* Takes one image through its plan: pass after pass, and in each, round after round of tiles. While a rank's
 * device works on a tile, its threads read the next and write the last. Collective unless it says Local. */
#ifndef SHOAL_IMAGE_PIPELINE_H
#define SHOAL_IMAGE_PIPELINE_H

#include "image/corner_list.h"
#include "image/draft.h"
#include "image/feed.h"
#include "image/tally.h"

/* Starts as all zeros. The caller opens the file, makes the plan and names the rest before it starts the
 * pipeline. */
typedef struct {
    shoal_image_file file;
    shoal_image_plan plan;
    shoal_path draft_path, corners_path;

    shoal_device *device;
    const shoal_team *team;
    uint64_t pass;
    shoal_round round;
    double compute_seconds;
    shoal_feed feed;
    shoal_transform transforms[SHOAL_MOST_STAGES];
    shoal_tally tallies[SHOAL_MOST_STAGES];
    shoal_buffer *buffers[SHOAL_MOST_STAGES];
    shoal_buffer *outgoing[2];
    shoal_range unwritten; /* rows of the last round, which wait in an outgoing mirror */
    const void *unwritten_samples;
    shoal_draft draft;
    shoal_corner_list corners; /* rank 0's */

    /* Where there is room, a pass leaves the fork's tiles on the device for the later ones. */
    bool is_keeping, has_kept;
    shoal_buffer **kept;
    uint64_t kept_count;
} shoal_pipeline;

/* Uses the device's team. It takes tiles of so many rows, or chooses if that is 0. Close it whatever this
 * returns. */
shoal_status shoal_pipeline_start(shoal_pipeline *p, shoal_device *device, uint64_t tile_rows,
                                  shoal_error *err);
/* Local. */
void shoal_pipeline_close(shoal_pipeline *p);

/* Local. A step is a row of the last image in one pass. */
uint64_t shoal_pipeline_steps_done(const shoal_pipeline *p);
/* Goes on to the end of the round that reaches this step. */
shoal_status shoal_pipeline_advance(shoal_pipeline *p, uint64_t step, shoal_error *err);

/* Brings the totals of all tallies up to date. */
shoal_status shoal_pipeline_settle(shoal_pipeline *p, shoal_error *err);

shoal_status shoal_pipeline_save(shoal_pipeline *p, shoal_store *store, shoal_error *err);
/* For one that has just been started. */
shoal_status shoal_pipeline_restore(shoal_pipeline *p, uint64_t step, shoal_store *store, shoal_error *err);

#endif
