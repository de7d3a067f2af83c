#include "scene/view_list.h"

#include "io/picture.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 1 << 16 };

/* A view's numbers, as the file has them. */
typedef struct {
    double size[2], pinhole[5], distortion[11], fisheye, rotation[9], centre[3];
} view_row;

typedef struct {
    shoal_field field;
    size_t offset;
} column;

#define COLUMN(member, width, unit, description)                                                             \
    {                                                                                                        \
        {"views", #member, SHOAL_FLOAT64, unit, description, width}, offsetof(view_row, member)              \
    }

static const column columns[] = {
    COLUMN(size, 2, "pixel", "width and height"),
    COLUMN(pinhole, 5, "pixel", "fx, fy, cx, cy and skew; the first pixel's centre is (0.5, 0.5)"),
    COLUMN(distortion, 11, "1",
           "four radial terms, three of their divisor, two tangential and two of a thin prism"),
    COLUMN(fisheye, 1, "1", "1 if distortion acts on the angle from the axis, 0 if on its tangent"),
    COLUMN(rotation, 9, "1", "world to camera, by rows: right, down, forward"),
    COLUMN(centre, 3, "world", "where the camera stands"),
};
static const shoal_field name_field = {"views", "name", SHOAL_TEXT, "1", "of the image"};
static const shoal_field fingerprint_field = {"views", "fingerprint", SHOAL_INT64, "1",
                                              "of camera, image and mask"};

enum { LENS_TERMS = 16 };

static void list_terms(shoal_lens *lens, view_row *row, float *terms[LENS_TERMS], double *places[LENS_TERMS])
{
    float *const all[LENS_TERMS] = {&lens->fx,         &lens->fy,
                                    &lens->cx,         &lens->cy,
                                    &lens->skew,       lens->radial,
                                    lens->radial + 1,  lens->radial + 2,
                                    lens->radial + 3,  lens->divisor,
                                    lens->divisor + 1, lens->divisor + 2,
                                    lens->tangential,  lens->tangential + 1,
                                    lens->prism,       lens->prism + 1};
    for (size_t i = 0; i < LENS_TERMS; i++) {
        terms[i] = all[i];
        places[i] =
            i < SHOAL_LEN(row->pinhole) ? &row->pinhole[i] : &row->distortion[i - SHOAL_LEN(row->pinhole)];
    }
}

static view_row to_row(shoal_camera camera)
{
    view_row row = {.size = {camera.lens.width, camera.lens.height}, .fisheye = camera.lens.is_fisheye};
    float *terms[LENS_TERMS];
    double *places[LENS_TERMS];
    list_terms(&camera.lens, &row, terms, places);
    for (size_t i = 0; i < LENS_TERMS; i++) *places[i] = *terms[i];
    memcpy(row.rotation, camera.axes, sizeof row.rotation);
    memcpy(row.centre, &camera.centre, sizeof row.centre);
    return row;
}

static shoal_camera to_camera(view_row row)
{
    shoal_camera camera = {.lens = {(int)row.size[0], (int)row.size[1], .is_fisheye = row.fisheye != 0}};
    float *terms[LENS_TERMS];
    double *places[LENS_TERMS];
    list_terms(&camera.lens, &row, terms, places);
    for (size_t i = 0; i < LENS_TERMS; i++) *terms[i] = (float)*places[i];
    memcpy(camera.axes, row.rotation, sizeof row.rotation);
    memcpy(&camera.centre, row.centre, sizeof row.centre);
    shoal_lens_prepare(&camera.lens);
    return camera;
}

static bool grow(void *array, size_t count, size_t item_size)
{
    void *grown = reallocarray(*(void **)array, count, item_size);
    if (grown) *(void **)array = grown;
    return grown;
}

shoal_status shoal_view_list_add(shoal_view_list *views, const char *name, const shoal_camera *camera,
                                 uint64_t fingerprint, shoal_error *err)
{
    const size_t count = views->count, room = 2 * count + 1;
    const bool is_full = (count & (count + 1)) == 0; /* the room is always one less than a power of two */
    if (is_full && !(grow(&views->names, room, sizeof *views->names) &&
                     grow(&views->cameras, room, sizeof *views->cameras) &&
                     grow(&views->fingerprints, room, sizeof *views->fingerprints)))
        return SHOAL_NO_MEMORY(err, "the views");
    if (!(views->names[count] = strdup(name))) return SHOAL_NO_MEMORY(err, "the views");
    views->cameras[count] = *camera;
    views->fingerprints[count] = fingerprint;
    views->count++;
    return SHOAL_OK;
}

void shoal_view_list_free(shoal_view_list *views)
{
    for (size_t i = 0; i < views->count; i++) free(views->names[i]);
    free(views->names);
    free(views->cameras);
    free(views->fingerprints);
    *views = (shoal_view_list){0};
}

shoal_status shoal_view_list_write(const shoal_view_list *views, const shoal_team *team, shoal_store *store,
                                   shoal_error *err)
{
    const shoal_range rows = {0, team->rank == 0 ? views->count : 0};
    shoal_field names = name_field;
    names.width = 1;
    for (size_t i = 0; i < views->count; i++)
        names.width = shoal_max(names.width, strlen(views->names[i]) + 1);
    char *values = calloc(rows.count + 1, shoal_max(names.width, sizeof(view_row)));
    shoal_status status = shoal_team_agree(team, values ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the views"), err);
    for (size_t i = 0; !status && i < rows.count; i++)
        memcpy(values + i * names.width, views->names[i], strlen(views->names[i]));
    if (!status) status = shoal_store_write(store, &names, views->count, rows, values, err);
    if (!status)
        status = shoal_store_write(store, &fingerprint_field, views->count, rows, views->fingerprints, err);
    for (const column *next = columns; !status && next < columns + SHOAL_LEN(columns); next++) {
        const size_t size = shoal_field_row_bytes(&next->field);
        for (size_t i = 0; i < rows.count; i++) {
            const view_row row = to_row(views->cameras[i]);
            memcpy(values + i * size, (const char *)&row + next->offset, size);
        }
        status = shoal_store_write(store, &next->field, views->count, rows, values, err);
    }
    free(values);
    return status;
}

static shoal_status read_numbers(shoal_store *store, size_t count, view_row *rows, shoal_error *err)
{
    void *values = calloc(count + 1, sizeof *rows);
    shoal_status status = values ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the views");
    for (const column *next = columns; !status && next < columns + SHOAL_LEN(columns); next++) {
        const size_t size = shoal_field_row_bytes(&next->field);
        status = shoal_store_read(store, &next->field, (shoal_range){0, count}, values, err);
        for (size_t i = 0; i < count; i++)
            memcpy((char *)&rows[i] + next->offset, (char *)values + i * size, size);
    }
    for (size_t i = 0; !status && i < count; i++)
        status = shoal_picture_check_size(rows[i].size[0], rows[i].size[1], err);
    free(values);
    return status;
}

shoal_status shoal_view_list_read(shoal_store *store, shoal_view_list *views, shoal_error *err)
{
    shoal_field names = name_field;
    shoal_column stored;
    *views = (shoal_view_list){0};
    shoal_status status = shoal_store_find(store, &names, &stored, err);
    if (status) return status;
    if (stored.type != SHOAL_TEXT || stored.width > LONGEST_NAME || stored.rows > INT32_MAX)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "its column %s has the wrong shape", stored.path);
    names.width = stored.width;
    const shoal_range all = {0, stored.rows};
    char *text = calloc(all.count + 1, names.width);
    uint64_t *fingerprints = calloc(all.count + 1, sizeof *fingerprints);
    view_row *rows = calloc(all.count + 1, sizeof *rows);
    if (!text || !fingerprints || !rows) status = SHOAL_NO_MEMORY(err, "the views");
    if (!status) status = shoal_store_read(store, &names, all, text, err);
    if (!status) status = shoal_store_read(store, &fingerprint_field, all, fingerprints, err);
    if (!status) status = read_numbers(store, all.count, rows, err);
    for (size_t i = 0; !status && i < all.count; i++) {
        const shoal_camera camera = to_camera(rows[i]);
        text[(i + 1) * names.width - 1] = '\0';
        status = shoal_view_list_add(views, text + i * names.width, &camera, fingerprints[i], err);
    }
    free(text);
    free(fingerprints);
    free(rows);
    return status;
}
