#include "io/optics_file.h"

#include "io/csv.h"
#include "io/text_column.h"

#include <ctype.h>
#include <stdlib.h>

#define OPTICS(name, unit, description)                                                                      \
    {                                                                                                        \
        "optics", name, SHOAL_FLOAT64, unit, description                                                     \
    }

const shoal_field shoal_optics_name_field = {"optics", "name", SHOAL_TEXT, "",
                                             "the element at whose entry the row holds"};

const shoal_field shoal_optics_fields[SHOAL_OPTICS_COLUMNS] = {
    OPTICS("s", "m", "distance along the line"),
    OPTICS("x", "m", "closed orbit"),
    OPTICS("px", "1", "closed orbit"),
    OPTICS("y", "m", "closed orbit"),
    OPTICS("py", "1", "closed orbit"),
    OPTICS("zeta", "m", "closed orbit"),
    OPTICS("delta", "1", "closed orbit"),
    OPTICS("betx", "m", "beta of the first mode in x"),
    OPTICS("alfx", "1", "alpha of the first mode in x"),
    OPTICS("mux", "1", "phase advance of the first mode, in turns"),
    OPTICS("bety", "m", "beta of the second mode in y"),
    OPTICS("alfy", "1", "alpha of the second mode in y"),
    OPTICS("muy", "1", "phase advance of the second mode, in turns"),
    OPTICS("dx", "m", "dispersion: the change in x with delta"),
    OPTICS("dpx", "1", "the change in px with delta"),
    OPTICS("dy", "m", "dispersion: the change in y with delta"),
    OPTICS("dpy", "1", "the change in py with delta"),
    OPTICS("betx2", "m", "beta of the second mode in x"),
    OPTICS("alfx2", "1", "alpha of the second mode in x"),
    OPTICS("bety1", "m", "beta of the first mode in y"),
    OPTICS("alfy1", "1", "alpha of the first mode in y"),
};

static void print_csv_row(const void *context, uint64_t row, FILE *stream)
{
    const shoal_optics_table *table = context;
    shoal_csv_put_text(stream, table->names[row]);
    for (size_t i = 0; i < SHOAL_OPTICS_COLUMNS; i++) {
        fputc(',', stream);
        shoal_csv_put_real(stream, table->rows[row].values[i]);
    }
    fputc('\n', stream);
}

shoal_status shoal_optics_write_csv(const shoal_optics_table *table, FILE *stream, shoal_error *err)
{
    fputs(shoal_optics_name_field.name, stream);
    for (size_t i = 0; i < SHOAL_OPTICS_COLUMNS; i++) fprintf(stream, ",%s", shoal_optics_fields[i].name);
    fputc('\n', stream);
    return shoal_csv_put_lines(stream, table->count, print_csv_row, table, err);
}

/* TFS has no way to escape a character, and some of its readers split at any space. */
static void put_tfs_name(FILE *stream, const char *name)
{
    fputs("  \"", stream);
    for (; *name; name++)
        fputc((unsigned char)*name <= ' ' || *name == '"' || *name == '\\' ? '_' : *name, stream);
    fputc('"', stream);
}

static void print_tfs_row(const void *context, uint64_t row, FILE *stream)
{
    const shoal_optics_table *table = context;
    put_tfs_name(stream, table->names[row]);
    for (size_t i = 0; i < SHOAL_OPTICS_COLUMNS; i++) fprintf(stream, " % .16e", table->rows[row].values[i]);
    fputc('\n', stream);
}

shoal_status shoal_optics_write_tfs(const shoal_optics_table *table, FILE *stream, shoal_error *err)
{
    fputs("@ TYPE %05s \"TWISS\"\n", stream);
    for (size_t i = 0; i < table->figure_count; i++)
        fprintf(stream, "@ %s %%le %.16e\n", table->figures[i].tfs_name, table->figures[i].value);
    fputs("* NAME", stream);
    for (size_t i = 0; i < SHOAL_OPTICS_COLUMNS; i++) {
        fputc(' ', stream);
        for (const char *next = shoal_optics_fields[i].name; *next; next++) fputc(toupper(*next), stream);
    }
    fputs("\n$ %s", stream);
    for (size_t i = 0; i < SHOAL_OPTICS_COLUMNS; i++) fputs(" %le", stream);
    fputc('\n', stream);
    return shoal_csv_put_lines(stream, table->count, print_tfs_row, table, err);
}

shoal_status shoal_optics_write_store(const shoal_team *team, const shoal_optics_table *table,
                                      shoal_store *store, shoal_error *err)
{
    const shoal_range rows = {0, team->rank == 0 ? table->count : 0};
    double *values = calloc(table->count, sizeof *values);
    shoal_status status = shoal_team_agree(team, values ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the optics"), err);
    if (!status)
        status = shoal_text_column_write(team, store, shoal_optics_name_field, table->count, rows,
                                         table->names, err);
    for (size_t i = 0; !status && i < SHOAL_OPTICS_COLUMNS; i++) {
        for (size_t row = 0; row < rows.count; row++) values[row] = table->rows[row].values[i];
        status = shoal_store_write(store, &shoal_optics_fields[i], table->count, rows, values, err);
    }
    for (size_t i = 0; !status && i < table->figure_count; i++) {
        const shoal_field field = {"ring", table->figures[i].name, SHOAL_FLOAT64, table->figures[i].unit,
                                   "for the whole ring"};
        status = shoal_store_write(store, &field, 1, (shoal_range){0, team->rank == 0},
                                   &table->figures[i].value, err);
    }
    free(values);
    return status;
}
