/* Shows what the readers make of a data set, without starting MPI or a device: a line of JSON for the whole,
 * and then one for each view. With --photos, it also decodes each view into that folder as STEM.raw.
 *
 *   dataset-probe DATASET [--images DIR] [--masks DIR] [--cameras-only] [--photos DIR] [--shrink N]
 */
#include "commands/options.h"
#include "commands/summary.h"
#include "geometry/box.h"
#include "io/photos.h"

#include <stdlib.h>

typedef struct {
    shoal_dataset_request request;
    bool cameras_only;
    const char *photos;
    uint64_t shrink;
} settings;

static const shoal_option options[] = {
    {"images", "DIR", SHOAL_OPTION_TEXT, offsetof(settings, request.images)},
    {"masks", "DIR", SHOAL_OPTION_TEXT, offsetof(settings, request.masks)},
    {"cameras-only", NULL, SHOAL_OPTION_FLAG, offsetof(settings, cameras_only)},
    {"photos", "DIR", SHOAL_OPTION_TEXT, offsetof(settings, photos)},
    {"shrink", "N", SHOAL_OPTION_COUNT, offsetof(settings, shrink)},
    {0}};

static void add_vectors(json_object *line, const char *name, const shoal_vec3 *vectors, size_t count)
{
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < 3 * count; i++)
        json_object_array_add(list, json_object_new_double(vectors[i / 3].at[i % 3]));
    json_object_object_add(line, name, list);
}

static void print(json_object *line)
{
    puts(json_object_to_json_string(line));
    json_object_put(line);
}

static void print_whole(const shoal_dataset *dataset)
{
    json_object *line = json_object_new_object();
    shoal_box box;
    shoal_error err;
    const char *source;
    shoal_summary_text(line, "format", dataset->format);
    shoal_summary_text(line, "warning", dataset->warning);
    shoal_summary_count(line, "points", dataset->point_count);
    shoal_summary_count(line, "fingerprint", dataset->fingerprint);
    if (!shoal_box_find(dataset->cameras, dataset->count, dataset->points, dataset->point_count, &box,
                        &source, &err)) {
        add_vectors(line, "box", (shoal_vec3[]){box.low, box.high}, 2);
        shoal_summary_text(line, "box_source", source);
    }
    print(line);
}

/* The rays go through the corners, the middles of the edges and the middle of the picture, by rows. */
static void print_view(const shoal_view *view, const shoal_camera *camera)
{
    json_object *line = json_object_new_object();
    shoal_vec3 rays[9];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            shoal_camera_ray(camera, camera->lens.width * column / 2.0, camera->lens.height * row / 2.0,
                             &rays[3 * row + column]);
    shoal_summary_text(line, "name", view->name);
    shoal_summary_text(line, "stem", view->stem);
    shoal_summary_count(line, "width", (uint64_t)camera->lens.width);
    shoal_summary_count(line, "height", (uint64_t)camera->lens.height);
    add_vectors(line, "centre", &camera->centre, 1);
    add_vectors(line, "rays", rays, 9);
    print(line);
}

static shoal_status save_photo(const shoal_dataset *dataset, size_t view, const settings *given,
                               shoal_error *err)
{
    const shoal_lens lens = shoal_lens_shrink(dataset->cameras[view].lens, (int)given->shrink);
    shoal_picture picture = {lens.width, lens.height, 4,
                             dataset->has_deep_images ? SHOAL_SAMPLE_UINT16 : SHOAL_SAMPLE_UINT8};
    shoal_path path;
    shoal_status status = shoal_picture_allocate(&picture, err);
    if (!status)
        status = shoal_photos_read(
            dataset, &(shoal_photo){view, (int)given->shrink, picture.type, picture.samples}, 1, err);
    if (!status) status = shoal_view_output(&dataset->views[view], given->photos, ".raw", &path, err);
    shoal_output output = {0};
    if (!status) status = shoal_output_open(path.text, &output, err);
    if (!status) fwrite(picture.samples, 1, shoal_picture_bytes(&picture), output.stream);
    free(picture.samples);
    return shoal_output_close(&output, status, err);
}

int main(int argc, char **argv)
{
    settings given = {.shrink = 1};
    shoal_dataset dataset = {0};
    shoal_error err;
    int operand;
    shoal_status status =
        shoal_options_parse(argc, argv, &(shoal_option_group){options, &given}, 1, &operand, &err);
    if (!status) {
        given.request.path = argv[operand];
        given.request.needs_photographs = !given.cameras_only;
        status = shoal_dataset_read(&given.request, &dataset, &err);
    }
    if (!status) print_whole(&dataset);
    for (size_t i = 0; !status && i < dataset.count; i++) {
        print_view(&dataset.views[i], &dataset.cameras[i]);
        if (given.photos) status = save_photo(&dataset, i, &given, &err);
    }
    if (status) fprintf(stderr, "%s\n", err.message);
    shoal_dataset_free(&dataset);
    return (int)status;
}
