/* The leaves that measure an image: what they gather over the tiles and the ranks. Collective unless it says
 * Local. */
#ifndef SHOAL_IMAGE_TALLY_H
#define SHOAL_IMAGE_TALLY_H

#include "core/vector.h"
#include "image/corner_finder.h"
#include "image/transform.h"
#include "mpi/exchange.h"
#include "primitives/histogram.h"

/* Starts as all zeros. */
typedef struct {
    /* In bytes. Every rank has the extremes, as an interval, and the counts. Rank 0 has the sums, a double
     * for each channel, and the preview's floats. */
    shoal_vector total;

    const shoal_stage *stage;
    shoal_device *device;
    const void *fresh; /* this rank's, from its last tile */
    uint64_t fresh_bytes;
    shoal_buffer *handed; /* whose mirror holds those */
    shoal_reducer reducer;
    bool has_reduced;
    shoal_histogram histogram;
    shoal_corner_finder finder;
} shoal_tally;

/* Local. Of a stage of counts, as far as it is settled. */
shoal_census shoal_tally_census(const shoal_image_plan *plan, const shoal_tally *tallies, size_t counts);

/* The tallies are those of all stages. This readies one, and keeps its total. */
shoal_status shoal_tally_start(shoal_device *device, const shoal_image_plan *plan, shoal_tally *tallies,
                               size_t leaf, uint64_t tile_rows, shoal_error *err);
/* Local. */
shoal_status shoal_tally_add(shoal_tally *tally, shoal_band from, shoal_range rows, shoal_error *err);
/* After each rank has added a tile, or none: joins what must be joined in the tiles' order. */
shoal_status shoal_tally_collect(shoal_tally *tally, shoal_taker for_corners, shoal_error *err);
/* Brings the total up to date, and frees the rest. To add more, start it again. */
shoal_status shoal_tally_settle(shoal_tally *tally, shoal_error *err);
/* Local. */
void shoal_tally_free(shoal_tally *tally);

#endif
