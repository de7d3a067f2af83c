#include "io/row_reader.h"

#include <stdlib.h>

enum { BLOCK = 1 << 17 };

static uint64_t end_of(shoal_range range)
{
    return range.first + range.count;
}

static shoal_status start(shoal_row_reader *reader, shoal_error *err)
{
    reader->breadth = 1;
    for (; reader->count < SHOAL_READER_COLUMNS && reader->fields[reader->count].name; reader->count++) {
        reader->fields[reader->count].type = SHOAL_FLOAT64;
        reader->breadth = shoal_max(reader->breadth, reader->fields[reader->count].width);
    }
    reader->row = reader->rows.first;
    reader->values = calloc((size_t)SHOAL_READER_COLUMNS * BLOCK, sizeof *reader->values);
    return reader->values ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a table");
}

/* Moves on to a file that has rows left, if there is one. */
static shoal_status find_rows(shoal_row_reader *reader, shoal_error *err)
{
    while (!reader->store && reader->row == end_of(reader->rows)) {
        shoal_column column;
        shoal_status status = shoal_segments_next(&reader->history, err);
        if (status || !reader->history.store) return status;
        if ((status = shoal_store_find(reader->history.store, reader->fields, &column, err))) return status;
        reader->rows.count = column.rows;
        reader->row = 0;
    }
    return SHOAL_OK;
}

static shoal_status read_block(shoal_row_reader *reader, shoal_error *err)
{
    shoal_status status = find_rows(reader, err);
    const uint64_t most_rows = shoal_max(1, BLOCK / reader->breadth);
    reader->block = (shoal_block){{reader->row, shoal_min(most_rows, end_of(reader->rows) - reader->row)},
                                  {reader->across, shoal_min(BLOCK, reader->breadth - reader->across)}};
    for (size_t i = 0; !status && reader->block.rows.count && i < reader->count; i++) {
        const shoal_field *field = &reader->fields[i];
        const shoal_block block = {reader->block.rows,
                                   field->width ? reader->block.across : (shoal_range){0, 1}};
        status = shoal_store_read_block(reader->store ? reader->store : reader->history.store, field, block,
                                        reader->values + i * BLOCK, err);
    }
    return status;
}

bool shoal_row_reader_next(shoal_row_reader *reader, shoal_error *err)
{
    const shoal_block *block = &reader->block;
    if (!reader->values) {
        if ((reader->status = start(reader, err))) return false;
    } else if (++reader->across == reader->breadth) {
        reader->across = 0;
        reader->row++;
    }
    if (reader->row >= end_of(block->rows) || reader->across >= end_of(block->across))
        if ((reader->status = read_block(reader, err)) || block->rows.count == 0) return false;

    const uint64_t row = reader->row - block->rows.first,
                   entry = row * block->across.count + reader->across - block->across.first;
    for (size_t i = 0; i < reader->count; i++)
        reader->at[i] = reader->values[i * BLOCK + (reader->fields[i].width ? entry : row)];
    return true;
}

shoal_status shoal_row_reader_close(shoal_row_reader *reader)
{
    shoal_store_close(&reader->history.store);
    free(reader->values);
    reader->values = NULL;
    return reader->status;
}
