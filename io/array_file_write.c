#include "io/array_file_parts.h"
#include "io/folders.h"
#include "io/npy.h"
#include "io/partial.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static shoal_path dataset_to_write(const shoal_array_name *name)
{
    const shoal_path named = shoal_array_name_dataset(name);
    return *named.text ? named : (shoal_path){"/data"};
}

static shoal_status check_dataset(const shoal_array_name *name, bool *exists, shoal_error *err)
{
    shoal_store *store;
    shoal_status status = shoal_store_open(name->file.text, &store, err);
    if (!status) status = shoal_store_array_check_place(store, dataset_to_write(name).text, exists, err);
    shoal_store_close(&store);
    if (status)
        shoal_error_prefix(err, "%s: cannot add %s to it", name->file.text, dataset_to_write(name).text);
    return status;
}

shoal_status shoal_array_file_check_output(const char *name, const char *const *inputs, size_t input_count,
                                           bool force, shoal_error *err)
{
    const shoal_array_name output = shoal_array_name_parse(name);
    const char *path = output.file.text;
    if (!output.is_npy && !output.is_hdf5)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: an array goes to FILE.npy or FILE.h5:/dataset", name);
    bool exists = shoal_file_exists(path);
    shoal_status status = shoal_file_check_output(path, NULL, 0, err);
    if (!status && exists && output.is_hdf5 && (!force || shoal_store_is_hdf5(path)))
        status = check_dataset(&output, &exists, err);
    for (size_t i = 0; !status && exists && i < input_count; i++) {
        if (!inputs[i]) continue;
        const shoal_array_name input = shoal_array_name_parse(inputs[i]);
        const shoal_path written = dataset_to_write(&output), read = shoal_array_name_dataset(&input);
        const size_t length = strlen(read.text);
        /* An input may be a group, and one that names nothing is all that its file holds. */
        if (strncmp(written.text, read.text, length) == 0 &&
            (!written.text[length] || written.text[length] == '/'))
            status = shoal_file_check_output(path, (const char *[]){input.file.text}, 1, err);
    }
    if (status || !exists || force) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s exists; give --force to replace it, or -o another name", name);
}

static shoal_status create_draft(const char *path, const shoal_shape *shape, shoal_error *err)
{
    const shoal_npy_header header = shoal_npy_make_header(shape, false);
    const uint64_t size = sizeof header + shoal_shape_bytes(shape);
    unlink(path); /* the ranks of a killed job may still hold it open */
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    shoal_status status = file < 0 ? SHOAL_OK : shoal_file_reserve(path, size, err);
    if (!status && (file < 0 || write(file, &header, sizeof header) != sizeof header ||
                    ftruncate(file, (off_t)size) != 0))
        status = shoal_file_fail_to_write(path, err);
    if (file >= 0) close(file);
    if (status) unlink(path);
    return status;
}

static shoal_status open_draft(const char *path, const shoal_shape *shape, shoal_array_file **out,
                               shoal_error *err)
{
    shoal_status status = shoal_array_file_begin(path, path, O_RDWR, out, err);
    if (!status) status = shoal_npy_read_header(&(*out)->raw, err);
    if (!status) status = shoal_array_file_settle(*out, err);
    if (!status && (!shoal_shapes_match(shape, &(*out)->raw.shape) || shape->type != (*out)->raw.shape.type))
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "it has another shape or type than this job's output");
    if (status) shoal_error_prefix(err, "%s", path);
    return status;
}

shoal_status shoal_array_file_draft(const shoal_team *team, const char *path, const shoal_shape *shape,
                                    bool resumes, shoal_array_file **out, shoal_error *err)
{
    *out = NULL;
    shoal_status status = shoal_shape_check(shape, err);
    if (!status && !resumes && team->rank == 0) status = create_draft(path, shape, err);
    if (!(status = shoal_team_agree(team, status, err)))
        status = shoal_team_agree(team, open_draft(path, shape, out, err), err);
    if (status) shoal_array_file_close(out);
    return status;
}

shoal_status shoal_array_file_write(const shoal_array_file *draft, shoal_slab slab, const void *values,
                                    shoal_error *err)
{
    const shoal_status status = shoal_raw_array_write(&draft->raw, slab, values, err);
    if (status) shoal_error_prefix(err, "%s", draft->name.text);
    return status;
}

shoal_status shoal_array_file_transpose(const shoal_team *team, shoal_array_file *draft, shoal_error *err)
{
    draft->raw.shape = shoal_source_transposed(&draft->stored).shape;
    draft->raw.is_fortran_order = true;
    const shoal_npy_header header = shoal_npy_make_header(&draft->raw.shape, true);
    const bool is_written = team->rank > 0 || shoal_file_write_at(draft->raw.file, 0, sizeof header, &header);
    return shoal_team_agree(team, is_written ? SHOAL_OK : shoal_file_fail_to_write(draft->name.text, err),
                            err);
}

shoal_status shoal_array_file_sync(const shoal_array_file *draft, shoal_error *err)
{
    return fdatasync(draft->raw.file) == 0 ? SHOAL_OK : shoal_file_fail_to_write(draft->name.text, err);
}

static shoal_status write_hdf5(const shoal_team *team, const shoal_array_file *draft,
                               const shoal_array_name *name, const shoal_record *record, const char *path,
                               shoal_error *err)
{
    shoal_store *store;
    const shoal_slab_source source = shoal_array_file_source(draft);
    const bool adds = shoal_team_any(team, shoal_store_is_hdf5(name->file.text));
    shoal_status status = adds ? shoal_store_create_from(team, path, name->file.text, &store, err)
                               : shoal_store_create(team, path, &store, err);
    if (!status && !adds) shoal_record_write(store, record);
    if (!status)
        status = shoal_store_put_array(store, dataset_to_write(name).text, record->command, &source, err);
    if (!status) shoal_store_put_text_of(store, dataset_to_write(name).text, "settings", record->settings);
    shoal_store_close(&store);
    return shoal_team_agree(team, status, err);
}

shoal_status shoal_array_file_publish(const shoal_team *team, const shoal_array_file *draft, const char *name,
                                      const shoal_record *record, shoal_error *err)
{
    const shoal_array_name output = shoal_array_name_parse(name);
    shoal_path whole =
        output.is_hdf5 ? shoal_partial_temporary(shoal_path_parent(draft->name.text).text) : draft->name;
    shoal_team_broadcast(team, &whole, sizeof whole);
    /* One rank's draft need not reach the disk before it is copied, and is synced as it is renamed. */
    shoal_status status =
        shoal_team_agree(team, team->size > 1 ? shoal_array_file_sync(draft, err) : SHOAL_OK, err);
    if (!status && output.is_hdf5) status = write_hdf5(team, draft, &output, record, whole.text, err);
    if (team->rank == 0) {
        if (!status) status = shoal_file_publish(whole.text, shoal_path_follow(output.file.text).text, err);
        if (output.is_hdf5) unlink(status ? whole.text : draft->name.text);
    }
    return shoal_team_agree(team, status, err);
}
