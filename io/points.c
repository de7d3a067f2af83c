#include "io/points.h"

#include "io/array_file.h"
#include "io/mesh_formats.h"
#include "io/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const axes[] = {"x", "y", "z"};

static shoal_status read_array(const char *name, shoal_mesh *mesh, shoal_error *err)
{
    shoal_array_file *file;
    double *values = NULL;
    shoal_status status = shoal_array_file_open(name, &file, err);
    const shoal_shape shape = status ? (shoal_shape){0} : *shoal_array_file_shape(file);
    if (!status && (shape.axes < 1 || shape.axes > 2 || shape.lengths[shape.axes - 1] != 3 ||
                    shape.lengths[0] > SHOAL_MOST_POINTS))
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "%s has the shape %s, but points are (N, 3), with N up to %d",
                            name, shoal_label_shape(&shape).text, SHOAL_MOST_POINTS);
    if (!status) status = shoal_array_file_read_doubles(file, shoal_shape_whole(&shape), &values, err);
    for (uint64_t row = 0; !status && row < shoal_shape_values(&shape) / 3; row++)
        if ((status = shoal_mesh_add_point(mesh, ((const shoal_vec3 *)values)[row], err)))
            shoal_error_prefix(err, "%s: row %" PRIu64, name, row);
    free(values);
    shoal_array_file_close(&file);
    return status;
}

static shoal_status find_columns(const shoal_table *table, size_t columns[3], shoal_error *err)
{
    for (size_t axis = 0; axis < 3; axis++) {
        size_t found = 0;
        for (size_t column = 0; column < shoal_table_columns(table); column++) {
            const char *name = shoal_table_heading(table, column)->name;
            if (strcmp(name + strspn(name, "/"), axes[axis]) != 0) continue; /* CloudCompare writes //X */
            columns[axis] = column;
            found++;
        }
        if (found != 1)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "its header must name one column %s, and names %zu",
                              axes[axis], found);
    }
    return SHOAL_OK;
}

/* Without a header, the first three columns are the point. */
static shoal_status read_table(const char *path, shoal_mesh *mesh, shoal_error *err)
{
    shoal_table *table;
    size_t columns[3] = {0, 1, 2};
    shoal_status status = shoal_table_open(path, axes, SHOAL_LEN(axes), &table, err);
    if (!status) {
        status = find_columns(table, columns, err);
    } else {
        shoal_table_close(&table);
        if (!(status = shoal_table_open_bare(path, false, &table, err)) && shoal_table_rows(table) > 0 &&
            shoal_table_columns(table) < 3)
            status = SHOAL_FAIL(err, SHOAL_EINPUT,
                                "it must start with three numbers, or have a header that names x, y and z");
    }
    for (uint64_t row = 0; !status && row < shoal_table_rows(table); row++) {
        shoal_vec3 point;
        status = shoal_table_go_to(table, row, err);
        for (size_t axis = 0; !status && axis < 3; axis++)
            status = shoal_table_real(table, columns[axis], &point.at[axis], err);
        if (!status && (status = shoal_mesh_add_point(mesh, point, err)))
            shoal_error_prefix(err, "line %" PRIu64, shoal_table_line_number(table));
    }
    shoal_table_close(&table);
    if (status) shoal_error_prefix(err, "%s", path);
    return status;
}

shoal_status shoal_points_read(const char *path, shoal_mesh *mesh, shoal_error *err)
{
    if (shoal_is_mesh_name(path))
        return shoal_mesh_read(&(shoal_mesh_request){path, .accepts_bare_points = true}, mesh, err);
    const shoal_array_name name = shoal_array_name_parse(path);
    *mesh = (shoal_mesh){0};
    const shoal_status status = (name.is_npy || name.is_hdf5 ? read_array : read_table)(path, mesh, err);
    return status || mesh->points.count > 0 ? status
                                            : SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it has no points", path);
}
