/* A libFuzzer target for each parser. SHOAL_FUZZ_TARGET names one, and SHOAL_FUZZ_FOLDER an empty folder for
 * its files. An input holds those files in order, between lines of four equals signs. */
#include "core/quantity.h"
#include "geometry/box.h"
#include "image/steps.h"
#include "io/array_file.h"
#include "io/dataset.h"
#include "io/particle_file.h"
#include "io/picture.h"
#include "io/points.h"
#include "io/robot_log.h"
#include "io/ros_map.h"
#include "io/sparse_file.h"
#include "track/lattice.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Larger claims are valid, but only slow the search. */
enum { MOST_VALUES = 1 << 20 };

typedef shoal_status reader(const char *path, shoal_error *err);

static shoal_status read_line(const char *path, shoal_error *err)
{
    shoal_line line;
    shoal_lattice lattice = {0};
    shoal_status status = shoal_lattice_read(&(shoal_lattice_source){path}, &line, err);
    if (!status)
        status = shoal_lattice_compile(&line, (shoal_lattice_wish){true, true, .gathers_repeats = true},
                                       &lattice, err);
    shoal_lattice_free(&lattice);
    shoal_line_free(&line);
    return status;
}

static shoal_status read_particles(const char *path, shoal_error *err)
{
    static shoal_particle_block block;
    shoal_particle_file file;
    shoal_status status = shoal_particle_file_open(path, &file, err);
    if (!status)
        status = shoal_particle_file_read(&file, (shoal_range){0, shoal_min(file.rows, SHOAL_BLOCK_ROWS)},
                                          &block, err);
    shoal_particle_file_close(&file);
    return status;
}

static shoal_status read_cameras(const char *path, shoal_error *err)
{
    shoal_dataset dataset;
    shoal_box box;
    const char *source;
    (void)path;
    const shoal_status status =
        shoal_dataset_read(&(shoal_dataset_request){".", .needs_photographs = true}, &dataset, err);
    if (!status)
        shoal_box_find(dataset.cameras, dataset.count, dataset.points, dataset.point_count, &box, &source,
                       err);
    shoal_dataset_free(&dataset);
    return status;
}

static shoal_status read_picture(const char *path, shoal_error *err)
{
    shoal_picture picture;
    shoal_status status = shoal_picture_inspect(path, &picture, err);
    if (status || shoal_picture_bytes(&picture) > MOST_VALUES) return status;
    status = shoal_picture_read(path, &picture, err);
    free(picture.samples);
    return status;
}

static shoal_status read_array(const char *path, shoal_error *err)
{
    shoal_array_file *file = NULL;
    double *values = NULL;
    shoal_status status = shoal_array_file_open(path, &file, err);
    if (!status)
        status = shoal_array_file_read_doubles(file, shoal_shape_whole(shoal_array_file_shape(file)), &values,
                                               err);
    free(values);
    shoal_array_file_close(&file);
    return status;
}

static shoal_status read_quantities(const char *path, shoal_error *err)
{
    char text[256] = "";
    double reals[6];
    uint64_t count;
    shoal_box box;
    FILE *file = fopen(path, "r");
    fread(text, 1, sizeof text - 1, file);
    fclose(file);
    const int forms =
        shoal_parse_count(text, &count) + shoal_parse_size(text, &count) + shoal_parse_duration(text, reals) +
        !!shoal_parse_list(text, 0, SHOAL_LEN(reals), reals) + !shoal_box_parse(text, &box, err);
    return forms ? SHOAL_OK : SHOAL_EINPUT;
}

static shoal_status read_matrix(const char *path, shoal_error *err)
{
    shoal_sparse_file file;
    shoal_status status = shoal_sparse_file_open(path, &file, err);
    if (!status)
        status = shoal_sparse_file_load(&file, (shoal_range){0, shoal_min(file.rows, MOST_VALUES)}, err);
    shoal_sparse_file_close(&file);
    return status;
}

static shoal_status read_filter(const char *path, shoal_error *err)
{
    shoal_image_steps steps = {0};
    const shoal_status status =
        shoal_image_steps_add(&steps, shoal_path_format("convolve=%s", path).text, err);
    shoal_image_steps_free(&steps);
    return status;
}

static shoal_status read_mesh(const char *path, shoal_error *err)
{
    shoal_mesh mesh;
    const shoal_status status = shoal_mesh_read(&(shoal_mesh_request){path, true, true}, &mesh, err);
    shoal_mesh_free(&mesh);
    return status;
}

static shoal_status read_points(const char *path, shoal_error *err)
{
    shoal_mesh mesh;
    const shoal_status status = shoal_points_read(path, &mesh, err);
    shoal_mesh_free(&mesh);
    return status;
}

static shoal_status read_log(const char *path, shoal_error *err)
{
    shoal_robot_log log = {0};
    const shoal_log_source source = {strstr(path, ".dat") ? "." : path,
                                     strstr(path, ".csv") ? "beacons.csv" : NULL};
    const shoal_status status = shoal_robot_log_read(&source, &log, err);
    shoal_robot_log_free(&log);
    return status;
}

static shoal_status read_poses(const char *path, shoal_error *err)
{
    shoal_vector poses = {0};
    const shoal_status status = shoal_pose_list_read(path, &poses, err);
    shoal_vector_free(&poses);
    return status;
}

static shoal_status read_map(const char *path, shoal_error *err)
{
    shoal_map map = {0};
    const shoal_status status = shoal_map_read(path, &map, err);
    free(map.cells);
    return status;
}

static const struct target {
    const char *name;
    reader *read;
    const char *files[6];
} targets[] = {
    {"line", read_line, {"line.json"}},
    {"particles", read_particles, {"beam.csv"}},
    {"colmap-text", read_cameras, {"sparse/0/cameras.txt", "sparse/0/images.txt", "sparse/0/points3D.txt"}},
    {"colmap-binary", read_cameras, {"sparse/0/cameras.bin", "sparse/0/images.bin", "sparse/0/points3D.bin"}},
    {"transforms", read_cameras, {"transforms.json"}},
    {"middlebury", read_cameras, {"set_par.txt"}},
    {"vxl", read_cameras, {"cams/a.txt"}},
    {"picture", read_picture, {"picture"}},
    {"npy", read_array, {"array.npy"}},
    {"quantities", read_quantities, {"text"}},
    {"matrix-market", read_matrix, {"matrix.mtx"}},
    {"filter", read_filter, {"filter.csv"}},
    {"obj", read_mesh, {"mesh.obj", "mesh.mtl"}},
    {"ply", read_mesh, {"mesh.ply"}},
    {"x3d", read_mesh, {"mesh.x3d"}},
    {"vrml", read_mesh, {"mesh.wrl"}},
    {"points", read_points, {"points.csv"}},
    {"carmen", read_log, {"robot.log"}},
    {"robot-csv", read_log, {"robot.csv", "beacons.csv"}},
    {"mrclam",
     read_log,
     {"Barcodes.dat", "Landmark_Groundtruth.dat", "Robot1_Measurement.dat", "Robot1_Odometry.dat"}},
    {"poses", read_poses, {"truth.txt"}},
    {"map", read_map, {"map.yaml", "map.pgm"}},
};

static const struct target *target;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const char *name = getenv("SHOAL_FUZZ_TARGET"), *folder = getenv("SHOAL_FUZZ_FOLDER");
    (void)argc, (void)argv;
    for (size_t i = 0; name && i < SHOAL_LEN(targets); i++)
        if (strcmp(name, targets[i].name) == 0) target = &targets[i];
    if (!target || !folder || chdir(folder) != 0) abort();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char divider[] = "\n====\n";
    static bool has_accepted;
    const uint8_t *end = data + size;
    for (const char *const *name = target->files; *name; name++) {
        const uint8_t *next = memmem(data, (size_t)(end - data), divider, sizeof divider - 1);
        unlink(*name);
        FILE *file = fopen(*name, "wb");
        if (!file) abort();
        fwrite(data, 1, (size_t)((next ? next : end) - data), file);
        fclose(file);
        data = next ? next + sizeof divider - 1 : end;
    }
    shoal_error err = {""};
    const shoal_status status = target->read(target->files[0], &err);
    if (status && !err.message[0]) abort(); /* every refusal says why */
    if (!status && !has_accepted) puts("accepted");
    has_accepted |= !status;
    return 0;
}
