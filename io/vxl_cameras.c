#include "core/numbers.h"
#include "io/dataset_formats.h"
#include "io/dataset_images.h"
#include "io/folders.h"
#include "io/words.h"

#include <string.h>

typedef struct {
    double numbers[SHOAL_KRT_NUMBERS];
    size_t count;
} reading;

static shoal_status read_line(void *context, char *line, shoal_error *err)
{
    reading *state = context;
    for (; *line && *line != '#'; state->count++) {
        if (state->count == SHOAL_KRT_NUMBERS)
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "a VXL camera ends after the 21 numbers of K, R and t, but there is more");
        const shoal_status status = shoal_words_numbers(&line, &state->numbers[state->count], 1, err);
        if (status) return status;
    }
    return SHOAL_OK;
}

static shoal_path name_of(const char *camera)
{
    const char *leaf = shoal_path_leaf(camera);
    return shoal_path_format("%.*s", (int)(shoal_path_extension(leaf) - leaf), leaf);
}

static shoal_status read_camera(const char *path, shoal_path name, shoal_listing *listing, shoal_error *err)
{
    reading state = {0};
    shoal_entry entry = {.view.name = name.text};
    shoal_status status = shoal_words_read(path, read_line, &state, err);
    if (status) return status;
    if (state.count < SHOAL_KRT_NUMBERS)
        status = SHOAL_FAIL(err, SHOAL_EINPUT,
                            "a VXL camera is the 21 numbers of K, R and t, but there are %zu", state.count);
    if (!status) status = shoal_entry_set_krt(&entry, state.numbers, err);
    if (!status) status = shoal_listing_add(listing, &entry, err);
    if (status) shoal_error_prefix(err, "%s", path);
    return status;
}

static bool any_name_matches(const shoal_names *cameras, const char *image_folder)
{
    for (size_t i = 0; i < cameras->count; i++)
        if (*shoal_image_find(shoal_path_join(image_folder, name_of(cameras->paths[i]).text).text).text)
            return true;
    return false;
}

static shoal_status read_cameras(const char *folder, const shoal_names *cameras, shoal_listing *listing,
                                 shoal_error *err)
{
    static const char *const image_folders[] = {"../images", "../imgs", "../frames"};
    listing->dataset->format = "VXL";
    shoal_listing_choose_images(listing, folder, image_folders,
                                any_name_matches(cameras, folder) ? 0 : SHOAL_LEN(image_folders));
    shoal_names images = shoal_folder_list(listing->image_folder.text, shoal_is_image_name);
    /* boxm2 pairs the two folders by order, whatever the names. */
    const bool by_order =
        images.count == cameras->count && !any_name_matches(cameras, listing->image_folder.text);
    if (by_order)
        shoal_listing_warn(listing,
                           "no camera is named like an image, so they are paired in order, from %s and %s",
                           cameras->paths[0], images.paths[0]);
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < cameras->count; i++) {
        const char *path = cameras->paths[i];
        status = read_camera(
            path, by_order ? shoal_path_format("%s", shoal_path_leaf(images.paths[i])) : name_of(path),
            listing, err);
    }
    shoal_names_free(&images);
    return status;
}

static bool is_camera(const char *name)
{
    return shoal_file_has_extension(name, ".txt") && !strcasestr(name, "readme") &&
           !strcasestr(name, "licen");
}

/* Tells a folder of cameras from one that merely holds some notes. */
static bool any_starts_with_numbers(const shoal_names *files, shoal_error *err)
{
    reading state = {0};
    for (size_t i = 0; state.count < 3 && i < files->count; i++) {
        state.count = 0;
        shoal_words_read(files->paths[i], read_line, &state, err);
    }
    return state.count >= 3;
}

shoal_status shoal_vxl_list(const char *path, shoal_listing *listing, shoal_error *err)
{
    static const char *const places[] = {"vxl_cams", "cams_krt", "cams", "cameras", ""};
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !listing->dataset->format && i < SHOAL_LEN(places); i++) {
        const shoal_path folder = shoal_path_join(path, places[i]);
        shoal_names cameras = shoal_folder_list(folder.text, is_camera);
        if (cameras.count > 0 && (*places[i] || any_starts_with_numbers(&cameras, err)))
            status = read_cameras(folder.text, &cameras, listing, err);
        shoal_names_free(&cameras);
    }
    return status;
}
