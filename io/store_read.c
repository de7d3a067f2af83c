#include "io/folders.h"
#include "io/store_array.h"
#include "io/store_hdf5.h"
#include "mpi/partition.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The signature may follow a user block, as in MATLAB's files, of 512 bytes times a power of two. */
bool shoal_store_is_hdf5(const char *path)
{
    const int file = shoal_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return false;
    char signature[8];
    bool matches = false;
    for (uint64_t offset = 0; !matches && shoal_file_read_at(file, offset, sizeof signature, signature);
         offset = shoal_max(512, 2 * offset))
        matches = memcmp(signature, "\x89HDF\r\n\x1A\n", sizeof signature) == 0;
    close(file);
    return matches;
}

shoal_status shoal_store_open(const char *path, shoal_store **out, shoal_error *err)
{
    *out = NULL;
    if (access(path, R_OK) != 0) return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot open it: %s", strerror(errno));
    shoal_hdf5_silence();
    const hid_t properties = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(properties, false, true); /* files never change once they have their name */
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, properties);
    H5Pclose(properties);
    if (file < 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          shoal_store_is_hdf5(path) ? "it is truncated or damaged"
                                                    : "it is not an HDF5 file");
    if (!(*out = calloc(1, sizeof **out))) {
        H5Fclose(file);
        return SHOAL_NO_MEMORY(err, "a file");
    }
    (*out)->file = file;
    return SHOAL_OK;
}

void shoal_store_close(shoal_store **store)
{
    if (!*store) return;
    if ((*store)->writers)
        shoal_hdf5_finish_writing(*store);
    else
        H5Fclose((*store)->file);
    free(*store);
    *store = NULL;
}

static bool get_attribute(hid_t owner, const char *name, hid_t type, void *value)
{
    const hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    const bool found = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return found;
}

static bool get_text(hid_t owner, const char *name, char *text, size_t size)
{
    const hid_t type = shoal_hdf5_type(&(shoal_field){.type = SHOAL_TEXT, .width = size});
    text[0] = '\0';
    const bool found = get_attribute(owner, name, type, text);
    text[size - 1] = '\0';
    H5Tclose(type);
    return found;
}

bool shoal_store_get_text(shoal_store *store, const char *name, char *text, size_t size)
{
    return get_text(store->file, name, text, size);
}

bool shoal_store_get_count(shoal_store *store, const char *name, uint64_t *count)
{
    return get_attribute(store->file, name, H5T_NATIVE_UINT64, count);
}

static shoal_value_type nearest_type(hid_t type)
{
    const size_t bytes = H5Tget_size(type);
    if (H5Tget_class(type) == H5T_STRING) return SHOAL_TEXT;
    if (H5Tget_class(type) == H5T_COMPOUND) return SHOAL_COMPLEX128;
    if (H5Tget_class(type) != H5T_INTEGER) return bytes == 4 ? SHOAL_FLOAT32 : SHOAL_FLOAT64;
    if (H5Tget_sign(type) != H5T_SGN_NONE || bytes > 4) return SHOAL_INT64;
    return bytes == 1 ? SHOAL_UINT8 : bytes == 2 ? SHOAL_UINT16 : SHOAL_UINT32;
}

/* False unless column->path is a dataset with one or two axes. */
static bool describe_column(hid_t file, shoal_column *column)
{
    const hid_t dataset = H5Dopen2(file, column->path, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    hsize_t extents[H5S_MAX_RANK] = {0};
    const int axes = H5Sget_simple_extent_dims(space, extents, NULL);
    column->type = nearest_type(type);
    column->axes = axes > 0 ? (size_t)axes : 0;
    column->rows = extents[0];
    column->width = column->type == SHOAL_TEXT ? H5Tget_size(type) : extents[1];
    get_text(dataset, "units", column->unit, sizeof column->unit);
    H5Tclose(type);
    H5Sclose(space);
    H5Dclose(dataset);
    return axes == 1 || (axes == 2 && column->width > 0 && column->type != SHOAL_TEXT);
}

bool shoal_store_has(shoal_store *store, const shoal_field *field)
{
    return H5Lexists(store->file, shoal_hdf5_path(field).text, H5P_DEFAULT) > 0;
}

shoal_status shoal_store_find(shoal_store *store, const shoal_field *field, shoal_column *column,
                              shoal_error *err)
{
    *column = (shoal_column){0};
    snprintf(column->path, sizeof column->path, "%.*s", (int)sizeof column->path - 1,
             shoal_hdf5_path(field).text);
    if (describe_column(store->file, column)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "its column %s is missing or damaged", column->path);
}

static shoal_status read_block(hid_t file, const char *path, const shoal_field *field, shoal_block block,
                               void *values, shoal_error *err)
{
    const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT);
    const shoal_selection selection = shoal_hdf5_select(dataset, field, block);
    const herr_t result =
        H5Dread(dataset, selection.type, selection.in_memory, selection.in_file, H5P_DEFAULT, values);
    shoal_hdf5_unselect(selection);
    H5Dclose(dataset);
    if (result >= 0) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: %s cannot be read or fails its checksum", path);
}

shoal_status shoal_store_read_block(shoal_store *store, const shoal_field *field, shoal_block block,
                                    void *values, shoal_error *err)
{
    shoal_column column;
    const shoal_status status = shoal_store_find(store, field, &column, err);
    if (status) return status;
    if (column.width != field->width)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "its column %s has the wrong shape", column.path);
    return read_block(store->file, column.path, field, block, values, err);
}

shoal_status shoal_store_read(shoal_store *store, const shoal_field *field, shoal_range rows, void *values,
                              shoal_error *err)
{
    return shoal_store_read_block(store, field, (shoal_block){rows, {0, shoal_field_breadth(field)}}, values,
                                  err);
}

static herr_t note_column(hid_t file, const char *name, const H5L_info_t *link, void *columns)
{
    shoal_column column = {0};
    const int length = snprintf(column.path, sizeof column.path, "/%s", name);
    if (link->type == H5L_TYPE_HARD && length < (int)sizeof column.path &&
        (describe_column(file, &column) ||
         (column.axes > 2 && column.axes <= SHOAL_MOST_AXES && column.type != SHOAL_TEXT)))
        SHOAL_VECTOR_PUSH(columns, &column);
    return 0;
}

shoal_status shoal_store_list(shoal_store *store, shoal_vector *columns, shoal_error *err)
{
    if (H5Lvisit(store->file, H5_INDEX_NAME, H5_ITER_INC, note_column, columns) < 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: its table of contents cannot be read");
    return columns->out_of_memory ? SHOAL_NO_MEMORY(err, "a table of contents") : SHOAL_OK;
}

static shoal_status verify_rows(hid_t file, const shoal_column *column, shoal_range rows, shoal_error *err)
{
    const shoal_field field = {.type = column->type, .width = column->width};
    const size_t row_bytes = shoal_field_row_bytes(&field);
    const uint64_t rows_a_read = shoal_divide_up(UINT64_C(16) * SHOAL_CHUNK_BYTES, shoal_max(1, row_bytes));
    void *values = calloc(rows_a_read, row_bytes);
    shoal_status status = values ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a column");
    for (uint64_t done = 0; !status && done < rows.count; done += rows_a_read) {
        const shoal_range part = {rows.first + done, shoal_min(rows.count - done, rows_a_read)};
        status = read_block(file, column->path, &field, (shoal_block){part, {0, shoal_field_breadth(&field)}},
                            values, err);
    }
    free(values);
    return status;
}

static shoal_status verify_array(shoal_store *store, const char *path, int share, int shares,
                                 shoal_error *err)
{
    enum { BYTES_A_READ = 16 * SHOAL_CHUNK_BYTES };
    shoal_store_array *array;
    shoal_shape shape = {0};
    void *values = malloc(BYTES_A_READ);
    shoal_status status = shoal_store_array_open(store, path, &shape, &array, err);
    if (!status && !values) status = SHOAL_NO_MEMORY(err, "a dataset");
    const shoal_tiling slabs = shoal_tiling_in_order(&shape, BYTES_A_READ / shoal_type(shape.type)->bytes);
    const shoal_range own = shoal_partition_share(slabs.count, share, shares);
    for (uint64_t i = own.first; !status && i < own.first + own.count; i++)
        status = shoal_store_array_read(array, shoal_tiling_slab(&slabs, i), values, err);
    if (status) shoal_error_prefix(err, "%s", path);
    shoal_store_array_close(&array);
    free(values);
    return status;
}

shoal_status shoal_store_verify(shoal_store *store, int share, int shares, shoal_error *err)
{
    shoal_vector listed = {0};
    shoal_status status = shoal_store_list(store, &listed, err);
    for (size_t i = 0; !status && i < listed.count; i++) {
        const shoal_column *column = (const shoal_column *)listed.items + i;
        status =
            column->axes > 2 || shoal_type_parts(column->type) > 1
                ? verify_array(store, column->path, share, shares, err)
                : verify_rows(store->file, column, shoal_partition_share(column->rows, share, shares), err);
    }
    shoal_vector_free(&listed);
    return status;
}
