#include "io/dataset_formats.h"
#include "io/folders.h"
#include "io/picture.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static shoal_status check_lens(const shoal_entry *entry, shoal_error *err)
{
    const shoal_lens *lens = &entry->camera.lens;
    float sum = lens->fx + lens->fy + lens->skew + (isnan(lens->cx) ? 0 : lens->cx) +
                (isnan(lens->cy) ? 0 : lens->cy);
    for (int i = 0; i < 4; i++)
        sum += lens->radial[i] + lens->divisor[i % 3] + lens->tangential[i % 2] + lens->prism[i % 2];
    if (!isfinite(sum))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "a parameter of the camera is not a finite number");
    const bool has_focal_length =
        lens->fx > 0 || lens->fy > 0 || entry->fx_in_widths > 0 || entry->fy_in_heights > 0;
    if (has_focal_length && lens->fx >= 0 && lens->fy >= 0) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "the camera's focal length must be positive");
}

/* Data sets made on Windows have backslashes between folders. */
static char *copy_path(const char *path, shoal_vector *owner)
{
    char *copy = path ? strdup(path) : NULL;
    if (path && !copy) owner->out_of_memory = true;
    for (char *next = copy; next && (next = strchr(next, '\\'));) *next = '/';
    return copy;
}

shoal_status shoal_listing_add(shoal_listing *listing, const shoal_entry *entry, shoal_error *err)
{
    shoal_vector *entries = &listing->entries;
    const size_t count = entries->count;
    if (count == SHOAL_MOST_VIEWS)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "there are more views than the limit of %d", SHOAL_MOST_VIEWS);
    if (strlen(entry->view.name) > SHOAL_LONGEST_VIEW_NAME)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "an image's name is longer than the limit of %d bytes",
                          SHOAL_LONGEST_VIEW_NAME);
    const shoal_status status = check_lens(entry, err);
    if (status) return status;
    SHOAL_VECTOR_PUSH(entries, entry);
    if (entries->count > count)
        ((shoal_entry *)entries->items)[count].view =
            (shoal_view){.name = copy_path(entry->view.name, entries),
                         .image = copy_path(entry->view.image, entries),
                         .mask = copy_path(entry->view.mask, entries)};
    return entries->out_of_memory ? SHOAL_NO_MEMORY(err, "the views") : SHOAL_OK;
}

void shoal_listing_warn(shoal_listing *listing, const char *format, ...)
{
    char *warning = listing->dataset->warning;
    const size_t size = sizeof listing->dataset->warning;
    size_t length = strlen(warning);
    if (length > 0 && length < size - 1) warning[length++] = '\n';
    va_list args;
    va_start(args, format);
    vsnprintf(warning + length, size - length, format, args);
    va_end(args);
}

void shoal_listing_choose_images(shoal_listing *listing, const char *base, const char *const *folders,
                                 size_t count)
{
    if (listing->request->images) return;
    for (size_t i = 0; i < count; i++) {
        listing->image_folder = shoal_path_join(base, folders[i]);
        if (shoal_is_folder(listing->image_folder.text)) return;
    }
    listing->image_folder = shoal_path_format("%s", base);
}

shoal_status shoal_entry_set_pose(shoal_entry *entry, const double rotation[9], const double translation[3],
                                  shoal_error *err)
{
    const double tolerance = 0.01;
    shoal_vec3 rows[3], duals[3], centre = {0};
    memcpy(rows, rotation, sizeof rows);
    shoal_vec3_adjugate(rows, duals);
    for (int i = 0; i < 3; i++) {
        if (!(fabs(shoal_vec3_length(rows[i]) - 1) < tolerance &&
              fabs(shoal_vec3_dot(rows[i], rows[(i + 1) % 3])) < tolerance))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "the camera's orientation is not a rotation");
    }
    const double determinant = shoal_vec3_dot(rows[0], duals[0]);
    if (determinant < 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the camera's orientation is a mirror image, not a rotation");
    /* The true inverse: far from the origin, the transpose of a rounded R would misplace the centre. */
    for (int i = 0; i < 3; i++) centre = shoal_vec3_step(centre, -translation[i] / determinant, duals[i]);
    if (!isfinite(shoal_vec3_length(centre)))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the camera's position is not finite");
    entry->camera =
        shoal_camera_look_at(entry->camera.lens, (shoal_vec3){0}, rows[2], shoal_vec3_scale(-1, rows[1]));
    entry->camera.centre = centre;
    return SHOAL_OK;
}

shoal_status shoal_entry_set_krt(shoal_entry *entry, const double numbers[SHOAL_KRT_NUMBERS],
                                 shoal_error *err)
{
    const double *k = numbers, scale = 1 / k[8];
    if (!(k[0] * scale > 0 && k[4] * scale > 0 && (fabs(k[3]) + fabs(k[6]) + fabs(k[7])) < 1e-6 * fabs(k[8])))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "K, the first nine numbers, must be upper triangular with positive focal lengths");
    entry->camera.lens = (shoal_lens){.fx = (float)(k[0] * scale),
                                      .skew = (float)(k[1] * scale),
                                      .cx = (float)(k[2] * scale + 0.5),
                                      .fy = (float)(k[4] * scale),
                                      .cy = (float)(k[5] * scale + 0.5)};
    return shoal_entry_set_pose(entry, numbers + 9, numbers + 18, err);
}

shoal_status shoal_lens_set_size(shoal_lens *lens, double width, double height, shoal_error *err)
{
    const shoal_status status = shoal_picture_check_size(width, height, err);
    if (status) return status;
    lens->width = (int)lround(width);
    lens->height = (int)lround(height);
    return SHOAL_OK;
}
