#include "core/numbers.h"
#include "io/dataset_formats.h"
#include "io/folders.h"
#include "io/json_file.h"
#include "io/words.h"

#include <string.h>

/* A frame's own members come before those at the top of the file. */
typedef struct {
    json_object *top, *own;
    const char *not_a_number; /* the first key that should have held one */
} frame;

static json_object *member(const frame *from, const char *key)
{
    json_object *own = shoal_json_member(from->own, key);
    return own ? own : shoal_json_member(from->top, key);
}

static double to_number(frame *from, const char *key, json_object *value)
{
    double number = 0;
    char *quoted =
        json_object_is_type(value, json_type_string) ? (char *)json_object_get_string(value) : NULL;
    const bool is_number = quoted ? shoal_words_leading_numbers(&quoted, &number, 1) == 1 && !*quoted
                                  : shoal_json_number(value, &number);
    if (!(is_number && isfinite(number)) && !from->not_a_number) from->not_a_number = key;
    return number;
}

static double number_or(frame *from, const char *key, double absent)
{
    json_object *value = member(from, key);
    return value ? to_number(from, key, value) : absent;
}

static size_t list_length(const json_object *list)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0) words++;
    return *words;
}

static shoal_status check_model(const frame *from, const char *model, shoal_error *err)
{
    static const char *const models[] = {"OPENCV",        "OPENCV_FISHEYE", "FULL_OPENCV",
                                         "PINHOLE",       "SIMPLE_PINHOLE", "PERSPECTIVE",
                                         "SIMPLE_RADIAL", "RADIAL",         NULL};
    static const char *const other_lenses[] = {"ftheta_p0",       "ftheta_p1",    "latlong",
                                               "equirectangular", "orthographic", "rolling_shutter"};
    if (!is_among(model, models)) {
        shoal_error_set(err, "the camera model '%.80s' is not supported; undistort the images, or use one of",
                        model);
        for (const char *const *name = models; *name; name++) shoal_error_append(err, " %s", *name);
        return SHOAL_EINPUT;
    }
    for (size_t i = 0; i < SHOAL_LEN(other_lenses); i++)
        if (shoal_json_is_set(member(from, other_lenses[i])))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "cameras with %s are not supported; undistort the images",
                              other_lenses[i]);
    return SHOAL_OK;
}

static void read_distortion(frame *from, const char *model, shoal_lens *lens)
{
    static const char *const keys[] = {"k1", "k2", "k3", "k4", "p1", "p2", "k5", "k6"};
    const json_object *list = member(from, "distortion_params"); /* nerfstudio's, in the order of the keys */
    float terms[SHOAL_LEN(keys)];
    for (size_t i = 0; i < SHOAL_LEN(keys); i++)
        terms[i] = (float)(i < list_length(list)
                               ? to_number(from, "distortion_params", json_object_array_get_idx(list, i))
                               : number_or(from, keys[i], 0));
    lens->is_fisheye =
        strcasecmp(model, "OPENCV_FISHEYE") == 0 || shoal_json_is_set(member(from, "is_fisheye"));
    memcpy(lens->radial, terms, sizeof lens->radial);
    memcpy(lens->tangential, terms + 4, sizeof lens->tangential);
    if (strcasecmp(model, "FULL_OPENCV") != 0 && terms[6] == 0 && terms[7] == 0) return;
    lens->radial[3] = 0;
    memcpy(lens->divisor, (float[]){terms[3], terms[6], terms[7]}, sizeof lens->divisor);
}

/* In lengths of the picture's side, or 0. */
static double focal_from_angle(frame *from, const char *radians_key, const char *degrees_key)
{
    const double angle = number_or(from, radians_key, number_or(from, degrees_key, 0) * M_PI / 180);
    return angle > 0 && angle < M_PI ? 0.5 / tan(angle / 2) : 0;
}

static shoal_status read_lens(frame *from, shoal_entry *entry, shoal_error *err)
{
    json_object *named = member(from, "camera_model");
    const char *model = named ? json_object_get_string(named) : "OPENCV";
    shoal_lens *lens = &entry->camera.lens;
    *lens = (shoal_lens){.fx = (float)number_or(from, "fl_x", 0),
                         .fy = (float)number_or(from, "fl_y", 0),
                         .cx = (float)number_or(from, "cx", NAN),
                         .cy = (float)number_or(from, "cy", NAN)};
    entry->fx_in_widths = focal_from_angle(from, "camera_angle_x", "x_fov");
    entry->fy_in_heights = focal_from_angle(from, "camera_angle_y", "y_fov");
    read_distortion(from, model, lens);
    const double width = number_or(from, "w", 0), height = number_or(from, "h", 0);
    const shoal_status status = check_model(from, model, err);
    if (status || from->not_a_number) return status;
    if (lens->fx == 0 && lens->fy == 0 && entry->fx_in_widths == 0 && entry->fy_in_heights == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it needs fl_x in pixels, or camera_angle_x in radians");
    if ((width == 0) != (height == 0))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it needs both w and h, or neither");
    return width == 0 ? SHOAL_OK : shoal_lens_set_size(lens, width, height, err);
}

/* The matrix takes the camera's frame to the world, and has y up and z backwards. It may carry a scale. */
static shoal_status read_pose(frame *from, shoal_entry *entry, shoal_error *err)
{
    const json_object *matrix = shoal_json_member(from->own, "transform_matrix");
    shoal_vec3 columns[4];
    for (size_t i = 0; i < 12; i++) {
        const json_object *row = list_length(matrix) >= 3 ? json_object_array_get_idx(matrix, i / 4) : NULL;
        if (list_length(row) != 4)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "it needs a transform_matrix with rows of four numbers");
        columns[i % 4].at[i / 4] = to_number(from, "transform_matrix", json_object_array_get_idx(row, i % 4));
    }
    const json_object *last = json_object_array_get_idx(matrix, 3);
    for (size_t i = 0; i < shoal_min(3, list_length(last)); i++)
        if (fabs(to_number(from, "transform_matrix", json_object_array_get_idx(last, i))) > 1e-6)
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "the last row of transform_matrix is not 0 0 0 1; is it transposed?");
    if (from->not_a_number)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s holds something other than a finite number",
                          from->not_a_number);
    double rotation[9];
    for (int i = 0; i < 9; i++)
        rotation[i] = columns[i / 3].at[i % 3] * (i < 3 ? 1 : -1) / shoal_vec3_length(columns[0]);
    const shoal_status status = shoal_entry_set_pose(entry, rotation, (double[3]){0}, err);
    entry->camera.centre = columns[3];
    return status;
}

static shoal_path path_of(const frame *from, const char *key)
{
    json_object *value = shoal_json_member(from->own, key);
    shoal_path path = shoal_path_format("%s", value ? json_object_get_string(value) : "");
    for (char *next = path.text; (next = strchr(next, '\\'));) *next = '/';
    return path;
}

static shoal_status read_frame(frame *from, size_t index, const char *folder, shoal_listing *listing,
                               shoal_error *err)
{
    shoal_path name = path_of(from, "file_path");
    if (!*name.text) name = shoal_path_format("%06zu", index);
    const shoal_path stated_mask = path_of(from, "mask_path");
    shoal_path image = shoal_path_join(folder, name.text), mask = shoal_path_join(folder, stated_mask.text);
    shoal_entry entry = {
        .view = {.name = name.text, .image = image.text, .mask = *stated_mask.text ? mask.text : NULL}};
    shoal_status status = read_lens(from, &entry, err);
    if (!status) status = read_pose(from, &entry, err);
    return status ? status : shoal_listing_add(listing, &entry, err);
}

/* Names are then relative to the image folder, as in the other formats. */
static void drop_common_folders(shoal_entry *entries, size_t count)
{
    size_t common = count > 0 ? strlen(entries[0].view.name) : 0;
    for (size_t i = 0; i < count; i++)
        while (common > 0 && (entries[0].view.name[common - 1] != '/' ||
                              strncmp(entries[0].view.name, entries[i].view.name, common) != 0))
            common--;
    for (size_t i = 0; i < count; i++) {
        char *name = entries[i].view.name;
        memmove(name, name + common, strlen(name + common) + 1);
    }
}

static shoal_status read_file(const char *path, shoal_listing *listing, shoal_error *err)
{
    const shoal_path folder = shoal_path_parent(path);
    json_object *top;
    uint64_t unused;
    listing->dataset->format = "transforms.json";
    shoal_listing_choose_images(listing, folder.text, &(const char *){"images"}, 1);
    shoal_status status = shoal_json_read(path, &top, &unused, err);
    const json_object *frames = shoal_json_member(top, "frames");
    if (!status && list_length(frames) == 0)
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "it has no list of frames");
    for (size_t i = 0; !status && i < list_length(frames); i++)
        if ((status = read_frame(&(frame){top, json_object_array_get_idx(frames, i)}, i, folder.text, listing,
                                 err)))
            shoal_error_prefix(err, "frames[%zu]", i);
    json_object_put(top);
    if (status)
        shoal_error_prefix(err, "%s", path);
    else
        drop_common_folders(listing->entries.items, listing->entries.count);
    return status;
}

shoal_status shoal_transforms_list(const char *path, shoal_listing *listing, shoal_error *err)
{
    static const char *const names[] = {"transforms.json", "transforms_train.json"};
    if (shoal_file_has_extension(path, ".json") && !shoal_is_folder(path))
        return read_file(path, listing, err);
    for (size_t i = 0; i < SHOAL_LEN(names); i++) {
        const shoal_path file = shoal_path_join(path, names[i]);
        if (shoal_is_file(file.text)) return read_file(file.text, listing, err);
    }
    return SHOAL_OK;
}
