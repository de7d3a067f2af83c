#include "io/particle_file.h"

#include "io/files.h"
#include "io/particle_csv.h"
#include "io/record.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static shoal_status open_array(const char *path, shoal_particle_file *file, shoal_error *err)
{
    const shoal_shape *npy = &file->npy.shape;
    if (!(file->npy_stream = fopen(path, "rbe")))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot open it: %s", strerror(errno));
    file->npy.file = fileno(file->npy_stream);
    shoal_status status = shoal_npy_read_header(&file->npy, err);
    if (status || (status = shoal_raw_array_check(&file->npy, err))) return status;
    if (shoal_type(npy->type)->kind != 'f')
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "its values are not plain float32 or float64; save array.astype(float)");
    if (npy->axes < 1 || npy->axes > 2 || npy->lengths[npy->axes - 1] != SHOAL_COORDINATES)
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "its shape is not (N, 6); save a row of x, px, y, py, zeta, delta for each particle");
    file->rows = npy->axes == 2 ? npy->lengths[0] : 1;
    return SHOAL_OK;
}

static shoal_status open_by_kind(const char *path, shoal_particle_file *file, shoal_error *err)
{
    shoal_status status;
    if (shoal_file_has_extension(path, ".npy")) return open_array(path, file, err);
    if (shoal_file_has_extension(path, ".h5") || shoal_store_is_hdf5(path)) {
        shoal_record record;
        status = shoal_record_open(path, &file->store, &record, err);
        return status ? status : shoal_particles_count(file->store, &file->rows, err);
    }
    if (!(status = shoal_particle_csv_open(path, &file->table, err)))
        file->rows = shoal_table_rows(file->table);
    return status;
}

shoal_status shoal_particle_file_open(const char *path, shoal_particle_file *file, shoal_error *err)
{
    struct stat found;
    *file = (shoal_particle_file){0};
    if (stat(path, &found) != 0) return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot open it: %s", strerror(errno));
    if (!S_ISREG(found.st_mode))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it is not a plain file, which every rank can read for itself");
    const shoal_status status = open_by_kind(path, file, err);
    return !status && file->rows == 0 ? SHOAL_FAIL(err, SHOAL_EINPUT, "it holds no particles") : status;
}

void shoal_particle_file_close(shoal_particle_file *file)
{
    shoal_table_close(&file->table);
    if (file->npy_stream) fclose(file->npy_stream);
    file->npy_stream = NULL;
    shoal_store_close(&file->store);
}

static shoal_status read_array(shoal_particle_file *file, shoal_range rows, shoal_particle_block *block,
                               shoal_error *err)
{
    const shoal_shape *shape = &file->npy.shape;
    shoal_slab slab = shoal_shape_whole(shape);
    if (shape->axes == 2) slab.along[0] = rows;
    void *values = calloc(rows.count + 1, SHOAL_COORDINATES * sizeof(double));
    const shoal_status status =
        values ? shoal_raw_array_read(&file->npy, slab, values, err) : SHOAL_NO_MEMORY(err, "particles");
    for (size_t column = 0; !status && column < SHOAL_COORDINATES; column++)
        for (size_t row = 0; row < rows.count; row++)
            block->columns[column][row].real =
                shoal_value_as_double(shape->type, values, row * SHOAL_COORDINATES + column);
    free(values);
    return status;
}

static shoal_status check_live_particle(const shoal_particle_block *block, size_t row, shoal_error *err)
{
    const int64_t at_turn = block->columns[SHOAL_AT_TURN][row].integer;
    for (size_t column = 0; column < SHOAL_COORDINATES; column++)
        if (!isfinite(block->columns[column][row].real))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is not a finite number",
                              shoal_particle_fields[column].name);
    if (block->columns[SHOAL_DELTA][row].real <= -1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "delta is %g, but must be above -1 for it to have any momentum",
                          block->columns[SHOAL_DELTA][row].real);
    if (block->columns[SHOAL_AT_ELEMENT][row].integer != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "at_element is not 0, but tracking begins at the start of the line");
    if (at_turn < 0 || at_turn > INT64_MAX / 2)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "at_turn is %" PRId64 ", which is out of range", at_turn);
    return SHOAL_OK;
}

shoal_status shoal_particle_file_read(shoal_particle_file *file, shoal_range rows,
                                      shoal_particle_block *block, shoal_error *err)
{
    for (size_t column = 0; column < SHOAL_PARTICLE_COLUMNS; column++)
        for (size_t row = 0; row < rows.count; row++)
            block->columns[column][row].integer = column == SHOAL_STATE;
    shoal_status status = file->table   ? shoal_particle_csv_read(file->table, rows, block, err)
                          : file->store ? shoal_particles_read(file->store, rows, block, err)
                                        : read_array(file, rows, block, err);
    for (size_t row = 0; !status && row < rows.count; row++)
        if (block->columns[SHOAL_STATE][row].integer > 0 && (status = check_live_particle(block, row, err)))
            shoal_error_prefix(err, "particle %" PRIu64 ", counting from 0", rows.first + row);
    return status;
}
