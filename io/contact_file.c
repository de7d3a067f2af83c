#include "io/contact_file.h"

#include "io/csv.h"
#include "io/files.h"

#include <inttypes.h>
#include <stdlib.h>

enum { POINT = 0, DISTANCE = 3, NEAREST, FACE = NEAREST + 3, COLLIDES, MOVE, COLUMNS = MOVE + 3 };

#define LENGTH(name, description)                                                                            \
    {                                                                                                        \
        "points", name, SHOAL_FLOAT64, "world", description                                                  \
    }

static const shoal_field fields[COLUMNS] = {
    LENGTH("x", "as it was given"),
    LENGTH("y", "as it was given"),
    LENGTH("z", "as it was given"),
    LENGTH("distance", "to the surface, from either side"),
    LENGTH("nearest_x", "on the surface"),
    LENGTH("nearest_y", "on the surface"),
    LENGTH("nearest_z", "on the surface"),
    {"points", "face", SHOAL_INT64, "1", "that holds the nearest point, counted from 0"},
    {"points", "collides", SHOAL_INT64, "1", "1 if the sphere cuts the surface"},
    LENGTH("move_x", "that frees the sphere"),
    LENGTH("move_y", "that frees the sphere"),
    LENGTH("move_z", "that frees the sphere"),
};

static int count_columns(const shoal_contact_table *table)
{
    return table->radius > 0 ? COLUMNS : COLLIDES;
}

static shoal_cell find_cell(const shoal_contact_table *table, size_t row, int column)
{
    const shoal_contact *contact = &table->contacts[row];
    if (column < DISTANCE) return (shoal_cell){table->points[row].at[column - POINT]};
    if (column == DISTANCE) return (shoal_cell){contact->distance};
    if (column < FACE) return (shoal_cell){contact->point[column - NEAREST]};
    if (column >= MOVE) return (shoal_cell){contact->move[column - MOVE]};
    return (shoal_cell){.integer =
                            column == FACE ? (int64_t)contact->face : contact->distance < table->radius};
}

static void print_row(const void *table, uint64_t row, FILE *stream)
{
    const int columns = count_columns(table);
    for (int column = 0; column < columns; column++) {
        const shoal_cell cell = find_cell(table, row, column);
        if (fields[column].type == SHOAL_INT64)
            fprintf(stream, "%" PRId64, cell.integer);
        else
            shoal_csv_put_real(stream, cell.real);
        fputc(column + 1 < columns ? ',' : '\n', stream);
    }
}

static shoal_status write_csv(const shoal_contact_table *table, const char *path, shoal_error *err)
{
    const int columns = count_columns(table);
    shoal_output output;
    const shoal_status status = shoal_output_open(path, &output, err);
    if (status) return status;
    for (int column = 0; column < columns; column++)
        fprintf(output.stream, "%s%c", fields[column].name, column + 1 < columns ? ',' : '\n');
    return shoal_output_close(&output,
                              shoal_csv_put_lines(output.stream, table->count, print_row, table, err), err);
}

shoal_status shoal_contacts_write_csv(const shoal_contact_table *table, const char *path, shoal_error *err)
{
    return shoal_team_agree(table->team, table->team->rank == 0 ? write_csv(table, path, err) : SHOAL_OK,
                            err);
}

shoal_status shoal_contacts_write_store(void *source, shoal_store *store, shoal_error *err)
{
    const shoal_contact_table *table = source;
    const shoal_range rows = {0, table->team->rank == 0 ? table->count : 0};
    shoal_cell *cells = calloc(rows.count + 1, sizeof *cells);
    shoal_status status =
        shoal_team_agree(table->team, cells ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the distances"), err);
    for (int column = 0; !status && column < count_columns(table); column++) {
        for (size_t row = 0; row < rows.count; row++) cells[row] = find_cell(table, row, column);
        status = shoal_store_write(store, &fields[column], table->count, rows, cells, err);
    }
    free(cells);
    return status;
}
