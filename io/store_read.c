#include "io/store_hdf5.h"
#include "mpi/partition.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool shoal_store_is_hdf5(const char *path)
{
    char start[8] = "";
    FILE *stream = fopen(path, "rbe");
    if (!stream) return false;
    const bool matches =
        fread(start, sizeof start, 1, stream) == 1 && memcmp(start, "\x89HDF\r\n\x1A\n", 8) == 0;
    fclose(stream);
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
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    H5Tset_cset(type, H5T_CSET_UTF8);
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

/* False unless path is a dataset with one axis. */
static bool describe_column(hid_t file, const char *path, shoal_column *column)
{
    const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT), space = H5Dget_space(dataset);
    const bool is_column = H5Sget_simple_extent_ndims(space) == 1;
    if (is_column) {
        column->rows = (uint64_t)H5Sget_simple_extent_npoints(space);
        get_text(dataset, "units", column->unit, sizeof column->unit);
    }
    H5Sclose(space);
    H5Dclose(dataset);
    return is_column;
}

shoal_status shoal_store_rows(shoal_store *store, const shoal_field *field, uint64_t *rows, shoal_error *err)
{
    const shoal_path path = shoal_hdf5_path(field);
    shoal_column column;
    if (!describe_column(store->file, path.text, &column))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "its column %s is missing or damaged", path.text);
    *rows = column.rows;
    return SHOAL_OK;
}

static shoal_status read_rows(hid_t file, const char *path, bool is_integer, shoal_range rows,
                              shoal_cell *cells, shoal_error *err)
{
    const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT);
    const shoal_selection selection = shoal_hdf5_select(dataset, rows);
    const herr_t result = H5Dread(dataset, shoal_hdf5_memory_type(is_integer), selection.in_memory,
                                  selection.in_file, H5P_DEFAULT, cells);
    shoal_hdf5_unselect(selection);
    H5Dclose(dataset);
    if (result >= 0) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: %s cannot be read or fails its checksum", path);
}

shoal_status shoal_store_read(shoal_store *store, const shoal_field *field, shoal_range rows,
                              shoal_cell *cells, shoal_error *err)
{
    return read_rows(store->file, shoal_hdf5_path(field).text, field->is_integer, rows, cells, err);
}

static herr_t note_column(hid_t file, const char *name, const H5L_info_t *link, void *columns)
{
    shoal_column column = {0};
    const int length = snprintf(column.path, sizeof column.path, "/%s", name);
    if (link->type == H5L_TYPE_HARD && length < (int)sizeof column.path &&
        describe_column(file, name, &column))
        SHOAL_VECTOR_PUSH(columns, &column);
    return 0;
}

shoal_status shoal_store_list(shoal_store *store, shoal_vector *columns, shoal_error *err)
{
    if (H5Lvisit(store->file, H5_INDEX_NAME, H5_ITER_INC, note_column, columns) < 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: its table of contents cannot be read");
    return columns->out_of_memory ? SHOAL_NO_MEMORY(err, "a table of contents") : SHOAL_OK;
}

shoal_status shoal_store_verify(shoal_store *store, int share, int shares, shoal_error *err)
{
    enum { ROWS_A_READ = 16 * SHOAL_CHUNK_ROWS };
    shoal_vector listed = {0};
    shoal_cell *cells = malloc(ROWS_A_READ * sizeof *cells);
    shoal_status status = cells ? shoal_store_list(store, &listed, err) : SHOAL_NO_MEMORY(err, "a column");
    for (size_t i = 0; !status && i < listed.count; i++) {
        const shoal_column *column = (const shoal_column *)listed.items + i;
        const shoal_range own = shoal_partition_share(column->rows, share, shares);
        for (uint64_t done = 0; !status && done < own.count; done += ROWS_A_READ) {
            const shoal_range rows = {own.first + done, shoal_min(own.count - done, ROWS_A_READ)};
            status = read_rows(store->file, column->path, false, rows, cells, err);
        }
    }
    shoal_vector_free(&listed);
    free(cells);
    return status;
}
