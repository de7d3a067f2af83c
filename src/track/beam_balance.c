/* Keeps the work on live particles alone, and evenly spread over the ranks. */
#include "mpi/exchange.h"
#include "mpi/partition.h"
#include "primitives/indexed.h"
#include "track/beam.h"

#include <stdlib.h>

enum { CELL = sizeof(shoal_cell) };

/* Moving particles pays once a rank is above the mean by this part of it, and a few particles more. */
enum { TOLERATED_PART = 16, TOLERATED_PARTICLES = 8 };

typedef struct {
    shoal_cell *lent, *guests;
} staging;

static shoal_status send_column_to_hosts(shoal_beam *beam, shoal_buffer *column, staging host,
                                         shoal_error *err)
{
    shoal_status status = shoal_indexed_gather(beam->device, column, beam->lent, beam->spare[0], err);
    if (!status) status = shoal_buffer_read(beam->spare[0], 0, beam->lent.count * CELL, host.lent, err);
    if ((status = shoal_team_agree(beam->team, status, err))) return status;
    shoal_team_exchange(beam->team, CELL, host.lent, beam->lent_to, host.guests, beam->guests_from);
    status = shoal_buffer_write(column, beam->home.count * CELL, beam->guests * CELL, host.guests, err);
    return shoal_team_agree(beam->team, status, err);
}

static shoal_status send_column_home(shoal_beam *beam, shoal_buffer *column, staging host, shoal_error *err)
{
    shoal_status status =
        shoal_buffer_read(column, beam->home.count * CELL, beam->guests * CELL, host.guests, err);
    shoal_team_exchange(beam->team, CELL, host.guests, beam->guests_from, host.lent, beam->lent_to);
    if (!status) status = shoal_buffer_write(beam->spare[0], 0, beam->lent.count * CELL, host.lent, err);
    if ((status = shoal_team_agree(beam->team, status, err))) return status;
    return shoal_indexed_scatter(beam->device, column, beam->lent, beam->spare[0], err);
}

static shoal_status send_columns(shoal_beam *beam,
                                 shoal_status (*send)(shoal_beam *, shoal_buffer *, staging, shoal_error *),
                                 shoal_error *err)
{
    if (!shoal_team_any(beam->team, beam->guests > 0)) return SHOAL_OK;
    const staging host = {calloc(beam->lent.count + 1, CELL), calloc(beam->guests + 1, CELL)};
    shoal_status status = host.lent && host.guests ? SHOAL_OK : SHOAL_NO_MEMORY(err, "particles in transit");
    status = shoal_team_agree(beam->team, status, err);
    for (size_t i = 0; !status && i < beam->column_count; i++)
        status = send(beam, beam->columns[i], host, err);
    free(host.lent);
    free(host.guests);
    return status;
}

shoal_status shoal_beam_refresh_lent(shoal_beam *beam, shoal_error *err)
{
    return send_columns(beam, send_column_home, err);
}

static shoal_status list_live(shoal_beam *beam, shoal_list candidates, shoal_error *err)
{
    shoal_buffer *kept = beam->spare[0];
    beam->spare[0] = beam->live_slots;
    beam->live.slots = beam->live_slots = kept;
    return shoal_compact(beam->device, candidates, beam->columns[SHOAL_STATE], beam->compact_scratch,
                         &beam->live, err);
}

/* Works out from the live lists who lends how many to whom. */
static shoal_status plan_loans(shoal_beam *beam, shoal_error *err)
{
    const shoal_team *team = beam->team;
    void *counts;
    const shoal_status status =
        shoal_team_gather(team, &beam->live.count, sizeof beam->live.count, &counts, err);
    if (status) return status;
    shoal_partition_level(counts, team->rank, team->size, beam->lent_to, beam->guests_from);
    free(counts);
    beam->lent.count = beam->guests = 0;
    for (int rank = 0; rank < team->size; rank++) {
        beam->lent.count += beam->lent_to[rank];
        beam->guests += beam->guests_from[rank];
    }
    return SHOAL_OK;
}

/* Ends all loans and makes new ones, so that a particle is never more than one rank from home. */
static shoal_status rebalance(shoal_beam *beam, shoal_error *err)
{
    shoal_status status = shoal_beam_refresh_lent(beam, err);
    if (!status) status = list_live(beam, (shoal_list){NULL, beam->home.count}, err);
    if (!status) status = plan_loans(beam, err);
    if (status) return status;

    const uint64_t staying = beam->live.count - beam->lent.count;
    status = shoal_buffer_copy(beam->lent.slots, 0, beam->live.slots, staying * CELL, beam->lent.count * CELL,
                               err);
    if ((status = shoal_team_agree(beam->team, status, err))) return status;
    if ((status = send_columns(beam, send_column_to_hosts, err))) return status;
    beam->rebalances++;
    /* No rank both lends and hosts. */
    return list_live(beam,
                     beam->guests ? (shoal_list){NULL, beam->home.count + beam->guests}
                                  : (shoal_list){beam->live.slots, staying},
                     err);
}

shoal_status shoal_beam_drop_lost(shoal_beam *beam, shoal_error *err)
{
    const shoal_status status = list_live(beam, beam->live, err);
    if (status) return status;
    beam->live_in_all = shoal_team_sum(beam->team, beam->live.count);
    if (beam->stays_home) return SHOAL_OK;
    const uint64_t mean = beam->live_in_all / (uint64_t)beam->team->size;
    const uint64_t tolerated = mean + mean / TOLERATED_PART + TOLERATED_PARTICLES;
    return shoal_team_any(beam->team, beam->live.count > tolerated) ? rebalance(beam, err) : SHOAL_OK;
}
