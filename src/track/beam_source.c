#include "track/beam_source.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

enum { CELL = sizeof(shoal_cell) };

static shoal_status agree_on_file(const shoal_team *team, shoal_status status, const char *path,
                                  shoal_error *err)
{
    if (status && path) shoal_error_prefix(err, "%s", path);
    return shoal_team_agree(team, status, err);
}

shoal_status shoal_beam_source_open(const shoal_team *team, shoal_beam_source *source, shoal_error *err)
{
    if (source->kind != SHOAL_FROM_FILE) return SHOAL_OK;
    const shoal_status status =
        agree_on_file(team, shoal_particle_file_open(source->path, &source->file, err), source->path, err);
    if (status) return status;
    const uint64_t rows = source->file.rows;
    if (source->count == 0) source->count = rows;
    if (!shoal_team_any(team, shoal_team_sum(team, rows) != rows * (uint64_t)team->size)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: the ranks see different files by this name", source->path);
}

void shoal_beam_source_close(shoal_beam_source *source)
{
    shoal_particle_file_close(&source->file);
}

/* The part of the beam that is being filled: this rank's particles of one line. */
typedef struct {
    shoal_beam_source *source;
    shoal_beam *beam;
    uint64_t line, first_slot;
    shoal_range particles; /* counted within the line */
    shoal_particle_block *block;
    shoal_beam_tally tally;
    uint64_t fingerprint; /* a sum over rows, so that it does not matter which rank reads which */
} filling;

static void make_grid_rows(const shoal_grid_shape *grid, shoal_range rows, shoal_particle_block *block)
{
    for (uint64_t i = 0; i < rows.count; i++) {
        shoal_cell point[SHOAL_GRID_COLUMNS];
        shoal_grid_point(grid, rows.first + i, point);
        const double radius = point[SHOAL_GRID_RADIUS].real,
                     angle = point[SHOAL_GRID_ANGLE].real * (M_PI / 180);
        const shoal_cell row[SHOAL_PARTICLE_COLUMNS] = {[SHOAL_X].real = radius * cos(angle),
                                                        [SHOAL_Y].real = radius * sin(angle),
                                                        [SHOAL_DELTA] = point[SHOAL_GRID_DELTA],
                                                        [SHOAL_STATE].integer = 1};
        for (size_t column = 0; column < SHOAL_PARTICLE_COLUMNS; column++)
            block->columns[column][i] = row[column];
    }
}

static void take_in_row(filling *f, uint64_t row_in_block, uint64_t place, uint64_t rows)
{
    const uint64_t index = f->particles.first + place,
                   copies = shoal_divide_up(f->particles.count - place, rows);
    shoal_cell cells[SHOAL_PARTICLE_COLUMNS];
    for (size_t i = 0; i < SHOAL_PARTICLE_COLUMNS; i++) cells[i] = f->block->columns[i][row_in_block];
    if (f->source->path && f->line == 0 && index < rows)
        f->fingerprint += XXH3_64bits_withSeed(cells, sizeof cells, index);
    f->tally.alive += cells[SHOAL_STATE].integer > 0 ? copies : 0;
    f->tally.turns += copies * (uint64_t)cells[SHOAL_AT_TURN].integer;
}

/* Takes each row that is needed once, into its first slot, and then repeats them on the device. */
static shoal_status fill_from_rows(filling *f, shoal_error *err)
{
    shoal_beam_source *source = f->source;
    shoal_buffer **columns = f->beam->columns;
    const uint64_t rows = source->path ? source->file.rows : source->count,
                   distinct = shoal_min(f->particles.count, rows);
    shoal_status status = f->block ? SHOAL_OK : SHOAL_NO_MEMORY(err, "particles");
    for (uint64_t place = 0; !status && place < distinct;) {
        const uint64_t row = (f->particles.first + place) % rows;
        const shoal_range next = {row, shoal_min(shoal_min(distinct - place, rows - row), SHOAL_BLOCK_ROWS)};
        if (source->path)
            status = shoal_particle_file_read(&source->file, next, f->block, err);
        else
            make_grid_rows(&source->grid, next, f->block);
        for (uint64_t i = 0; !status && i < next.count; i++) take_in_row(f, i, place + i, rows);
        for (size_t i = 0; !status && i < SHOAL_PARTICLE_COLUMNS; i++)
            status = shoal_buffer_write(columns[i], (f->first_slot + place) * CELL, next.count * CELL,
                                        f->block->columns[i], err);
        place += next.count;
    }
    for (uint64_t filled = distinct; !status && filled < f->particles.count; filled *= 2) {
        const uint64_t bytes = CELL * shoal_min(filled, f->particles.count - filled);
        for (size_t i = 0; !status && i < SHOAL_PARTICLE_COLUMNS; i++)
            status = shoal_buffer_copy(columns[i], (f->first_slot + filled) * CELL, columns[i],
                                       f->first_slot * CELL, bytes, err);
    }
    return agree_on_file(f->beam->team, status, source->path, err);
}

static shoal_status draw(filling *f, const shoal_optics *optics, shoal_error *err)
{
    const shoal_beam_source *source = f->source;
    shoal_beam *beam = f->beam;
    shoal_status status = SHOAL_OK;
    f->tally.alive += f->particles.count;
    for (size_t i = 0; !status && i < SHOAL_COORDINATES; i++) {
        const shoal_distribution distribution = source->kind == SHOAL_FROM_OPTICS
                                                    ? shoal_match_distribution(source->size, optics, i)
                                                    : source->distributions[i];
        if ((status = shoal_sample(beam->device, distribution, source->seed, i, f->particles, beam->spare[0],
                                   err)))
            break;
        status = shoal_buffer_copy(beam->columns[i], f->first_slot * CELL, beam->spare[0], 0,
                                   f->particles.count * CELL, err);
        status = shoal_team_agree(beam->team, status, err);
    }
    return status;
}

static uint64_t fingerprint_settings(const shoal_beam_source *source)
{
    uint64_t hash =
        source->kind == SHOAL_FROM_GRID ? XXH3_64bits(&source->grid, sizeof source->grid) : source->seed;
    if (source->kind != SHOAL_FROM_DISTRIBUTIONS)
        return XXH3_64bits_withSeed(&source->size, sizeof source->size, hash);
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) {
        const shoal_distribution *own = &source->distributions[i];
        const double parameters[] = {own->is_gaussian, own->offset, own->scale};
        hash = XXH3_64bits_withSeed(parameters, sizeof parameters, hash);
    }
    return hash;
}

shoal_status shoal_beam_fill(shoal_beam *beam, shoal_beam_source *source, const shoal_lines *lines,
                             uint64_t *fingerprint, shoal_error *err)
{
    const bool has_rows = source->kind == SHOAL_FROM_FILE || source->kind == SHOAL_FROM_GRID;
    filling f = {source, beam, .block = has_rows ? malloc(sizeof *f.block) : NULL};
    shoal_status status = SHOAL_OK;
    /* Drawing is collective, so a rank that has done its own lines goes through the motions with no slots. */
    for (uint64_t i = 0; !status && shoal_team_any(beam->team, i < lines->own.count); i++) {
        const uint64_t own = shoal_min(i, lines->own.count - 1);
        f.line = lines->own.first + own;
        shoal_range slots = shoal_lines_slots(lines, f.line, beam->home);
        if (i != own) slots.count = 0;
        f.first_slot = slots.first;
        f.particles = (shoal_range){(beam->home.first + slots.first) % lines->particles_each, slots.count};
        status = has_rows ? fill_from_rows(&f, err) : draw(&f, &lines->optics[own], err);
        if (status || (source->kind != SHOAL_FROM_GRID && source->kind != SHOAL_FROM_OPTICS)) continue;
        status =
            shoal_match(beam, slots, source->size, has_rows, &lines->lattices[own], &lines->optics[own], err);
        status = agree_on_file(beam->team, status, lines->source->paths[f.line], err);
    }
    free(f.block);
    if (status) return status;
    *fingerprint = source->path ? shoal_team_sum(beam->team, f.fingerprint) : fingerprint_settings(source);
    return shoal_beam_take_stock(beam, f.tally, err);
}
