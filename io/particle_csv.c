#include "io/particle_csv.h"

#include <inttypes.h>
#include <string.h>

static const char *const labels[] = {"",  "particle", "particle_id", "id",    "index",   "n",    "turn",
                                     "s", "weight",   "name",        "label", "comment", "note", "notes"};
static const char *const species_ratios[] = {"chi", "charge_ratio", "mass_ratio"};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    while (count > 0 && strcmp(name, names[count - 1]) != 0) count--;
    return count > 0;
}

/* SHOAL_PARTICLE_COLUMNS if it is none of them. */
static size_t find_field(const char *name)
{
    size_t field = 0;
    while (field < SHOAL_PARTICLE_COLUMNS && strcmp(name, shoal_particle_fields[field].name) != 0) field++;
    return field;
}

static shoal_status check_unit(const shoal_heading *heading, const shoal_field *field, shoal_error *err)
{
    static const char *const pure_numbers[] = {"", "1", "-", "rad"};
    const bool is_length = strcmp(field->unit, "m") == 0;
    if (is_length ? !heading->unit[0] || strcasecmp(heading->unit, "m") == 0
                  : is_among(heading->unit, pure_numbers, SHOAL_LEN(pure_numbers)))
        return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "column %s is in %s; convert it to %s", heading->name, heading->unit,
                      is_length ? "metres" : "a pure number");
}

static shoal_status check_header(const shoal_table *table, shoal_error *err)
{
    bool present[SHOAL_PARTICLE_COLUMNS] = {0};
    const char *unknown = NULL;
    for (size_t column = 0; column < shoal_table_columns(table); column++) {
        const shoal_heading *heading = shoal_table_heading(table, column);
        const size_t field = find_field(heading->name);
        if (field == SHOAL_PARTICLE_COLUMNS) {
            if (!unknown && !is_among(heading->name, labels, SHOAL_LEN(labels)) &&
                !is_among(heading->name, species_ratios, SHOAL_LEN(species_ratios)))
                unknown = heading->name;
            continue;
        }
        if (present[field]) return SHOAL_FAIL(err, SHOAL_EINPUT, "two columns are named %s", heading->name);
        present[field] = true;
        const shoal_status status = check_unit(heading, &shoal_particle_fields[field], err);
        if (status) return status;
    }
    for (size_t field = 0; unknown && field < SHOAL_COORDINATES; field++)
        if (!present[field])
            return SHOAL_FAIL(
                err, SHOAL_EINPUT,
                "column '%s' is unknown, and may stand for a missing one such as %s; rename it to "
                "x, px, y, py, zeta or delta, remove it, or give all six",
                unknown, shoal_particle_fields[field].name);
    return SHOAL_OK;
}

shoal_status shoal_particle_csv_open(const char *path, shoal_table **table, shoal_error *err)
{
    const char *names[SHOAL_COORDINATES];
    for (size_t field = 0; field < SHOAL_COORDINATES; field++)
        names[field] = shoal_particle_fields[field].name;
    const shoal_status status = shoal_table_open(path, names, SHOAL_LEN(names), table, err);
    return status ? status : check_header(*table, err);
}

static shoal_status check_species(shoal_table *table, size_t column, shoal_error *err)
{
    double ratio;
    const shoal_status status = shoal_table_real(table, column, &ratio, err);
    if (status || ratio == 1) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "line %" PRIu64 ": %s is %g, but only the reference species is tracked",
                      shoal_table_line_number(table), shoal_table_heading(table, column)->name, ratio);
}

enum { SPECIES = SHOAL_PARTICLE_COLUMNS + 1 };

typedef struct {
    shoal_particle_block *block;
    uint8_t fields[SHOAL_TABLE_MOST_COLUMNS]; /* of each column; or SPECIES; or neither */
} reading;

static shoal_status read_row(void *context, shoal_table *table, uint64_t row, shoal_error *err)
{
    const reading *r = context;
    shoal_status status = SHOAL_OK;
    for (size_t column = 0; !status && column < shoal_table_columns(table); column++) {
        const size_t field = r->fields[column];
        if (field < SHOAL_COORDINATES)
            status = shoal_table_real(table, column, &r->block->columns[field][row].real, err);
        else if (field < SHOAL_PARTICLE_COLUMNS)
            status = shoal_table_integer(table, column, &r->block->columns[field][row].integer, err);
        else if (field == SPECIES)
            status = check_species(table, column, err);
    }
    return status;
}

shoal_status shoal_particle_csv_read(shoal_table *table, shoal_range rows, shoal_particle_block *block,
                                     shoal_error *err)
{
    reading r = {block};
    for (size_t column = 0; column < shoal_table_columns(table); column++) {
        const char *name = shoal_table_heading(table, column)->name;
        r.fields[column] =
            (uint8_t)(is_among(name, species_ratios, SHOAL_LEN(species_ratios)) ? SPECIES : find_field(name));
    }
    return shoal_table_visit(table, rows, (shoal_row_visitor){read_row, &r}, err);
}
