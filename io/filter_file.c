#include "io/filter_file.h"

#include "io/array_file.h"
#include "io/table.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static shoal_status check_size(const shoal_filter_bank *bank, shoal_error *err)
{
    const double count = (double)bank->layers * (double)bank->rows * (double)bank->columns;
    if (count >= 1 && count <= SHOAL_MOST_WEIGHTS &&
        shoal_max(bank->rows, bank->columns) <= SHOAL_LONGEST_FILTER)
        return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "it has %" PRIu64 " rows of %" PRIu64
                      " weights, and %.0f in all; a filter has 1 to %d a side, and a file at most %d",
                      bank->rows, bank->columns, count, SHOAL_LONGEST_FILTER, SHOAL_MOST_WEIGHTS);
}

static shoal_status read_table(const char *path, shoal_filter_bank *bank, shoal_error *err)
{
    shoal_table *table;
    shoal_status status = shoal_table_open_bare(path, true, &table, err);
    if (status) goto done;
    *bank = (shoal_filter_bank){1, shoal_table_rows(table), shoal_table_columns(table)};
    if ((status = check_size(bank, err))) goto done;
    if (!(bank->weights = calloc(bank->rows * bank->columns, sizeof(double))))
        status = SHOAL_NO_MEMORY(err, "a filter");
    for (uint64_t row = 0; !status && row < bank->rows; row++) {
        status = shoal_table_go_to(table, row, err);
        for (uint64_t column = 0; !status && column < bank->columns; column++)
            status = shoal_table_real(table, column, &bank->weights[row * bank->columns + column], err);
        if (status) shoal_error_append(err, "; a filter is rows of numbers, all as long, with no header");
    }
done:
    shoal_table_close(&table);
    if (status) shoal_error_prefix(err, "%s", path);
    return status;
}

static shoal_status read_array(const char *name, shoal_filter_bank *bank, shoal_error *err)
{
    shoal_array_file *file;
    shoal_status status = shoal_array_file_open(name, &file, err);
    if (status) return status;
    const shoal_shape *shape = shoal_array_file_shape(file);
    const size_t axes = shape->axes;
    *bank = (shoal_filter_bank){axes > 2 ? shape->lengths[0] : 1, axes > 1 ? shape->lengths[axes - 2] : 1,
                                axes > 0 ? shape->lengths[axes - 1] : 1};
    status =
        axes <= 3
            ? check_size(bank, err)
            : SHOAL_FAIL(err, SHOAL_EINPUT,
                         "its shape is %s; a filter has (rows, columns), and a bank (filters, rows, columns)",
                         shoal_label_shape(shape).text);
    if (status)
        shoal_error_prefix(err, "%s", name);
    else
        status = shoal_array_file_read_doubles(file, shoal_shape_whole(shape), &bank->weights, err);
    shoal_array_file_close(&file);
    return status;
}

shoal_status shoal_filter_file_read(const char *name, shoal_filter_bank *bank, shoal_error *err)
{
    const shoal_array_name parts = shoal_array_name_parse(name);
    *bank = (shoal_filter_bank){0};
    const shoal_status status =
        parts.is_npy || parts.is_hdf5 ? read_array(name, bank, err) : read_table(name, bank, err);
    for (uint64_t row = 0; !status && row < bank->layers * bank->rows; row++)
        for (uint64_t column = 0; column < bank->columns; column++) {
            const double weight = bank->weights[row * bank->columns + column];
            if (!(fabs(weight) <= FLT_MAX))
                return SHOAL_FAIL(err, SHOAL_EINPUT,
                                  "%s: the weight in row %" PRIu64 ", column %" PRIu64
                                  " is %g, which is not a finite float32",
                                  name, row + 1, column + 1, weight);
        }
    return status;
}
