#include "io/colmap.h"

#include "core/numbers.h"
#include "io/folders.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* In the order of their ids. f is both focal lengths, X and Y are one each, and x and y the principal point.
 * Each k is the next radial term, d the next of the divisor, p tangential and s prism. */
static const shoal_colmap_model models[] = {
    {"SIMPLE_PINHOLE", "fxy"},
    {"PINHOLE", "XYxy"},
    {"SIMPLE_RADIAL", "fxyk"},
    {"RADIAL", "fxykk"},
    {"OPENCV", "XYxykkpp"},
    {"OPENCV_FISHEYE", "XYxykkkk", true},
    {"FULL_OPENCV", "XYxykkppkddd"},
    {"FOV"},
    {"SIMPLE_RADIAL_FISHEYE", "fxyk", true},
    {"RADIAL_FISHEYE", "fxykk", true},
    {"THIN_PRISM_FISHEYE", "XYxykkppkkss", true},
    {"RAD_TAN_THIN_PRISM_FISHEYE"},
    {"SIMPLE_DIVISION"},
    {"DIVISION"},
    {"SIMPLE_FISHEYE", "fxy", true},
    {"FISHEYE", "XYxy", true},
    {"EUCM"},
    {"EQUIRECTANGULAR"},
};

typedef struct {
    double id;
    shoal_lens lens;
} known_camera;

static shoal_status refuse_model(const char *name, shoal_error *err)
{
    shoal_error_set(err,
                    "the camera model %.80s is not supported; undistort the images (colmap "
                    "image_undistorter), or use one of",
                    name);
    for (size_t i = 0; i < SHOAL_LEN(models); i++)
        if (models[i].layout) shoal_error_append(err, " %s", models[i].name);
    return SHOAL_EINPUT;
}

shoal_status shoal_colmap_model_by_id(int64_t id, const shoal_colmap_model **model, shoal_error *err)
{
    if (id < 0 || id >= (int64_t)SHOAL_LEN(models))
        return refuse_model(shoal_path_format("number %" PRId64, id).text, err);
    *model = &models[id];
    return (*model)->layout ? SHOAL_OK : refuse_model((*model)->name, err);
}

shoal_status shoal_colmap_model_by_name(const char *name, const shoal_colmap_model **model, shoal_error *err)
{
    for (*model = models; *model < models + SHOAL_LEN(models); ++*model)
        if ((*model)->layout && strcasecmp(name, (*model)->name) == 0) return SHOAL_OK;
    return refuse_model(name, err);
}

/* Where a lens keeps the parameter at this place in the layout. */
static float *find_parameter(shoal_lens *lens, const char *layout, size_t place)
{
    size_t earlier = 0;
    for (size_t i = 0; i < place; i++) earlier += layout[i] == layout[place];
    switch (layout[place]) {
    case 'f':
    case 'X': return &lens->fx;
    case 'Y': return &lens->fy;
    case 'x': return &lens->cx;
    case 'y': return &lens->cy;
    case 'k': return lens->radial + earlier;
    case 'd': return lens->divisor + earlier;
    case 'p': return lens->tangential + earlier;
    default: return lens->prism + earlier;
    }
}

static void set_parameters(shoal_lens *lens, const char *layout, const double *parameters)
{
    for (size_t i = 0; layout[i]; i++) *find_parameter(lens, layout, i) = (float)parameters[i];
    if (layout[0] == 'f') lens->fy = lens->fx;
}

const shoal_colmap_model *shoal_colmap_describe(shoal_lens lens, double *parameters)
{
    for (const shoal_colmap_model *model = models; model < models + SHOAL_LEN(models); model++) {
        if (!model->layout || model->layout[0] == 'f' || model->is_fisheye != lens.is_fisheye) continue;
        shoal_lens rest = lens;
        for (size_t i = 0; model->layout[i]; i++) {
            float *parameter = find_parameter(&rest, model->layout, i);
            parameters[i] = *parameter;
            *parameter = 0;
        }
        rest.is_fisheye = false;
        shoal_lens_prepare(&rest);
        /* Cameras that were factored from matrices have a skew of rounding errors. */
        if (!rest.is_distorted && fabsf(lens.skew) * (float)lens.height < 0.01F * lens.fy) return model;
    }
    return NULL;
}

shoal_status shoal_colmap_add_camera(shoal_colmap *colmap, double id, const shoal_colmap_model *model,
                                     const double size[2], const double *parameters, shoal_error *err)
{
    known_camera camera = {id, {.is_fisheye = model->is_fisheye}};
    set_parameters(&camera.lens, model->layout, parameters);
    if (!(camera.lens.fx > 0 && camera.lens.fy > 0) || isnan(camera.lens.cx + camera.lens.cy))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "the focal length must be positive, and the principal point finite");
    const shoal_status status = shoal_lens_set_size(&camera.lens, size[0], size[1], err);
    if (status) return status;
    SHOAL_VECTOR_PUSH(&colmap->cameras, &camera);
    return colmap->cameras.out_of_memory ? SHOAL_NO_MEMORY(err, "the cameras") : SHOAL_OK;
}

static int compare_ids(const void *a, const void *b)
{
    const double first = ((const known_camera *)a)->id, second = ((const known_camera *)b)->id;
    return (first > second) - (first < second);
}

static shoal_status sort_cameras(shoal_colmap *colmap, const char *path, shoal_error *err)
{
    known_camera *cameras = colmap->cameras.items;
    if (!cameras) return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it lists no camera", path);
    qsort(cameras, colmap->cameras.count, sizeof *cameras, compare_ids);
    for (size_t i = 1; i < colmap->cameras.count; i++)
        if (cameras[i].id == cameras[i - 1].id)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it lists camera %.0f twice", path, cameras[i].id);
    return SHOAL_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): an entry's name is not const
shoal_status shoal_colmap_add_image(shoal_colmap *colmap, const double pose[7], double camera_id, char *name,
                                    shoal_error *err)
{
    const known_camera *camera = bsearch(&(known_camera){camera_id}, colmap->cameras.items,
                                         colmap->cameras.count, sizeof *camera, compare_ids);
    if (!camera)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s has camera %.12g, which the cameras file lacks", name,
                          camera_id);
    const double w = pose[0], x = pose[1], y = pose[2], z = pose[3], s = 2 / (w * w + x * x + y * y + z * z);
    const double rotation[9] = {1 - s * (y * y + z * z), s * (x * y - w * z),     s * (x * z + w * y),
                                s * (x * y + w * z),     1 - s * (x * x + z * z), s * (y * z - w * x),
                                s * (x * z - w * y),     s * (y * z + w * x),     1 - s * (x * x + y * y)};
    shoal_entry entry = {.view.name = name, .camera.lens = camera->lens};
    const shoal_status status = shoal_entry_set_pose(&entry, rotation, pose + 4, err);
    return status ? status : shoal_listing_add(colmap->listing, &entry, err);
}

void shoal_colmap_add_point(shoal_colmap *colmap, shoal_vec3 point)
{
    if (isfinite(shoal_vec3_length(point))) SHOAL_VECTOR_PUSH(&colmap->listing->points, &point);
}

shoal_path shoal_colmap_part_path(const char *folder, shoal_colmap_part part, bool is_binary)
{
    static const char *const names[] = {"cameras", "images", "points3D"};
    return shoal_path_join(folder, shoal_path_format("%s.%s", names[part], is_binary ? "bin" : "txt").text);
}

static bool has_part(const char *folder, shoal_colmap_part part, bool is_binary)
{
    return shoal_is_file(shoal_colmap_part_path(folder, part, is_binary).text);
}

static shoal_status read_model(const char *folder, shoal_listing *listing, shoal_error *err)
{
    const char *named = listing->request->path;
    const bool names_text = shoal_file_has_extension(named, ".txt") && shoal_is_file(named) &&
                            has_part(folder, SHOAL_COLMAP_CAMERAS, false);
    const bool is_binary = !names_text && has_part(folder, SHOAL_COLMAP_CAMERAS, true);
    const bool wants_points =
        listing->request->needs_photographs && has_part(folder, SHOAL_COLMAP_POINTS, is_binary);
    shoal_colmap colmap = {listing};
    shoal_status status = SHOAL_OK;
    listing->dataset->format = "COLMAP";
    listing->dataset->model_folder = shoal_path_format("%s", folder);
    for (shoal_colmap_part part = 0;
         !status && part <= (wants_points ? SHOAL_COLMAP_POINTS : SHOAL_COLMAP_IMAGES); part++) {
        const shoal_path path = shoal_colmap_part_path(folder, part, is_binary);
        status =
            (is_binary ? shoal_colmap_read_binary : shoal_colmap_read_text)(&colmap, part, path.text, err);
        if (!status && part == SHOAL_COLMAP_CAMERAS) status = sort_cameras(&colmap, path.text, err);
    }
    shoal_vector_free(&colmap.cameras);
    return status;
}

/* Only a numbered model has its images two levels up. Above an undistorted one lie the originals. */
static bool is_numbered(const char *folder)
{
    shoal_path whole;
    const char *name = realpath(folder, whole.text) ? shoal_path_leaf(whole.text) : folder;
    return strspn(name, "0123456789") == strlen(name);
}

shoal_status shoal_colmap_list(const char *path, shoal_listing *listing, shoal_error *err)
{
    static const char *const places[] = {"", "sparse/0", "sparse", "0"};
    static const char *const image_folders[] = {"images", "../images", "../../images"};
    shoal_path root = shoal_path_format("%s", path);
    for (int i = 0; i < 6; i++)
        if (strcmp(shoal_path_leaf(path),
                   shoal_colmap_part_path("", (shoal_colmap_part)(i / 2), i % 2).text) == 0)
            root = shoal_path_parent(path);
    for (size_t i = 0; i < SHOAL_LEN(places); i++) {
        const shoal_path model = shoal_path_join(root.text, places[i]);
        if (!has_part(model.text, SHOAL_COLMAP_CAMERAS, true) &&
            !has_part(model.text, SHOAL_COLMAP_CAMERAS, false))
            continue;
        shoal_listing_choose_images(listing, root.text, image_folders,
                                    i == 0 ? 2U + is_numbered(root.text) : 1U + (i == 3));
        if (strchr(places[i], '0') && shoal_is_folder(shoal_path_join(model.text, "../1").text))
            shoal_listing_warn(listing,
                               "using %s, the first of several models; name another's folder to use that",
                               model.text);
        return read_model(model.text, listing, err);
    }
    return SHOAL_OK;
}
