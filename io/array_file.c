#include "io/array_file_parts.h"
#include "io/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_hdf5_extension(const char *path)
{
    return shoal_file_has_extension(path, ".h5") || shoal_file_has_extension(path, ".hdf5");
}

shoal_array_name shoal_array_name_parse(const char *name)
{
    for (const char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':')) {
        const shoal_path file = shoal_path_format("%.*s", (int)(colon - name), name);
        if (!has_hdf5_extension(file.text) && !shoal_store_is_hdf5(file.text)) continue;
        const char *dataset = colon + 1 + strspn(colon + 1, "/");
        return (shoal_array_name){file, shoal_path_format("%s%s", *dataset ? "/" : "", dataset),
                                  .is_hdf5 = true};
    }
    return (shoal_array_name){shoal_path_format("%s", name), .is_npy = shoal_file_has_extension(name, ".npy"),
                              .is_hdf5 = has_hdf5_extension(name)};
}

shoal_path shoal_array_name_dataset(const shoal_array_name *name)
{
    shoal_path parts = name->dataset, plain = {""};
    char *rest = parts.text;
    for (const char *part; (part = strsep(&rest, "/"));)
        if (*part && strcmp(part, ".") != 0) plain = shoal_path_format("%s/%s", plain.text, part);
    return plain;
}

shoal_status shoal_array_file_begin(const char *name, const char *path, int flags, shoal_array_file **out,
                                    shoal_error *err)
{
    struct stat found;
    shoal_array_file *file = *out = calloc(1, sizeof *file);
    if (!file) return SHOAL_NO_MEMORY(err, "a file");
    file->name = shoal_path_format("%s", name);
    /* Opening a pipe must not wait for its writer. */
    if ((file->raw.file = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666)) < 0 ||
        fstat(file->raw.file, &found) != 0)
        return SHOAL_FAIL(err, flags == O_RDONLY ? SHOAL_EINPUT : SHOAL_ESYSTEM, "cannot open it: %s",
                          strerror(errno));
    if (S_ISREG(found.st_mode)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "it is not a plain file, which every rank can read for itself");
}

static shoal_status read_stored(const shoal_slab_source *self, shoal_slab slab, void *values,
                                shoal_error *err)
{
    const shoal_array_file *file = self->context;
    const shoal_slab_source raw = shoal_raw_array_as_stored(&file->raw);
    const shoal_status status = file->store ? shoal_store_array_read(file->dataset, slab, values, err)
                                            : shoal_source_read(&raw, slab, values, err);
    if (status) shoal_error_prefix(err, "%s", file->name.text);
    return status;
}

shoal_status shoal_array_file_settle(shoal_array_file *file, shoal_error *err)
{
    file->stored =
        (shoal_slab_source){shoal_raw_array_as_stored(&file->raw).shape, read_stored, file, !file->store};
    return file->store ? SHOAL_OK : shoal_raw_array_check(&file->raw, err);
}

static shoal_status open_dataset(const shoal_array_name *name, shoal_array_file *file, shoal_error *err)
{
    shoal_status status = shoal_store_open(name->file.text, &file->store, err);
    if (!status)
        status =
            shoal_store_array_open(file->store, name->dataset.text, &file->raw.shape, &file->dataset, err);
    if (status || !shoal_store_array_is_raw(file->dataset, &file->raw.offset)) return status;
    shoal_store_array_close(&file->dataset);
    shoal_store_close(&file->store);
    return SHOAL_OK;
}

shoal_status shoal_array_file_open(const char *name, shoal_array_file **out, shoal_error *err)
{
    const shoal_array_name parts = shoal_array_name_parse(name);
    shoal_status status = shoal_array_file_begin(name, parts.file.text, O_RDONLY, out, err);
    if (!status)
        status = parts.is_hdf5 || shoal_store_is_hdf5(parts.file.text)
                     ? open_dataset(&parts, *out, err)
                     : shoal_npy_read_header(&(*out)->raw, err);
    if (!status) status = shoal_array_file_settle(*out, err);
    if (!status) return SHOAL_OK;
    shoal_error_prefix(err, "%s", name);
    shoal_array_file_close(out);
    return status;
}

void shoal_array_file_close(shoal_array_file **file)
{
    if (!*file) return;
    shoal_store_array_close(&(*file)->dataset);
    shoal_store_close(&(*file)->store);
    if ((*file)->raw.file >= 0) close((*file)->raw.file);
    free(*file);
    *file = NULL;
}

const shoal_shape *shoal_array_file_shape(const shoal_array_file *file)
{
    return &file->raw.shape;
}

bool shoal_array_file_is_thread_safe(const shoal_array_file *file)
{
    return !file->store;
}

shoal_slab_source shoal_array_file_source(const shoal_array_file *file)
{
    return file->raw.is_fortran_order ? shoal_source_transposed(&file->stored) : file->stored;
}

shoal_status shoal_array_file_read(const shoal_array_file *file, shoal_slab slab, void *values,
                                   shoal_error *err)
{
    const shoal_slab_source source = shoal_array_file_source(file);
    return shoal_source_read(&source, slab, values, err);
}

shoal_status shoal_array_file_read_doubles(const shoal_array_file *file, shoal_slab slab, double **values,
                                           shoal_error *err)
{
    const shoal_shape part = shoal_slab_shape(&file->raw.shape, slab);
    const uint64_t count = shoal_shape_values(&part);
    *values = NULL;
    if (shoal_type_parts(part.type) > 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: its values are complex, and real ones are needed",
                          file->name.text);
    const shoal_slab_source stored = shoal_array_file_source(file),
                            doubles = shoal_source_converted(&stored, SHOAL_FLOAT64);
    if (!(*values = calloc(count + 1, sizeof **values))) return SHOAL_NO_MEMORY(err, "an array");
    return shoal_source_read(&doubles, slab, *values, err);
}
