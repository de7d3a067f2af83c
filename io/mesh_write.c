#include "io/csv.h"
#include "io/mesh.h"
#include "io/ply.h"

#include <inttypes.h>

static shoal_status write_obj(const char *path, const shoal_mesh *mesh, shoal_error *err)
{
    const shoal_vec3 *points = mesh->points.items;
    shoal_output output;
    const shoal_status status = shoal_output_open(path, &output, err);
    for (size_t i = 0; !status && i < 3 * mesh->points.count; i++) {
        fputs(i % 3 == 0 ? "v " : " ", output.stream);
        shoal_csv_put_real(output.stream, points[i / 3].at[i % 3]);
        if (i % 3 == 2) fputc('\n', output.stream);
    }
    for (size_t i = 0; !status && i < mesh->triangles.count; i++) {
        const uint32_t *corners = ((const shoal_triangle *)mesh->triangles.items)[i].points;
        fprintf(output.stream, "f %" PRIu32 " %" PRIu32 " %" PRIu32 "\n", corners[0] + 1, corners[1] + 1,
                corners[2] + 1);
    }
    return shoal_output_close(&output, status, err);
}

shoal_status shoal_mesh_write(const char *path, const shoal_mesh *mesh, shoal_error *err)
{
    if (shoal_file_has_extension(path, ".obj")) return write_obj(path, mesh, err);
    const shoal_vec3 *points = mesh->points.items;
    shoal_ply ply = {.has_doubles = true, .has_faces = true, .is_bare = true};
    const shoal_status status = shoal_ply_open(path, &ply, err);
    for (size_t i = 0; !status && i < mesh->points.count; i++)
        shoal_ply_add_point(&ply, &(shoal_ply_point){points[i]});
    for (size_t i = 0; !status && i < mesh->triangles.count; i++)
        shoal_ply_add_triangle(&ply, ((const shoal_triangle *)mesh->triangles.items)[i].points);
    return shoal_ply_close(&ply, status, err);
}
