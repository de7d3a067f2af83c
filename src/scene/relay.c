#include "scene/relay.h"

#include "io/picture.h"
#include "kernel_sources.h"
#include "mpi/exchange.h"
#include "mpi/partition.h"
#include "primitives/compact.h"

#include <stdlib.h>

enum { WIDEST_ROW = 32 };

typedef struct shoal_relay_side side;

uint64_t shoal_relay_capacity(const shoal_scene *scene, uint64_t wanted)
{
    return shoal_max(SHOAL_PICTURE_LONGEST_SIDE, shoal_min(wanted, shoal_scene_least_budget(scene) / 2048));
}

static shoal_status open_side(shoal_relay *relay, side *one, uint64_t rows, shoal_error *err)
{
    one->rows = calloc(rows, sizeof *one->rows);
    one->counts = calloc((size_t)relay->scene->team->size, sizeof *one->counts);
    one->payload = calloc(rows, WIDEST_ROW);
    if (!one->rows || !one->counts || !one->payload) return SHOAL_NO_MEMORY(err, "a batch of rays");
    return shoal_buffer_create(relay->scene->device, 8 * rows, NULL, &one->list, err);
}

shoal_status shoal_relay_open(shoal_scene *scene, uint64_t capacity, shoal_relay *relay, shoal_error *err)
{
    const uint64_t rows = capacity + (uint64_t)scene->team->size, bytes = rows * WIDEST_ROW;
    *relay = (shoal_relay){scene, capacity};
    shoal_status status =
        SHOAL_BUFFERS_CREATE(scene->device, err, {&relay->stretches, bytes}, {&relay->replies, bytes});
    if (scene->team->size == 1) {
        relay->inbox = relay->stretches;
        relay->outbox = relay->replies;
        return status;
    }
    if (!status)
        status = SHOAL_BUFFERS_CREATE(scene->device, err, {&relay->inbox, bytes}, {&relay->outbox, bytes},
                                      {&relay->packed, bytes}, {&relay->keys, 8 * rows},
                                      {&relay->scratch, shoal_compact_scratch_bytes(rows)});
    if (!status) status = open_side(relay, &relay->sent, rows, err);
    if (!status) status = open_side(relay, &relay->received, rows, err);
    if ((status = shoal_team_agree(scene->team, status, err))) return status;
    return shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_relay}, &relay->program, err);
}

static void close_side(side *one)
{
    shoal_buffer_free(&one->list);
    free(one->rows);
    free(one->counts);
    free(one->payload);
}

void shoal_relay_close(shoal_relay *relay)
{
    if (relay->inbox != relay->stretches) SHOAL_BUFFERS_FREE(&relay->inbox, &relay->outbox);
    SHOAL_BUFFERS_FREE(&relay->stretches, &relay->replies, &relay->keys, &relay->scratch, &relay->packed);
    close_side(&relay->sent);
    close_side(&relay->received);
    *relay = (shoal_relay){0};
}

shoal_share shoal_relay_share(const shoal_team *team, uint64_t rays)
{
    const shoal_range own = shoal_partition_share(rays, team->rank, team->size);
    return (shoal_share){(unsigned)own.first, (unsigned)own.count, (unsigned)team->size};
}

shoal_status shoal_rows_move(shoal_listed_rows rows, const char *kernel, shoal_error *err)
{
    const uint64_t words = rows.row_bytes / 8;
    return SHOAL_LAUNCH(rows.program, kernel, rows.count * words, err, SHOAL_VALUE(uint64_t, rows.count),
                        SHOAL_UINT(words), SHOAL_BUFFER(rows.list), SHOAL_BUFFER(rows.column),
                        SHOAL_BUFFER(rows.packed));
}

static shoal_listed_rows rows_of(const shoal_relay *relay, const side *listed, const shoal_buffer *column)
{
    return (shoal_listed_rows){relay->program, listed->count, relay->row_bytes,
                               listed->list,   column,        relay->packed};
}

/* Carries the listed rows of one column, across the ranks, to the listed rows of another. */
static shoal_status carry(shoal_relay *relay, shoal_status status, const side *from,
                          const shoal_buffer *source, const side *to, const shoal_buffer *target,
                          shoal_error *err)
{
    const shoal_team *team = relay->scene->team;
    if (!status) status = shoal_rows_move(rows_of(relay, from, source), "pack_rows", err);
    if (!status)
        status = shoal_buffer_read(relay->packed, 0, from->count * relay->row_bytes, from->payload, err);
    if ((status = shoal_team_agree(team, status, err))) return status;
    shoal_team_exchange(team, relay->row_bytes, from->payload, from->counts, to->payload, to->counts);
    relay->scene->bytes_sent += (from->count - from->counts[team->rank]) * relay->row_bytes;
    status = shoal_buffer_write(relay->packed, 0, to->count * relay->row_bytes, to->payload, err);
    return status ? status : shoal_rows_move(rows_of(relay, to, target), "unpack_rows", err);
}

/* Turns each ray that this rank sends into its place in the composer's inbox, and tells the composer. */
static void address(shoal_relay *relay, uint64_t rays)
{
    const shoal_team *team = relay->scene->team;
    side *sent = &relay->sent, *received = &relay->received;
    uint64_t next = 0;
    for (int rank = 0; rank < team->size; rank++) {
        const shoal_range share = shoal_partition_share(rays, rank, team->size);
        const uint64_t first = next;
        for (; next < sent->count && sent->rows[next] < share.first + share.count; next++)
            sent->rows[next] += (uint64_t)team->rank * share.count - share.first;
        sent->counts[rank] = next - first;
    }
    shoal_team_announce(team, sent->counts, received->counts);
    shoal_team_exchange(team, sizeof *sent->rows, sent->rows, sent->counts, received->rows, received->counts);
    relay->scene->bytes_sent += (sent->count - sent->counts[team->rank]) * sizeof *sent->rows;
    received->count = 0;
    for (int rank = 0; rank < team->size; rank++) received->count += received->counts[rank];
}

shoal_status shoal_relay_collect(shoal_relay *relay, shoal_status status, uint64_t rays, size_t row_floats,
                                 shoal_error *err)
{
    const uint64_t two_infinities = 0x7F8000007F800000;
    const shoal_team *team = relay->scene->team;
    side *sent = &relay->sent, *received = &relay->received;
    shoal_list met = {sent->list};
    if (team->size == 1) return status;
    relay->row_bytes = 4 * row_floats;
    if (!status)
        status = SHOAL_LAUNCH(relay->program, "key_stretches", rays, err, SHOAL_VALUE(uint64_t, rays),
                              SHOAL_UINT(row_floats / 2), SHOAL_BUFFER(relay->stretches),
                              SHOAL_BUFFER(relay->keys));
    if ((status = shoal_team_agree(team, status, err))) return status;
    if ((status = shoal_compact(relay->scene->device, (shoal_list){NULL, rays}, relay->keys, relay->scratch,
                                &met, err)))
        return status;
    sent->count = met.count;
    if ((status =
             shoal_team_agree(team, shoal_buffer_read(sent->list, 0, 8 * sent->count, sent->rows, err), err)))
        return status;
    address(relay, rays);
    const uint64_t inbox_rows = shoal_relay_share(team, rays).count * (uint64_t)team->size;
    status = shoal_buffer_write(received->list, 0, 8 * received->count, received->rows, err);
    if (!status)
        status = shoal_buffer_fill(relay->inbox, 0, inbox_rows * relay->row_bytes, two_infinities, err);
    return shoal_team_agree(team, carry(relay, status, sent, relay->stretches, received, relay->inbox, err),
                            err);
}

shoal_status shoal_relay_reply(shoal_relay *relay, shoal_status status, shoal_error *err)
{
    const shoal_team *team = relay->scene->team;
    if (team->size == 1) return status;
    return shoal_team_agree(
        team, carry(relay, status, &relay->received, relay->outbox, &relay->sent, relay->replies, err), err);
}
