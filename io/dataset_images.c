#include "io/dataset_images.h"

#include "core/numbers.h"
#include "core/tasks.h"
#include "io/folders.h"
#include "io/picture.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".tif", ".tiff",
                                         ".PNG", ".JPG", ".JPEG", ".TIF", ".TIFF"};

bool shoal_is_image_name(const char *name)
{
    for (size_t i = 0; i < SHOAL_LEN(extensions); i++)
        if (shoal_file_has_extension(name, extensions[i])) return true;
    return false;
}

static shoal_path with_extension(const char *path, const char *extension)
{
    return shoal_path_format("%.*s%s", (int)(shoal_path_extension(path) - path), path, extension);
}

shoal_path shoal_image_find(const char *path)
{
    if (shoal_is_file(path)) return shoal_path_format("%s", path);
    for (size_t i = 0; i < SHOAL_LEN(extensions); i++) {
        const shoal_path other = shoal_file_has_extension(path, extensions[i])
                                     ? with_extension(path, extensions[i])
                                     : shoal_path_format("%s%s", path, extensions[i]);
        if (shoal_is_file(other.text)) return other;
    }
    return (shoal_path){""};
}

/* Under a folder that the user names, an absolute name counts by its last part. */
static shoal_path place_in(const char *folder, const char *name)
{
    return shoal_path_join(folder, name[0] == '/' ? shoal_path_leaf(name) : name);
}

static shoal_path find_image(const shoal_listing *listing, const shoal_view *view)
{
    const char *stated = view->image ? view->image : view->name[0] == '/' ? view->name : NULL;
    const shoal_path found =
        stated && !listing->request->images ? shoal_image_find(stated) : (shoal_path){""};
    if (*found.text) return found;
    const char *folder = listing->image_folder.text;
    const shoal_path inside = shoal_image_find(place_in(folder, view->name).text);
    /* Some names begin with the images' own folder. */
    const bool names_folder = strncmp(view->name, "images/", strlen("images/")) == 0;
    return *inside.text || !names_folder
               ? inside
               : shoal_image_find(place_in(shoal_path_parent(folder).text, view->name).text);
}

/* COLMAP adds .png to the image's whole name. Other tools keep the name, or replace its extension. */
static shoal_path find_mask(const char *folder, const shoal_view *view)
{
    const shoal_path path = place_in(folder, view->name);
    const shoal_path added = shoal_path_format(
        "%s%s.png", path.text, shoal_is_image_name(path.text) ? "" : shoal_path_extension(view->image));
    if (shoal_is_file(added.text)) return added;
    const shoal_path replaced = shoal_image_find(with_extension(path.text, "").text);
    return *replaced.text ? replaced : shoal_image_find(path.text);
}

static shoal_status replace_path(char **path, shoal_path found, shoal_error *err)
{
    free(*path);
    *path = *found.text ? strdup(found.text) : NULL;
    return *found.text && !*path ? SHOAL_NO_MEMORY(err, "the views") : SHOAL_OK;
}

void shoal_entry_complete(shoal_entry *entry)
{
    shoal_lens *lens = &entry->camera.lens;
    if (lens->fx == 0) lens->fx = (float)(entry->fx_in_widths * lens->width);
    if (lens->fy == 0) lens->fy = (float)(entry->fy_in_heights * lens->height);
    if (lens->fx == 0) lens->fx = lens->fy;
    if (lens->fy == 0) lens->fy = lens->fx;
    if (isnan(lens->cx)) lens->cx = (float)lens->width / 2;
    if (isnan(lens->cy)) lens->cy = (float)lens->height / 2;
    shoal_lens_prepare(lens);
    entry->view.fingerprint = XXH3_64bits(&entry->camera, sizeof entry->camera);
}

static shoal_status check_size(const char *path, const shoal_picture *picture, const shoal_lens *lens,
                               shoal_error *err)
{
    if (picture->width == lens->width && picture->height == lens->height) return SHOAL_OK;
    const bool is_turned = picture->width == lens->height && picture->height == lens->width;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is %d by %d pixels, but its camera is %d by %d; %s", path,
                      picture->width, picture->height, lens->width, lens->height,
                      is_turned ? "cameras describe the pixels as stored, so use a copy that was not rotated"
                                : "use pictures of the size that the cameras were made for");
}

static shoal_status add_content(const char *path, uint64_t *fingerprint, shoal_error *err)
{
    char block[1 << 16];
    FILE *stream = fopen(path, "rbe");
    for (size_t size = sizeof block; stream && size == sizeof block;) {
        size = fread(block, 1, sizeof block, stream);
        *fingerprint = XXH3_64bits_withSeed(block, size, *fingerprint);
    }
    const shoal_status status =
        stream && !ferror(stream)
            ? SHOAL_OK
            : SHOAL_FAIL(err, SHOAL_EINPUT, "%s: cannot read it: %s", path, strerror(errno));
    if (stream) fclose(stream);
    return status;
}

static shoal_status inspect_mask(const char *folder, shoal_entry *entry, shoal_error *err)
{
    shoal_view *view = &entry->view;
    shoal_picture mask;
    shoal_status status = folder ? replace_path(&view->mask, find_mask(folder, view), err) : SHOAL_OK;
    if (status || !view->mask) return status;
    if ((status = shoal_picture_inspect(view->mask, &mask, err))) return status;
    if ((status = check_size(view->mask, &mask, &entry->camera.lens, err))) return status;
    return add_content(view->mask, &view->fingerprint, err);
}

static shoal_status inspect(void *context, size_t index, shoal_error *err)
{
    const shoal_listing *listing = context;
    shoal_entry *entry = (shoal_entry *)listing->entries.items + index;
    shoal_view *view = &entry->view;
    shoal_lens *lens = &entry->camera.lens;
    shoal_picture image = {0};
    shoal_status status = replace_path(&view->image, find_image(listing, view), err);
    const bool is_needed = view->image && listing->request->needs_photographs;
    if (!status && (is_needed || (view->image && lens->width == 0)))
        status = shoal_picture_inspect(view->image, &image, err);
    if (!status && view->image && lens->width == 0)
        status = shoal_lens_set_size(lens, image.width, image.height, err);
    if (!status && lens->width > 0) shoal_entry_complete(entry);
    if (status || !is_needed) return status;
    entry->is_deep = image.type != SHOAL_SAMPLE_UINT8;
    if ((status = check_size(view->image, &image, lens, err))) return status;
    if ((status = add_content(view->image, &view->fingerprint, err))) return status;
    return inspect_mask(listing->request->masks, entry, err);
}

shoal_status shoal_listing_inspect(shoal_listing *listing, shoal_error *err)
{
    return shoal_tasks_run(inspect, listing, listing->entries.count, err);
}
