#include "track/loss_map.h"

#include "io/text_column.h"

#include <stdlib.h>

typedef struct {
    const shoal_lines *lines;
    uint64_t *starts; /* of each line among the counts, and then their number */
    uint64_t *counts;
} tally;

static void count_loss(void *context, uint64_t particle, uint64_t element)
{
    const tally *t = context;
    const uint64_t line = particle / t->lines->particles_each;
    /* A particle that came in lost may name an element of some other line. */
    if (element < t->starts[line + 1] - t->starts[line]) t->counts[t->starts[line] + element]++;
}

static uint64_t count_sites(const tally *t, shoal_range lines)
{
    uint64_t sites = 0;
    for (uint64_t i = t->starts[lines.first]; i < t->starts[lines.first + lines.count]; i++)
        sites += t->counts[i] > 0;
    return sites;
}

/* The rows of the lines that this rank leads, a column at a time. */
static void fill_column(const tally *t, size_t column, shoal_cell *cells, const char **names)
{
    const shoal_lines *lines = t->lines;
    for (uint64_t line = lines->led.first; line < lines->led.first + lines->led.count; line++) {
        const shoal_lattice *lattice = &lines->lattices[line - lines->own.first];
        for (uint64_t element = 0; element < lines->summaries[line].element_count; element++) {
            const uint64_t count = t->counts[t->starts[line] + element];
            if (count == 0) continue;
            const shoal_cell row[SHOAL_LOSS_COLUMNS] = {[SHOAL_LOSS_LINE].integer = (int64_t)line,
                                                        [SHOAL_LOSS_ELEMENT].integer = (int64_t)element,
                                                        [SHOAL_LOSS_S].real =
                                                            shoal_lattice_site(lattice, element)->s,
                                                        [SHOAL_LOSS_COUNT].integer = (int64_t)count};
            *cells++ = row[column];
            *names++ = shoal_lattice_name(lattice, element);
        }
    }
}

static shoal_status write_losses(const tally *t, shoal_store *store, shoal_error *err)
{
    const shoal_lines *lines = t->lines;
    const uint64_t total = count_sites(t, (shoal_range){0, lines->count});
    const shoal_range rows = {count_sites(t, (shoal_range){0, lines->led.first}), count_sites(t, lines->led)};
    shoal_cell *cells = calloc(rows.count + 1, sizeof *cells);
    const char **names = calloc(rows.count + 1, sizeof *names);
    shoal_status status =
        shoal_team_agree(lines->team, cells && names ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the losses"), err);
    for (size_t column = 0; !status && column < SHOAL_LOSS_COLUMNS; column++) {
        const shoal_field *field = &shoal_loss_fields[column];
        fill_column(t, column, cells, names);
        status = field->type == SHOAL_TEXT
                     ? shoal_text_column_write(lines->team, store, *field, total, rows, names, err)
                     : shoal_store_write(store, field, total, rows, cells, err);
    }
    free(cells);
    free((void *)names);
    return status;
}

static shoal_status write_lines(const shoal_lines *lines, shoal_store *store, shoal_error *err)
{
    const shoal_range rows = {0, lines->team->rank == 0 ? lines->count : 0};
    double *lengths = calloc(lines->count, sizeof *lengths);
    shoal_status status =
        shoal_team_agree(lines->team, lengths ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the lines"), err);
    for (uint64_t i = 0; !status && i < lines->count; i++) lengths[i] = lines->summaries[i].length;
    if (!status)
        status =
            shoal_store_write(store, &shoal_line_fields[SHOAL_LINE_LENGTH], lines->count, rows, lengths, err);
    free(lengths);
    if (status) return status;
    return shoal_text_column_write(lines->team, store, shoal_line_fields[SHOAL_LINE_FILE], lines->count, rows,
                                   (const char *const *)lines->source->paths, err);
}

shoal_status shoal_loss_map_write(const shoal_lines *lines, const shoal_beam *beam, shoal_store *store,
                                  shoal_error *err)
{
    tally t = {lines, calloc(lines->count + 1, sizeof *t.starts)};
    for (uint64_t i = 0; t.starts && i < lines->count; i++)
        t.starts[i + 1] = t.starts[i] + lines->summaries[i].element_count;
    if (t.starts) t.counts = calloc(t.starts[lines->count] + 1, sizeof *t.counts);
    shoal_status status =
        t.counts ? shoal_beam_visit_lost(beam, count_loss, &t, err) : SHOAL_NO_MEMORY(err, "the losses");
    if ((status = shoal_team_agree(lines->team, status, err))) goto done;
    shoal_team_sum_each(lines->team, t.counts, t.starts[lines->count]);
    if (!(status = write_lines(lines, store, err))) status = write_losses(&t, store, err);
done:
    free(t.starts);
    free(t.counts);
    return status;
}
