#include "io/column_csv.h"

#include "io/csv.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum { LINES_A_BLOCK = 1 << 16 };

size_t shoal_csv_layout_add(shoal_csv_layout *layout, shoal_store *store, const shoal_field *fields,
                            size_t count)
{
    const size_t before = layout->count;
    for (size_t i = 0; i < count; i++) {
        shoal_column found;
        shoal_error absent;
        if (shoal_store_find(store, &fields[i], &found, &absent)) continue;
        assert(layout->count < SHOAL_MOST_CSV_COLUMNS);
        layout->fields[layout->count] = fields[i];
        layout->fields[layout->count++].width = found.width;
    }
    return layout->count - before;
}

void shoal_csv_write_header(const shoal_csv_layout *layout, FILE *stream)
{
    if (layout->counter) fprintf(stream, "%s,", layout->counter);
    for (size_t i = 0; i < layout->count; i++)
        fprintf(stream, "%s%s%c", layout->fields[i].name,
                layout->names && i == layout->named_column ? ",name" : "",
                i + 1 < layout->count ? ',' : '\n');
}

static bool is_wide(const shoal_field *field)
{
    return field->width > 0 && field->type != SHOAL_TEXT;
}

static size_t value_bytes(const shoal_field *field)
{
    return shoal_field_row_bytes(field) / shoal_field_breadth(field);
}

static void write_cell(const shoal_csv_layout *layout, size_t column, const void *value, FILE *stream)
{
    const shoal_cell *cell = value;
    if (layout->fields[column].type == SHOAL_TEXT)
        shoal_csv_put_text(stream, value);
    else if (layout->fields[column].type == SHOAL_INT64)
        fprintf(stream, "%" PRId64, cell->integer);
    else
        shoal_csv_put_real(stream, cell->real);
    if (layout->names && column == layout->named_column) {
        const uint64_t row = (uint64_t)cell->integer;
        fputc(',', stream);
        shoal_csv_put_text(stream, row < layout->name_count ? layout->names + row * layout->name_bytes : "");
    }
    fputc(column + 1 < layout->count ? ',' : '\n', stream);
}

typedef struct {
    const shoal_csv_layout *layout;
    shoal_block block;
    char *const *values;
    bool counts_across;
} loaded_block;

static void print_line(const void *context, uint64_t line, FILE *stream)
{
    const loaded_block *b = context;
    const shoal_csv_layout *layout = b->layout;
    const uint64_t row = line / b->block.across.count;
    const uint64_t number =
        b->counts_across ? b->block.across.first + line % b->block.across.count : b->block.rows.first + row;
    if (layout->counter) fprintf(stream, "%" PRIu64 ",", layout->first_number + number);
    for (size_t i = 0; i < layout->count; i++) {
        const shoal_field *field = &layout->fields[i];
        write_cell(layout, i, b->values[i] + (is_wide(field) ? line : row) * value_bytes(field), stream);
    }
}

static shoal_status write_block(const shoal_csv_layout *layout, shoal_store *store, shoal_block block,
                                char *const *values, FILE *stream, shoal_error *err)
{
    loaded_block loaded = {layout, block, values};
    for (size_t i = 0; i < layout->count; i++) {
        const shoal_field *field = &layout->fields[i];
        const shoal_block own = {block.rows, is_wide(field) ? block.across : (shoal_range){0, 1}};
        const shoal_status status = shoal_store_read_block(store, field, own, values[i], err);
        if (status) return status;
        loaded.counts_across |= is_wide(field);
    }
    return shoal_csv_put_lines(stream, block.rows.count * block.across.count, print_line, &loaded, err);
}

shoal_status shoal_csv_write_rows(const shoal_csv_layout *layout, shoal_store *store, FILE *stream,
                                  uint64_t *lines, shoal_error *err)
{
    char *values[SHOAL_MOST_CSV_COLUMNS] = {0};
    shoal_column first;
    uint64_t breadth = 1;
    shoal_status status = shoal_store_find(store, &layout->fields[0], &first, err);
    for (size_t i = 0; !status && i < layout->count; i++) {
        breadth = shoal_max(breadth, shoal_field_breadth(&layout->fields[i]));
        if (!(values[i] = calloc(LINES_A_BLOCK + 1, value_bytes(&layout->fields[i]))))
            status = SHOAL_NO_MEMORY(err, "a table");
    }
    const uint64_t rows_a_block = shoal_max(1, LINES_A_BLOCK / breadth);
    for (uint64_t row = 0; !status && row < first.rows && !ferror(stream); row += rows_a_block) {
        for (uint64_t across = 0; !status && across < breadth; across += LINES_A_BLOCK) {
            const shoal_block block = {{row, shoal_min(first.rows - row, rows_a_block)},
                                       {across, shoal_min(breadth - across, LINES_A_BLOCK)}};
            status = write_block(layout, store, block, values, stream, err);
            *lines += block.rows.count * block.across.count;
        }
    }
    for (size_t i = 0; i < SHOAL_LEN(values); i++) free(values[i]);
    return status;
}
