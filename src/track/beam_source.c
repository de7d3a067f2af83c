#include "track/beam_source.h"

#include "io/particle_file.h"

#include <stdlib.h>
#include <xxhash.h>

enum { CELL = sizeof(shoal_cell) };

static shoal_status draw(shoal_device *device, const shoal_beam_source *source, shoal_beam *beam,
                         uint64_t *fingerprint, shoal_error *err)
{
    shoal_status status = shoal_beam_create(device, source->count, beam, err);
    *fingerprint = source->seed;
    for (size_t i = 0; !status && i < SHOAL_COORDINATES; i++) {
        const shoal_distribution distribution = source->distributions[i];
        const double parameters[] = {distribution.is_gaussian, distribution.offset, distribution.scale};
        *fingerprint = XXH3_64bits_withSeed(parameters, sizeof parameters, *fingerprint);
        status = shoal_sample(device, distribution, source->seed, i, beam->home, beam->columns[i], err);
    }
    return status;
}

typedef struct {
    shoal_particle_file file;
    shoal_particle_block *block;
    shoal_beam *beam;
    shoal_beam_tally tally;
    uint64_t fingerprint; /* a sum over rows, so that it does not matter which rank reads which */
} loading;

static void take_in_row(loading *l, uint64_t row_in_block, uint64_t slot)
{
    const uint64_t index = l->beam->home.first + slot;
    const uint64_t copies = shoal_divide_up(l->beam->home.count - slot, l->file.rows);
    shoal_cell cells[SHOAL_PARTICLE_COLUMNS];
    for (size_t i = 0; i < SHOAL_PARTICLE_COLUMNS; i++) cells[i] = l->block->columns[i][row_in_block];
    if (index < l->file.rows) l->fingerprint += XXH3_64bits_withSeed(cells, sizeof cells, index);
    l->tally.alive += cells[SHOAL_STATE].integer > 0 ? copies : 0;
    l->tally.turns += copies * (uint64_t)cells[SHOAL_AT_TURN].integer;
}

/* Reads each row that this rank needs once, into its first slot. */
static shoal_status read_distinct(loading *l, uint64_t distinct, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (uint64_t slot = 0; !status && slot < distinct;) {
        const uint64_t row = (l->beam->home.first + slot) % l->file.rows;
        const uint64_t count = shoal_min(shoal_min(distinct - slot, l->file.rows - row), SHOAL_BLOCK_ROWS);
        status = shoal_particle_file_read(&l->file, (shoal_range){row, count}, l->block, err);
        for (uint64_t i = 0; !status && i < count; i++) take_in_row(l, i, slot + i);
        for (size_t i = 0; !status && i < SHOAL_PARTICLE_COLUMNS; i++)
            status =
                shoal_buffer_write(l->beam->columns[i], slot * CELL, count * CELL, l->block->columns[i], err);
        slot += count;
    }
    return status;
}

static shoal_status fill_home(loading *l, shoal_error *err)
{
    shoal_beam *beam = l->beam;
    const uint64_t distinct = shoal_min(beam->home.count, l->file.rows);
    l->block = malloc(sizeof *l->block);
    shoal_status status = l->block ? read_distinct(l, distinct, err) : SHOAL_NO_MEMORY(err, "particles");
    free(l->block);
    for (uint64_t filled = distinct; !status && filled < beam->home.count; filled *= 2) {
        const uint64_t bytes = CELL * shoal_min(filled, beam->home.count - filled);
        for (size_t i = 0; !status && i < SHOAL_PARTICLE_COLUMNS; i++)
            status = shoal_buffer_copy(beam->columns[i], filled * CELL, beam->columns[i], 0, bytes, err);
    }
    return status;
}

static shoal_status agree_on_file(const shoal_team *team, shoal_status status, const char *path,
                                  shoal_error *err)
{
    if (status) shoal_error_prefix(err, "%s", path);
    return shoal_team_agree(team, status, err);
}

static shoal_status read_file(shoal_device *device, const shoal_beam_source *source, shoal_beam *beam,
                              uint64_t *fingerprint, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(device);
    const char *path = source->path;
    loading l = {.beam = beam};
    shoal_status status = agree_on_file(team, shoal_particle_file_open(path, &l.file, err), path, err);
    if (status) goto done;
    if (shoal_team_any(team, shoal_team_sum(team, l.file.rows) != l.file.rows * (uint64_t)team->size)) {
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "%s: the ranks see different files by this name", path);
        goto done;
    }
    if ((status = shoal_beam_create(device, source->count ? source->count : l.file.rows, beam, err)))
        goto done;
    if ((status = agree_on_file(team, fill_home(&l, err), path, err))) goto done;
    *fingerprint = shoal_team_sum(team, l.fingerprint);
    status = shoal_beam_take_stock(beam, l.tally, err);
done:
    shoal_particle_file_close(&l.file);
    return status;
}

shoal_status shoal_beam_load(shoal_device *device, const shoal_beam_source *source, shoal_beam *beam,
                             uint64_t *fingerprint, shoal_error *err)
{
    return (source->path ? read_file : draw)(device, source, beam, fingerprint, err);
}
