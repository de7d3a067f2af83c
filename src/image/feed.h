/* Brings the source's rows to the ranks. In each round they take consecutive tiles. A rank reads only the
 * rows that no earlier tile needed, and gets the rest, its halo, from the ranks that have them. */
#ifndef SHOAL_IMAGE_FEED_H
#define SHOAL_IMAGE_FEED_H

#include "device/buffer.h"
#include "image/plan.h"
#include "io/image_file.h"

typedef struct {
    uint64_t first_row, tile_rows;
    bool is_opening; /* it follows no round, so its first tile reads its own halo */
    int turn;        /* which of two buffers it uses */
} shoal_round;

typedef struct {
    const shoal_team *team;
    const shoal_image_plan *plan;
    shoal_image_file *file;
    shoal_buffer *buffers[2]; /* mirrored, with room for any tile's rows */
} shoal_feed;

/* Local. Rank -1 has the last tile of the round before. One beyond the image is empty. */
shoal_range shoal_round_tile(const shoal_image_plan *plan, shoal_round round, int rank);
/* Local. */
shoal_round shoal_round_after(const shoal_team *team, shoal_round round);

/* Local, and as safe in a thread as the file is. Reads into the mirror. */
shoal_status shoal_feed_read(const shoal_feed *feed, shoal_round round, shoal_error *err);
/* Collective. Completes the mirror, from this round's reads and from the other mirror. */
shoal_status shoal_feed_exchange(const shoal_feed *feed, shoal_round round, shoal_error *err);

#endif
