#include "image/feed.h"

#include "core/vector.h"
#include "mpi/exchange.h"

#include <stdlib.h>

shoal_range shoal_round_tile(const shoal_image_plan *plan, shoal_round round, int rank)
{
    const shoal_range tile = {round.first_row + (uint64_t)rank * round.tile_rows, round.tile_rows};
    return shoal_overlap(tile, (shoal_range){0, plan->rows});
}

shoal_round shoal_round_after(const shoal_team *team, shoal_round round)
{
    return (shoal_round){round.first_row + (uint64_t)team->size * round.tile_rows, round.tile_rows, false,
                         !round.turn};
}

static shoal_range find_window(const shoal_feed *feed, shoal_round round, int rank)
{
    const shoal_range tile = shoal_round_tile(feed->plan, round, rank);
    shoal_range rows[SHOAL_MOST_STAGES];
    if (tile.count == 0 || (rank < 0 && round.is_opening)) return (shoal_range){0};
    shoal_image_plan_rows(feed->plan, tile, rows);
    return rows[0];
}

typedef struct {
    shoal_range halo, fresh;
} window_parts;

static window_parts split_window(const shoal_feed *feed, shoal_round round, int rank)
{
    const shoal_range window = find_window(feed, round, rank), before = find_window(feed, round, rank - 1);
    const uint64_t halo = shoal_overlap((shoal_range){0, before.first + before.count}, window).count;
    return (window_parts){{window.first, halo}, {window.first + halo, window.count - halo}};
}

static char *find_row(const shoal_feed *feed, int turn, uint64_t first_held, uint64_t row)
{
    return (char *)shoal_buffer_mirror(feed->buffers[turn]) +
           (row - first_held) * shoal_picture_row_bytes(&feed->file->shape);
}

shoal_status shoal_feed_read(const shoal_feed *feed, shoal_round round, shoal_error *err)
{
    const window_parts own = split_window(feed, round, feed->team->rank);
    return shoal_image_file_read(feed->file, own.fresh,
                                 find_row(feed, round.turn, own.halo.first, own.fresh.first), err);
}

/* Gives each rank the rows of its halo that the round before left with the last rank, or else those read now.
 */
static shoal_status pass_rows(const shoal_feed *feed, shoal_round round, bool are_old, shoal_error *err)
{
    const shoal_team *team = feed->team;
    const size_t row_bytes = shoal_picture_row_bytes(&feed->file->shape);
    const window_parts own = split_window(feed, round, team->rank);
    const shoal_range old = find_window(feed, round, -1), none = {0};
    const shoal_range offered = !are_old ? own.fresh : team->rank == team->size - 1 ? old : none;
    uint64_t *sent = calloc(2 * (size_t)team->size, sizeof *sent), *received = sent + team->size;
    shoal_vector packed = {0};
    for (int rank = 0; sent && rank < team->size; rank++) {
        const window_parts other = split_window(feed, round, rank);
        const shoal_range given = shoal_overlap(other.halo, offered);
        sent[rank] = given.count;
        received[rank] = shoal_overlap(own.halo, !are_old                 ? other.fresh
                                                 : rank == team->size - 1 ? old
                                                                          : none)
                             .count;
        if (given.count == 0) continue;
        shoal_vector_append(
            &packed, find_row(feed, round.turn ^ are_old, are_old ? old.first : own.halo.first, given.first),
            given.count, row_bytes);
    }
    const shoal_status status = shoal_team_agree(
        team, sent && !packed.out_of_memory ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the halos"), err);
    const uint64_t first = own.halo.first + (are_old ? 0 : shoal_overlap(own.halo, old).count);
    if (!status)
        shoal_team_exchange(team, row_bytes, packed.items, sent,
                            find_row(feed, round.turn, own.halo.first, first), received);
    shoal_vector_free(&packed);
    free(sent);
    return status;
}

shoal_status shoal_feed_exchange(const shoal_feed *feed, shoal_round round, shoal_error *err)
{
    const shoal_status status = pass_rows(feed, round, true, err);
    return status ? status : pass_rows(feed, round, false, err);
}
