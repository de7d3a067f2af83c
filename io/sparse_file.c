#include "io/sparse_file.h"

#include "io/folders.h"
#include "io/matrix_market.h"
#include "io/store_array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint64_t length_of(const shoal_array_file *vector)
{
    return shoal_array_file_shape(vector)->lengths[0];
}

static shoal_status open_vector(const shoal_array_name *group, const char *name, bool is_integer,
                                shoal_array_file **out, shoal_error *err)
{
    const shoal_path path = shoal_path_format("%s:%s/%s", group->file.text, group->dataset.text, name);
    const shoal_status status = shoal_array_file_open(path.text, out, err);
    if (status) return status;
    const shoal_shape *shape = shoal_array_file_shape(*out);
    if (shape->axes == 1 && (!is_integer || shoal_type_is_integer(shape->type))) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it is %s of shape %s, and must be a vector%s", path.text,
                      shoal_type(shape->type)->name, shoal_label_shape(shape).text,
                      is_integer ? " of integers" : "");
}

static shoal_status read_shape_dataset(const shoal_array_name *group, int64_t *shape, shoal_error *err)
{
    shoal_array_file *file;
    double *pair = NULL;
    shoal_status status = open_vector(group, "shape", true, &file, err);
    if (!status && length_of(file) != 2)
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "%s: its shape is not a pair", group->file.text);
    if (!status) status = shoal_array_file_read_doubles(file, (shoal_slab){{{0, 2}}}, &pair, err);
    for (size_t i = 0; !status && i < 2; i++) shape[i] = pair[i] < 0x1p62 ? (int64_t)pair[i] : INT64_MAX;
    free(pair);
    shoal_array_file_close(&file);
    return status;
}

/* The names are those of anndata, of h5sparse, and of SciPy's own members. */
static shoal_status read_description(const shoal_array_name *group, shoal_sparse_file *file, shoal_error *err)
{
    static const char *const format_names[] = {"encoding-type", "h5sparse_format", "format"};
    const char *path = *group->dataset.text ? group->dataset.text : "/";
    int64_t shape[2];
    shoal_store *store;
    shoal_status status = shoal_store_open(group->file.text, &store, err);
    for (size_t i = 0; !status && i < SHOAL_LEN(format_names); i++) {
        char format[32];
        if (shoal_store_get_text_of(store, path, format_names[i], format, sizeof format) &&
            strcasestr(format, "csc"))
            status = SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it is stored by columns (%s); save matrix.tocsr()",
                                file->name, format);
    }
    bool is_stated = !status && (shoal_store_get_pair_of(store, path, "shape", shape) ||
                                 shoal_store_get_pair_of(store, path, "h5sparse_shape", shape));
    if (!status && !is_stated &&
        (is_stated = shoal_store_has(store, &(shoal_field){group->dataset.text, "shape"})))
        status = read_shape_dataset(group, shape, err);
    shoal_store_close(&store);
    file->columns = SHOAL_COLUMNS_UNSTATED;
    if (status || !is_stated) return status;
    file->columns = (uint64_t)shape[1];
    if ((uint64_t)shape[0] == file->rows && shape[1] >= 0) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "%s: its shape is (%" PRId64 ", %" PRId64 "), but its indptr is for %" PRIu64
                      " rows; if it is stored by columns, save matrix.tocsr()",
                      file->name, shape[0], shape[1], file->rows);
}

static shoal_status open_group(const shoal_array_name *group, shoal_sparse_file *file, shoal_error *err)
{
    shoal_status status = open_vector(group, "indptr", true, &file->indptr, err);
    if (!status) status = open_vector(group, "indices", true, &file->indices, err);
    if (status || (status = open_vector(group, "data", false, &file->data, err))) return status;
    if (length_of(file->indptr) == 0 || length_of(file->indices) != length_of(file->data))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s: indptr, indices and data have %" PRIu64 ", %" PRIu64 " and %" PRIu64
                          " values; the first needs one at least, and the others as many as each other",
                          file->name, length_of(file->indptr), length_of(file->indices),
                          length_of(file->data));
    file->rows = length_of(file->indptr) - 1;
    file->entries = shoal_array_file_source(file->data);
    file->type = file->entries.shape.type;
    file->has_precision = true;
    return read_description(group, file, err);
}

shoal_status shoal_sparse_file_open(const char *name, shoal_sparse_file *file, shoal_error *err)
{
    const shoal_array_name group = shoal_array_name_parse(name);
    *file = (shoal_sparse_file){name};
    if (shoal_file_exists(group.file.text) && !shoal_is_file(group.file.text))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s: it is not a plain file, which every rank can read for itself", name);
    if (group.is_hdf5 || shoal_store_is_hdf5(group.file.text)) return open_group(&group, file, err);
    const shoal_status status = shoal_matrix_market_open(file, err);
    if (status) shoal_error_prefix(err, "%s", name);
    return status;
}

static shoal_status refuse_column(const shoal_sparse_file *file, uint64_t entry, double column,
                                  shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "%s: indices[%" PRIu64 "] is %.0f, but there are %" PRIu64 " columns, counted from 0",
                      file->name, entry, column, file->columns);
}

static shoal_status read_columns(const shoal_slab_source *self, shoal_slab slab, void *values,
                                 shoal_error *err)
{
    const shoal_sparse_file *file = self->context;
    const shoal_value_type type = shoal_array_file_shape(file->indices)->type;
    const shoal_range range = slab.along[0];
    uint32_t *columns = values;
    double *wide = NULL;
    const bool is_narrow = shoal_type(type)->bytes == sizeof *columns;
    shoal_status status = is_narrow ? shoal_array_file_read(file->indices, slab, columns, err)
                                    : shoal_array_file_read_doubles(file->indices, slab, &wide, err);
    for (uint64_t i = 0; !status && !is_narrow && i < range.count; i++)
        columns[i] = wide[i] >= 0 && wide[i] < UINT32_MAX ? (uint32_t)wide[i] : UINT32_MAX;
    uint64_t sound = 0;
    while (!status && sound < range.count && columns[sound] < file->columns) sound++;
    if (!status && sound < range.count)
        status = refuse_column(file, range.first + sound,
                               is_narrow ? shoal_value_as_double(type, columns, sound) : wide[sound], err);
    free(wide);
    return status;
}

static shoal_status load_offsets(shoal_sparse_file *file, shoal_error *err)
{
    const uint64_t count = length_of(file->data);
    double *read;
    shoal_status status = shoal_array_file_read_doubles(
        file->indptr, (shoal_slab){{{file->own.first, file->own.count + 1}}}, &read, err);
    for (uint64_t i = 0, row = file->own.first; !status && i <= file->own.count; i++, row++) {
        const double least = row == file->rows && row > 0 ? (double)count : i > 0 ? read[i - 1] : 0;
        if (read[i] >= least && read[i] <= (row > 0 ? (double)count : 0))
            file->offsets[i] = (uint64_t)read[i];
        else
            status = SHOAL_FAIL(err, SHOAL_EINPUT,
                                "%s: indptr[%" PRIu64
                                "] is %.0f, but indptr must rise from 0 to the number of entries, %" PRIu64,
                                file->name, row, read[i], count);
    }
    free(read);
    file->entry_columns = (shoal_slab_source){
        {SHOAL_UINT32, 1, {count}}, read_columns, file, shoal_array_file_is_thread_safe(file->indices)};
    return status;
}

shoal_status shoal_sparse_file_load(shoal_sparse_file *file, shoal_range rows, shoal_error *err)
{
    if (shoal_max(file->rows, file->columns) > SHOAL_SPARSE_LONGEST_SIDE)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s: it is %" PRIu64 " by %" PRIu64 ", and the limit of a side is %d", file->name,
                          file->rows, file->columns, SHOAL_SPARSE_LONGEST_SIDE);
    file->own = rows;
    if (!(file->offsets = calloc(rows.count + 1, sizeof *file->offsets)))
        return SHOAL_NO_MEMORY(err, "a sparse matrix");
    if (file->indptr) return load_offsets(file, err);
    const shoal_status status = shoal_matrix_market_load(file, err);
    if (status) shoal_error_prefix(err, "%s", file->name);
    return status;
}

void shoal_sparse_file_close(shoal_sparse_file *file)
{
    shoal_array_file_close(&file->data);
    shoal_array_file_close(&file->indices);
    shoal_array_file_close(&file->indptr);
    free(file->offsets);
    free(file->values);
    free(file->value_columns);
    *file = (shoal_sparse_file){0};
}
