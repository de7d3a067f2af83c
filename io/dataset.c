#include "core/numbers.h"
#include "io/dataset_images.h"
#include "io/folders.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static void free_view(shoal_view *view)
{
    free(view->name);
    free(view->stem);
    free(view->image);
    free(view->mask);
}

static shoal_status list_views(const shoal_dataset_request *request, shoal_listing *listing, shoal_error *err)
{
    static shoal_status (*const formats[])(const char *, shoal_listing *, shoal_error *) = {
        shoal_colmap_list, shoal_transforms_list, shoal_middlebury_list, shoal_vxl_list};
    const char *path = request->path, *folders[] = {request->images, request->masks};
    if (access(path, R_OK) != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: cannot open it: %s", path, strerror(errno));
    for (size_t i = 0; i < SHOAL_LEN(folders); i++)
        if (folders[i] && !shoal_is_folder(folders[i]))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s: %s is not a folder", i ? "masks" : "images",
                              folders[i]);
    const bool is_photograph = shoal_is_image_name(path) && shoal_is_file(path);
    for (size_t i = 0; !is_photograph && i < SHOAL_LEN(formats) && !listing->dataset->format; i++) {
        const shoal_status status = formats[i](path, listing, err);
        if (status) return status;
    }
    if (!listing->dataset->format)
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "%s holds no cameras: no COLMAP model (in it, sparse or sparse/0), transforms.json, "
            "*_par.txt or VXL camera files; photographs alone need COLMAP first",
            path);
    if (listing->points.out_of_memory) return SHOAL_NO_MEMORY(err, "the sparse points");
    return listing->entries.count > 0 ? SHOAL_OK : SHOAL_FAIL(err, SHOAL_EINPUT, "%s lists no views", path);
}

/* The name without the parts that could lead out of a folder. */
static shoal_path confine(const char *name)
{
    shoal_path parts = shoal_path_format("%s", name), kept = {""};
    char *rest;
    for (const char *part = strtok_r(parts.text, "/", &rest); part; part = strtok_r(NULL, "/", &rest))
        if (strcmp(part, ".") != 0 && strcmp(part, "..") != 0) kept = shoal_path_join(kept.text, part);
    return *kept.text ? kept : (shoal_path){"unnamed"};
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const shoal_entry *)a)->view.name, ((const shoal_entry *)b)->view.name);
}

static int compare_stems(const void *a, const void *b)
{
    return strcmp(((const shoal_entry *)a)->view.stem, ((const shoal_entry *)b)->view.stem);
}

static shoal_status set_stem(shoal_view *view, bool keeps_extension, shoal_error *err)
{
    shoal_path name = confine(view->name);
    if (!keeps_extension) name.text[shoal_path_extension(name.text) - name.text] = '\0';
    return shoal_view_set_stem(view, name.text, err);
}

/* Names that differ only in their extensions keep them. Leaves the entries sorted by name. */
static shoal_status give_stems(const char *path, shoal_entry *entries, size_t count, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < count; i++) status = set_stem(&entries[i].view, false, err);
    if (status) return status;
    qsort(entries, count, sizeof *entries, compare_stems);
    for (size_t first = 0, end = 0; !status && first < count; first = end) {
        while (end < count && compare_stems(&entries[first], &entries[end]) == 0) end++;
        for (size_t i = first; !status && end - first > 1 && i < end; i++)
            status = set_stem(&entries[i].view, true, err);
    }
    if (status) return status;
    qsort(entries, count, sizeof *entries, compare_stems);
    for (size_t i = 1; i < count; i++)
        if (compare_stems(&entries[i - 1], &entries[i]) == 0)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "%s lists the image %s twice; remove or rename one", path,
                              entries[i].view.name);
    qsort(entries, count, sizeof *entries, compare_names);
    return SHOAL_OK;
}

static shoal_status skip_absent_images(shoal_listing *listing, shoal_error *err)
{
    shoal_entry *entries = listing->entries.items;
    const size_t count = listing->entries.count;
    size_t kept = 0, masked = 0;
    shoal_path example = {""};
    for (size_t i = 0; i < count; i++) {
        if (entries[i].view.image) {
            masked += entries[i].view.mask != NULL;
            entries[kept++] = entries[i];
            continue;
        }
        if (!*example.text) example = shoal_path_format("%s", entries[i].view.name);
        free_view(&entries[i].view);
    }
    listing->entries.count = kept;
    if (kept == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "none of the %zu images of %s, such as %s, is in %s; give --images their folder",
                          count, listing->request->path, example.text, listing->image_folder.text);
    if (kept < count)
        shoal_listing_warn(listing, "skipped %zu of %zu views, whose images are absent, such as %s",
                           count - kept, count, example.text);
    if (listing->request->masks && masked == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--masks: %s has no mask for any view; that of %s would be %s.png",
                          listing->request->masks, entries[0].view.name, entries[0].view.stem);
    if (listing->request->masks && masked < kept)
        shoal_listing_warn(listing, "%zu of %zu views have no mask, and are used whole", kept - masked, kept);
    return SHOAL_OK;
}

/* Some formats leave the size to the image. Without one, it is another view's, or twice the principal point.
 */
static shoal_status assume_sizes(shoal_listing *listing, shoal_error *err)
{
    shoal_entry *entries = listing->entries.items;
    const shoal_lens *known = NULL, *last = NULL;
    size_t assumed = 0;
    for (size_t i = 0; i < listing->entries.count && !known; i++)
        if (entries[i].camera.lens.width > 0) known = &entries[i].camera.lens;
    for (size_t i = 0; i < listing->entries.count; i++) {
        shoal_lens *lens = &entries[i].camera.lens;
        if (lens->width > 0) continue;
        if (shoal_lens_set_size(lens, known ? (float)known->width : 2 * lens->cx,
                                known ? (float)known->height : 2 * lens->cy, err))
            return SHOAL_FAIL(
                err, SHOAL_EINPUT,
                "%s does not give the size of %s, and that image is absent; give --images its folder",
                listing->request->path, entries[i].view.name);
        shoal_entry_complete(&entries[i]);
        last = lens;
        assumed++;
    }
    if (last)
        shoal_listing_warn(listing,
                           "%zu views have neither a size nor an image, so one is assumed, such as %d by %d; "
                           "--images would settle it",
                           assumed, last->width, last->height);
    return SHOAL_OK;
}

static shoal_status hand_over(shoal_listing *listing, shoal_dataset *dataset, shoal_error *err)
{
    const shoal_entry *entries = listing->entries.items;
    const size_t count = listing->entries.count;
    const shoal_status status = shoal_dataset_make(count, dataset, err);
    if (status) return status;
    dataset->points = listing->points.items;
    dataset->point_count = listing->points.count;
    listing->points = (shoal_vector){0};
    listing->entries.count = 0;
    /* A sum, since COLMAP writes the points in no fixed order. */
    for (size_t i = 0; i < dataset->point_count; i++)
        dataset->fingerprint += XXH3_64bits(&dataset->points[i], sizeof *dataset->points);
    for (size_t i = 0; i < count; i++) {
        const shoal_view *view = &entries[i].view;
        dataset->views[i] = *view;
        dataset->cameras[i] = entries[i].camera;
        dataset->has_deep_images |= entries[i].is_deep;
        dataset->fingerprint =
            XXH3_64bits_withSeed(view->name, strlen(view->name), dataset->fingerprint ^ view->fingerprint);
    }
    return SHOAL_OK;
}

shoal_status shoal_dataset_read(const shoal_dataset_request *request, shoal_dataset *dataset,
                                shoal_error *err)
{
    *dataset = (shoal_dataset){0};
    shoal_listing listing = {request, dataset,
                             .image_folder = shoal_path_format("%s", request->images ? request->images : "")};
    shoal_status status = list_views(request, &listing, err);
    if (!status) status = give_stems(request->path, listing.entries.items, listing.entries.count, err);
    if (!status) status = shoal_listing_inspect(&listing, err);
    if (!status)
        status = request->needs_photographs ? skip_absent_images(&listing, err) : assume_sizes(&listing, err);
    if (!status) status = hand_over(&listing, dataset, err);
    for (size_t i = 0; i < listing.entries.count; i++)
        free_view(&((shoal_entry *)listing.entries.items)[i].view);
    shoal_vector_free(&listing.entries);
    shoal_vector_free(&listing.points);
    return status;
}

void shoal_dataset_free(shoal_dataset *dataset)
{
    for (size_t i = 0; i < dataset->count; i++) free_view(&dataset->views[i]);
    free(dataset->views);
    free(dataset->cameras);
    free(dataset->points);
    *dataset = (shoal_dataset){0};
}

shoal_status shoal_dataset_make(size_t count, shoal_dataset *dataset, shoal_error *err)
{
    dataset->views = calloc(count, sizeof *dataset->views);
    dataset->cameras = calloc(count, sizeof *dataset->cameras);
    if (!dataset->views || !dataset->cameras) return SHOAL_NO_MEMORY(err, "the views");
    dataset->count = count;
    return SHOAL_OK;
}

shoal_path shoal_numbered_stem(const char *prefix, uint64_t number, uint64_t count)
{
    return shoal_path_format("%s-%0*" PRIu64, prefix, count > 10000 ? 6 : 4, number);
}

shoal_status shoal_view_set_stem(shoal_view *view, const char *stem, shoal_error *err)
{
    free(view->stem);
    return (view->stem = strdup(stem)) ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the views");
}

shoal_status shoal_view_output(const shoal_view *view, const char *folder, const char *suffix,
                               shoal_path *path, shoal_error *err)
{
    *path = shoal_path_format("%s%s", shoal_path_join(folder, view->stem).text, suffix);
    if (strlen(path->text) <= strlen(suffix))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the path of the output for %s is too long", view->stem);
    return shoal_folder_make(shoal_path_parent(path->text).text, err);
}
