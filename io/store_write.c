#include "io/store_array.h"
#include "io/store_hdf5.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* HDF5 copies what it is given to checksum it, and some MPI-IO layers fail beyond 2 GiB a call. */
enum { BYTES_A_ROUND = 1 << 27 };
enum { FILE_OVERHEAD = 1 << 17, COLUMN_OVERHEAD = 1 << 13, CHUNK_OVERHEAD = 64 };

static hid_t require(const shoal_store *store, hid_t result)
{
    if (result >= 0) return result;
    shoal_error err;
    shoal_error_set(&err, "%s: a write failed on rank %d (%s); the last checkpoint is unharmed",
                    store->path.text, store->writers->rank, strerror(errno));
    shoal_team_abort(store->writers, &err);
}

/* On a full disk HDF5 can hang, or report success for a file that is wrong. So it never meets one. */
static shoal_status reserve(shoal_store *store, uint64_t more, shoal_error *err)
{
    store->reserved += more;
    const shoal_status status =
        store->writers->rank == 0 ? shoal_file_reserve(store->path.text, store->reserved, err) : SHOAL_OK;
    return shoal_team_agree(store->writers, status, err);
}

/* Finds what would stop HDF5 from making the file, while that can still be reported calmly. */
static shoal_status probe(shoal_store *store, shoal_error *err)
{
    const shoal_team *team = store->writers;
    const char *path = store->path.text;
    shoal_status status = SHOAL_OK;
    for (int pass = 0; !status && pass < 2; pass++) {
        const bool creates = pass == 0;
        if (creates == (team->rank == 0)) {
            const int file = open(path, O_WRONLY | O_CLOEXEC | (creates ? O_CREAT | O_EXCL : 0), 0666);
            if (file < 0)
                status = SHOAL_FAIL(err, SHOAL_ESYSTEM,
                                    "%s: rank %d cannot write it: %s; every rank must be able "
                                    "to write to the output's folder",
                                    path, team->rank, strerror(errno));
            else
                close(file);
        }
        status = shoal_team_agree(team, status, err);
    }
    return status ? status : reserve(store, FILE_OVERHEAD, err);
}

static shoal_status copy_original(shoal_store *store, const char *original, shoal_error *err)
{
    struct stat file = {0};
    stat(original, &file);
    shoal_team_broadcast(store->writers, &file, sizeof file);
    shoal_status status = reserve(store, (uint64_t)file.st_size, err);
    if (status || store->writers->rank > 0)
        return status ? status : shoal_team_agree(store->writers, status, err);
    const int from = open(original, O_RDONLY | O_CLOEXEC), to = open(store->path.text, O_WRONLY | O_CLOEXEC);
    /* HDF5 locks a file that it is writing, and what that program went on to write would be lost. */
    const bool is_in_use = flock(from, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    ssize_t copied = !is_in_use;
    while (copied > 0) copied = sendfile(to, from, NULL, BYTES_A_ROUND);
    if (copied < 0 || fdatasync(to) != 0)
        status =
            SHOAL_FAIL(err, SHOAL_ESYSTEM, "%s: cannot copy it to add to it: %s", original, strerror(errno));
    if (is_in_use)
        status = SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "%s: another program has it open for writing; close it there, or give -o another file", original);
    close(from);
    close(to);
    return shoal_team_agree(store->writers, status, err);
}

shoal_status shoal_store_create(const shoal_team *team, const char *path, shoal_store **out, shoal_error *err)
{
    return shoal_store_create_from(team, path, NULL, out, err);
}

shoal_status shoal_store_create_from(const shoal_team *team, const char *path, const char *original,
                                     shoal_store **out, shoal_error *err)
{
    shoal_store *store = malloc(sizeof *store);
    *out = NULL;
    if (store) *store = (shoal_store){.writers = team, .path = shoal_path_format("%s", path)};
    shoal_status status = shoal_team_agree(team, store ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a file"), err);
    if (status || (status = probe(store, err)) ||
        (original && (status = copy_original(store, original, err)))) {
        free(store);
        return status;
    }
    shoal_hdf5_silence();
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110); /* checksums on the metadata too */
    H5Pset_file_locking(access, false, true);
    if (team->size > 1) H5Pset_fapl_mpio(access, team->world, MPI_INFO_NULL);
    store->file = require(store, original ? H5Fopen(path, H5F_ACC_RDWR, access)
                                          : H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    H5Pclose(access);
    *out = store;
    return reserve(store, 0, err); /* again, since creating the file emptied it */
}

static void put_attribute(const shoal_store *store, hid_t owner, const char *name, hid_t type,
                          const void *value)
{
    const hid_t scalar = H5Screate(H5S_SCALAR);
    const hid_t attribute = require(store, H5Acreate2(owner, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT));
    require(store, H5Awrite(attribute, type, value));
    require(store, H5Aclose(attribute));
    H5Sclose(scalar);
}

static void put_text(const shoal_store *store, hid_t owner, const char *name, const char *text)
{
    const hid_t type = shoal_hdf5_type(&(shoal_field){.type = SHOAL_TEXT, .width = strlen(text) + 1});
    put_attribute(store, owner, name, type, text);
    H5Tclose(type);
}

void shoal_store_put_text(shoal_store *store, const char *name, const char *text)
{
    put_text(store, store->file, name, text);
}

void shoal_store_put_text_of(shoal_store *store, const char *path, const char *name, const char *text)
{
    const hid_t object = require(store, H5Oopen(store->file, path, H5P_DEFAULT));
    put_text(store, object, name, text);
    require(store, H5Oclose(object));
}

void shoal_store_put_count(shoal_store *store, const char *name, uint64_t count)
{
    put_attribute(store, store->file, name, H5T_NATIVE_UINT64, &count);
}

/* Takes over the type. The caller closes the dataset. */
static shoal_status create_dataset(shoal_store *store, const char *path, hid_t type,
                                   const shoal_tiling *chunks, hid_t *dataset, shoal_error *err)
{
    hsize_t extents[SHOAL_MOST_AXES];
    uint64_t chunk_bytes = H5Tget_size(type);
    for (size_t axis = 0; axis < chunks->shape.axes; axis++)
        chunk_bytes *= extents[axis] = chunks->extents[axis];
    const shoal_status status =
        reserve(store, chunks->count * (chunk_bytes + CHUNK_OVERHEAD) + COLUMN_OVERHEAD, err);
    const hid_t links = H5Pcreate(H5P_LINK_CREATE), layout = H5Pcreate(H5P_DATASET_CREATE);
    const hid_t space = shoal_hdf5_space(&chunks->shape);
    H5Pset_create_intermediate_group(links, true);
    H5Pset_obj_track_times(layout, false);
    if (chunks->count > 0 && chunks->shape.axes > 0) {
        H5Pset_chunk(layout, (int)chunks->shape.axes, extents);
        H5Pset_fletcher32(layout);
    }
    if (!status)
        *dataset = require(store, H5Dcreate2(store->file, path, type, space, links, layout, H5P_DEFAULT));
    H5Tclose(type);
    H5Sclose(space);
    H5Pclose(layout);
    H5Pclose(links);
    return status;
}

/* Releases the selection. */
static void write_selection(const shoal_store *store, hid_t dataset, shoal_selection selection,
                            const void *values)
{
    const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    if (store->writers->size > 1) H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    require(store,
            H5Dwrite(dataset, selection.type, selection.in_memory, selection.in_file, transfer, values));
    H5Pclose(transfer);
    shoal_hdf5_unselect(selection);
}

/* Equal parts, because the last chunk is stored whole however little it holds. */
static uint64_t count_parts(uint64_t total, uint64_t bytes_each)
{
    return shoal_max(1, shoal_divide_up(total, shoal_divide_up(SHOAL_CHUNK_BYTES, bytes_each)));
}

shoal_status shoal_store_add(shoal_store *store, const shoal_field *field, uint64_t total, shoal_error *err)
{
    const uint64_t breadth = shoal_field_breadth(field), value_bytes = shoal_field_row_bytes(field) / breadth;
    const uint64_t strips = count_parts(breadth, value_bytes), across = shoal_divide_up(breadth, strips);
    const uint64_t bands = count_parts(total, across * value_bytes), rows = shoal_divide_up(total, bands);
    const shoal_shape shape = shoal_hdf5_column_shape(field, total);
    const shoal_tiling chunks = shoal_tiling_by(&shape, (uint64_t[]){rows, across});
    hid_t dataset;
    const shoal_status status =
        create_dataset(store, shoal_hdf5_path(field).text, shoal_hdf5_type(field), &chunks, &dataset, err);
    if (status) return status;
    put_text(store, dataset, "units", field->unit);
    put_text(store, dataset, "description", field->description);
    require(store, H5Dclose(dataset));
    return SHOAL_OK;
}

/* The disk then works while the next column is checksummed, and the last sync finds little left. */
static void start_writing_out(const shoal_store *store)
{
    const int file = open(store->path.text, O_WRONLY | O_CLOEXEC);
    if (file < 0) return;
    sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
    close(file);
}

void shoal_store_write_block(shoal_store *store, const shoal_field *field, shoal_block block,
                             const void *values)
{
    const uint64_t row_bytes = shoal_field_row_bytes(field) / shoal_field_breadth(field) * block.across.count;
    const uint64_t rows = row_bytes ? block.rows.count : 0;
    const hid_t dataset = require(store, H5Dopen2(store->file, shoal_hdf5_path(field).text, H5P_DEFAULT));
    for (uint64_t done = 0; shoal_team_any(store->writers, done < rows);) {
        const shoal_range round = {
            block.rows.first + done,
            shoal_min(rows - done, shoal_divide_up(BYTES_A_ROUND, shoal_max(1, row_bytes)))};
        write_selection(store, dataset, shoal_hdf5_select(dataset, field, (shoal_block){round, block.across}),
                        round.count ? (const char *)values + done * row_bytes : "");
        done += round.count;
        if (round.count * row_bytes >= SHOAL_CHUNK_BYTES) start_writing_out(store);
    }
    require(store, H5Dclose(dataset));
}

shoal_status shoal_store_write(shoal_store *store, const shoal_field *field, uint64_t total, shoal_range rows,
                               const void *values, shoal_error *err)
{
    const shoal_status status = shoal_store_add(store, field, total, err);
    if (!status)
        shoal_store_write_block(store, field, (shoal_block){rows, {0, shoal_field_breadth(field)}}, values);
    return status;
}

shoal_status shoal_store_put_array(shoal_store *store, const char *path, const char *command,
                                   const shoal_slab_source *source, shoal_error *err)
{
    enum { CHUNKS_A_ROUND = 16 };
    const shoal_team *team = store->writers;
    const shoal_shape *shape = &source->shape;
    const shoal_tiling chunks =
        shoal_tiling_in_order(shape, SHOAL_CHUNK_BYTES / shoal_type(shape->type)->bytes);
    /* A round takes whole chunks, along the last axis that they cut. */
    uint64_t extents[SHOAL_MOST_AXES];
    size_t cut = 0;
    for (size_t axis = 0; axis < shape->axes; axis++)
        if ((extents[axis] = chunks.extents[axis]) < shape->lengths[axis]) cut = axis;
    if (shape->axes > 0) extents[cut] *= CHUNKS_A_ROUND;
    const shoal_tiling rounds = shoal_tiling_by(shape, extents);

    hid_t dataset;
    if (H5Lexists(store->file, path, H5P_DEFAULT) > 0)
        require(store, H5Ldelete(store->file, path, H5P_DEFAULT));
    shoal_status status = create_dataset(store, path, shoal_hdf5_type(&(shoal_field){.type = shape->type}),
                                         &chunks, &dataset, err);
    if (status) return status;
    put_text(store, dataset, "command", command);
    void *values = calloc(CHUNKS_A_ROUND, SHOAL_CHUNK_BYTES);
    if (!values) status = SHOAL_NO_MEMORY(err, "a dataset");
    for (uint64_t first = 0; first < rounds.count; first += (uint64_t)team->size) {
        const uint64_t index = first + (uint64_t)team->rank;
        const shoal_slab slab = shoal_tiling_slab(&rounds, index);
        if (!status && index < rounds.count) status = shoal_source_read(source, slab, values, err);
        if ((status = shoal_team_agree(team, status, err))) break;
        write_selection(store, dataset,
                        shoal_hdf5_select_slab(dataset, shape, index < rounds.count ? &slab : NULL), values);
    }
    free(values);
    require(store, H5Dclose(dataset));
    return shoal_team_agree(team, status, err);
}

void shoal_hdf5_finish_writing(shoal_store *store)
{
    require(store, H5Fflush(store->file, H5F_SCOPE_GLOBAL)); /* each rank syncs what it wrote */
    require(store, H5Fclose(store->file));
}
