/* The beam's memory, and its way to and from a store. */
#include "track/beam.h"

#include "kernels/track/arguments.h"
#include "kernels/track/step_kinds.h"
#include "mpi/partition.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELL = sizeof(shoal_cell), LISTS = 4 };

/* A rank takes guests only up to an even share of the survivors. */
static uint64_t count_slots(const shoal_beam *beam)
{
    if (beam->stays_home) return beam->home.count;
    const uint64_t others = beam->total - beam->home.count;
    return beam->home.count +
           shoal_min(beam->home.count, shoal_divide_up(others, (uint64_t)beam->team->size));
}

static shoal_status check_room(const shoal_beam *beam, shoal_error *err)
{
    char what[64];
    const double column = CELL * (double)beam->slots, list = CELL * (double)beam->home.count;
    const double scratch = (double)shoal_compact_scratch_bytes(beam->slots);
    snprintf(what, sizeof what, "%" PRIu64 " particles", beam->total);
    return shoal_buffer_check_room(
        beam->device, (double)(beam->column_count + 1) * column + LISTS * list + scratch, column, what, err);
}

static shoal_status allocate(shoal_beam *beam, shoal_error *err)
{
    shoal_device *device = beam->device;
    shoal_buffer **lists[LISTS] = {&beam->live_slots, &beam->spare[0], &beam->spare[1], &beam->lent.slots};
    const uint64_t slots = beam->slots = count_slots(beam);
    beam->lent_to = calloc((size_t)beam->team->size, sizeof *beam->lent_to);
    beam->guests_from = calloc((size_t)beam->team->size, sizeof *beam->guests_from);
    shoal_status status =
        beam->lent_to && beam->guests_from ? check_room(beam, err) : SHOAL_NO_MEMORY(err, "a beam");
    for (size_t i = 0; !status && i < beam->column_count; i++)
        status = shoal_buffer_create(device, slots * CELL, NULL, &beam->columns[i], err);
    for (size_t i = 0; !status && i < LISTS; i++)
        status = shoal_buffer_create(device, beam->home.count * CELL, NULL, lists[i], err);
    if (!status) status = shoal_buffer_create(device, slots * CELL, NULL, &beam->turns_owed, err);
    if (!status)
        status = shoal_buffer_create(device, shoal_compact_scratch_bytes(slots), NULL, &beam->compact_scratch,
                                     err);
    if (!status)
        status = shoal_buffer_fill(beam->columns[SHOAL_STATE], 0, beam->home.count * CELL, SHOAL_ALIVE, err);
    for (size_t i = SHOAL_PARTICLE_COLUMNS; !status && i < beam->column_count; i++)
        status = shoal_buffer_fill(beam->columns[i], 0, slots * CELL, SHOAL_NAN_BITS, err);
    return status;
}

shoal_status shoal_beam_create(shoal_device *device, shoal_beam_plan plan, shoal_beam *beam, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(device);
    *beam = (shoal_beam){device,
                         team,
                         plan.total,
                         shoal_partition_share(plan.total, team->rank, team->size),
                         .stays_home = plan.stays_home,
                         .column_count = SHOAL_PARTICLE_COLUMNS + (plan.has_tunes ? SHOAL_TUNE_COLUMNS : 0)};
    const shoal_status status = shoal_team_agree(team, allocate(beam, err), err);
    return status ? status : shoal_beam_take_stock(beam, (shoal_beam_tally){.alive = beam->home.count}, err);
}

void shoal_beam_free(shoal_beam *beam)
{
    for (size_t i = 0; i < beam->column_count; i++) shoal_buffer_free(&beam->columns[i]);
    for (size_t i = 0; i < SHOAL_LEN(beam->spare); i++) shoal_buffer_free(&beam->spare[i]);
    shoal_buffer_free(&beam->turns_owed);
    shoal_buffer_free(&beam->compact_scratch);
    shoal_buffer_free(&beam->live_slots);
    shoal_buffer_free(&beam->lent.slots);
    free(beam->lent_to);
    free(beam->guests_from);
    *beam = (shoal_beam){0};
}

void shoal_beam_add_to_tally(shoal_beam_tally *tally, size_t column, const shoal_cell *cells, uint64_t count)
{
    for (uint64_t i = 0; column == SHOAL_STATE && i < count; i++) tally->alive += cells[i].integer > 0;
    for (uint64_t i = 0; column == SHOAL_AT_TURN && i < count; i++)
        tally->turns += (uint64_t)cells[i].integer;
}

static void set_tally(shoal_beam *beam, shoal_beam_tally own)
{
    beam->tally.alive = shoal_team_sum(beam->team, own.alive);
    beam->tally.turns = shoal_team_sum(beam->team, own.turns);
}

shoal_status shoal_beam_take_stock(shoal_beam *beam, shoal_beam_tally own, shoal_error *err)
{
    set_tally(beam, own);
    beam->live = (shoal_list){NULL, beam->home.count};
    beam->live_in_all = beam->total;
    beam->lent.count = beam->guests = 0;
    for (int rank = 0; rank < beam->team->size; rank++) beam->lent_to[rank] = beam->guests_from[rank] = 0;
    return beam->tally.alive == beam->total ? SHOAL_OK : shoal_beam_drop_lost(beam, err);
}

shoal_status shoal_beam_visit_lost(const shoal_beam *beam,
                                   void (*visit)(void *context, uint64_t particle, uint64_t element),
                                   void *context, shoal_error *err)
{
    if (beam->tally.alive == beam->total) return SHOAL_OK;
    int64_t *states = calloc(2, SHOAL_BLOCK_ROWS * sizeof *states);
    if (!states) return SHOAL_NO_MEMORY(err, "the losses");
    int64_t *elements = states + SHOAL_BLOCK_ROWS;
    shoal_status status = SHOAL_OK;
    for (uint64_t first = 0; !status && first < beam->home.count; first += SHOAL_BLOCK_ROWS) {
        const uint64_t count = shoal_min(beam->home.count - first, SHOAL_BLOCK_ROWS);
        status = shoal_buffer_read(beam->columns[SHOAL_STATE], first * CELL, count * CELL, states, err);
        if (!status)
            status =
                shoal_buffer_read(beam->columns[SHOAL_AT_ELEMENT], first * CELL, count * CELL, elements, err);
        for (uint64_t i = 0; !status && i < count; i++)
            if (states[i] <= 0) visit(context, beam->home.first + first + i, (uint64_t)elements[i]);
    }
    free(states);
    return status;
}

static const shoal_field *field_of(size_t column)
{
    return column < SHOAL_PARTICLE_COLUMNS ? &shoal_particle_fields[column]
                                           : &shoal_tune_fields[column - SHOAL_PARTICLE_COLUMNS];
}

/* The host holds one column of its own share at a time. */
static shoal_status make_room_for_column(const shoal_beam *beam, shoal_cell **cells, shoal_error *err)
{
    *cells = calloc(beam->home.count + 1, CELL);
    return shoal_team_agree(beam->team, *cells ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a column of particles"),
                            err);
}

shoal_status shoal_beam_save(shoal_beam *beam, shoal_store *store, shoal_error *err)
{
    shoal_cell *cells;
    shoal_beam_tally own = {0};
    shoal_status status = make_room_for_column(beam, &cells, err);
    if (!status) status = shoal_beam_refresh_lent(beam, err);
    for (size_t i = 0; !status && i < beam->column_count; i++) {
        status = shoal_buffer_read(beam->columns[i], 0, beam->home.count * CELL, cells, err);
        if ((status = shoal_team_agree(beam->team, status, err))) break;
        shoal_beam_add_to_tally(&own, i, cells, beam->home.count);
        status = shoal_store_write(store, field_of(i), beam->total, beam->home, cells, err);
    }
    free(cells);
    if (!status) set_tally(beam, own);
    return status;
}

shoal_status shoal_beam_restore(shoal_beam *beam, shoal_store *store, shoal_error *err)
{
    shoal_cell *cells;
    shoal_beam_tally own = {0};
    shoal_status status = make_room_for_column(beam, &cells, err);
    for (size_t i = 0; !status && i < beam->column_count; i++) {
        if ((status = shoal_store_read(store, field_of(i), beam->home, cells, err))) break;
        shoal_beam_add_to_tally(&own, i, cells, beam->home.count);
        status = shoal_buffer_write(beam->columns[i], 0, beam->home.count * CELL, cells, err);
    }
    free(cells);
    status = shoal_team_agree(beam->team, status, err);
    return status ? status : shoal_beam_take_stock(beam, own, err);
}
