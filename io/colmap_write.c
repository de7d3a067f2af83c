#include "io/colmap_write.h"

#include "core/numbers.h"
#include "io/colmap.h"
#include "io/folders.h"

#include <string.h>

shoal_path shoal_colmap_text_path(const char *folder, int file)
{
    return shoal_colmap_part_path(folder, (shoal_colmap_part)file, false);
}

shoal_path shoal_colmap_find_rival(const char *folder)
{
    static const char *const rivals[] = {"cameras.bin", "frames.txt", "frames.bin"};
    for (size_t i = 0; i < SHOAL_LEN(rivals); i++)
        if (shoal_file_exists(shoal_path_join(folder, rivals[i]).text))
            return shoal_path_join(folder, rivals[i]);
    return (shoal_path){""};
}

bool shoal_colmap_can_hold(const shoal_dataset *dataset)
{
    double parameters[SHOAL_COLMAP_MOST_PARAMETERS];
    for (size_t i = 0; i < dataset->count; i++)
        if (!shoal_colmap_describe(dataset->cameras[i].lens, parameters)) return false;
    return true;
}

/* Neighbouring views with the same lens share a camera, which has the number of the first of them. */
static bool has_new_lens(const shoal_dataset *dataset, size_t view)
{
    const shoal_camera *camera = &dataset->cameras[view];
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the same bits are what is meant
    return view == 0 || memcmp(&camera->lens, &camera[-1].lens, sizeof camera->lens) != 0;
}

static void list_cameras(const shoal_dataset *dataset, FILE *stream)
{
    fputs("# CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]\n", stream);
    for (size_t view = 0; view < dataset->count; view++) {
        if (!has_new_lens(dataset, view)) continue;
        double parameters[SHOAL_COLMAP_MOST_PARAMETERS];
        const shoal_lens lens = dataset->cameras[view].lens;
        const shoal_colmap_model *model = shoal_colmap_describe(lens, parameters);
        fprintf(stream, "%zu %s %d %d", view + 1, model->name, lens.width, lens.height);
        for (size_t i = 0; model->layout[i]; i++) fprintf(stream, " %.17g", parameters[i]);
        fputc('\n', stream);
    }
}

/* Each row of this table is the quaternion times one of its own parts. The longest has the most digits. */
static void find_quaternion(const shoal_vec3 rows[3], double quaternion[4])
{
    const double *x = rows[0].at, *y = rows[1].at, *z = rows[2].at;
    const double products[4][4] = {{1 + x[0] + y[1] + z[2], z[1] - y[2], x[2] - z[0], y[0] - x[1]},
                                   {z[1] - y[2], 1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0]},
                                   {x[2] - z[0], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
                                   {y[0] - x[1], x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2]}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        if (products[i][i] > products[best][best]) best = i;
    for (int i = 0; i < 4; i++) quaternion[i] = products[best][i] / (2 * sqrt(products[best][best]));
}

static void list_images(const shoal_dataset *dataset, const char *suffix, FILE *stream)
{
    fputs("# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, and an empty line of keypoints\n", stream);
    for (size_t view = 0, lens = 0; view < dataset->count; view++) {
        const shoal_camera *camera = &dataset->cameras[view];
        const shoal_vec3 t = shoal_vec3_transform(camera->axes, shoal_vec3_scale(-1, camera->centre));
        double q[4];
        find_quaternion(camera->axes, q);
        if (has_new_lens(dataset, view)) lens = view;
        fprintf(stream, "%zu %.17g %.17g %.17g %.17g %.17g %.17g %.17g %zu ", view + 1, q[0], q[1], q[2],
                q[3], t.at[0], t.at[1], t.at[2], lens + 1);
        for (const char *next = dataset->views[view].stem; *next; next++)
            fputc(strchr("\r\n", *next) ? '?' : *next, stream);
        fprintf(stream, "%s\n\n", suffix);
    }
}

static void list_points(const shoal_vec3 *points, size_t count, FILE *stream)
{
    fputs("# POINT3D_ID X Y Z R G B ERROR, and no track\n", stream);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%zu %.17g %.17g %.17g 128 128 128 0\n", i + 1, points[i].at[0], points[i].at[1],
                points[i].at[2]);
}

shoal_status shoal_colmap_write(const char *folder, const shoal_dataset *dataset, const char *suffix,
                                const shoal_vec3 *points, size_t point_count, shoal_error *err)
{
    shoal_status status = shoal_folder_make(folder, err);
    /* A reader knows a model by its cameras, so those come last. */
    for (int file = SHOAL_COLMAP_FILES - 1; !status && file >= 0; file--) {
        shoal_output output;
        if ((status = shoal_output_open(shoal_colmap_text_path(folder, file).text, &output, err))) break;
        if (file == SHOAL_COLMAP_CAMERAS) list_cameras(dataset, output.stream);
        if (file == SHOAL_COLMAP_IMAGES) list_images(dataset, suffix, output.stream);
        if (file == SHOAL_COLMAP_POINTS) list_points(points, point_count, output.stream);
        status = shoal_output_close(&output, status, err);
    }
    return status;
}
