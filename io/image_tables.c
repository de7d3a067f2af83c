#include "io/image_tables.h"

#include <math.h>

const shoal_image_table shoal_image_tables[SHOAL_IMAGE_TABLES] = {
    {6,
     {{"histogram", "channel", SHOAL_INT64, "", "counted from 0"},
      {"histogram", "bin", SHOAL_INT64, "", "counted from 0"},
      {"histogram", "low", SHOAL_FLOAT64, "", "the bin's lower edge"},
      {"histogram", "high", SHOAL_FLOAT64, "", "its upper edge, which only the last bin includes"},
      {"histogram", "count", SHOAL_INT64, "", "samples in the bin"},
      {"histogram", "cumulative", SHOAL_INT64, "",
       "samples of the channel in this bin and those before it"}}},
    {2,
     {{"mean", "channel", SHOAL_INT64, "", "counted from 0"},
      {"mean", "mean", SHOAL_FLOAT64, "", "of all the channel's samples"}}},
    {3,
     {{"corners", "x", SHOAL_INT64, "pixel", "the column, counted from 0"},
      {"corners", "y", SHOAL_INT64, "pixel", "the row, counted from 0 at the top"},
      {"corners", "score", SHOAL_FLOAT64, "",
       "by how much the brighter or the darker pixels of the ring pass the threshold, in all"}}}};

const shoal_field shoal_preview_field = {"preview", "samples", SHOAL_FLOAT32, "",
                                         "the image, downsampled; a pixel's channels lie side by side"};

void shoal_image_csv_header(const shoal_image_table *table, FILE *stream)
{
    for (size_t i = 0; i < table->count; i++)
        fprintf(stream, "%s%c", table->fields[i].name, i + 1 < table->count ? ',' : '\n');
}

/* printf would take longer over the corners than it takes to find them. */
static void put_whole(uint64_t number, FILE *stream)
{
    char digits[20], *first = digits + sizeof digits;
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    for (; first < digits + sizeof digits; first++) putc_unlocked(*first, stream);
}

void shoal_image_csv_rows(const shoal_image_table *table, const shoal_table_chunk *chunk, FILE *stream)
{
    for (uint64_t row = 0; row < chunk->rows; row++)
        for (size_t i = 0; i < table->count; i++) {
            const shoal_cell cell = chunk->columns[i][row];
            if (table->fields[i].type == SHOAL_INT64)
                put_whole((uint64_t)cell.integer, stream);
            else if (cell.real >= 0 && cell.real < 1e15 && cell.real == (double)(int64_t)cell.real)
                put_whole((uint64_t)cell.real, stream);
            else
                fprintf(stream, "%.17g", isnan(cell.real) ? NAN : cell.real); /* never "-nan" */
            putc_unlocked(i + 1 < table->count ? ',' : '\n', stream);
        }
}

shoal_status shoal_image_table_read(const shoal_image_table *table, shoal_store *store, uint64_t first,
                                    shoal_table_chunk *chunk, shoal_error *err)
{
    shoal_column column = {0};
    shoal_status status = shoal_store_find(store, table->fields, &column, err);
    const shoal_range rows =
        shoal_overlap((shoal_range){first, SHOAL_ROWS_A_CHUNK}, (shoal_range){0, column.rows});
    chunk->rows = rows.count;
    for (size_t i = 0; !status && rows.count && i < table->count; i++)
        status = shoal_store_read(store, &table->fields[i], rows, chunk->columns[i], err);
    return status;
}
