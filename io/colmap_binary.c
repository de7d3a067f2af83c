#include "io/colmap.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static_assert(BYTE_ORDER == LITTLE_ENDIAN, "records are read as they lie");

/* Once it has run short, it reads zeros. */
typedef struct {
    FILE *stream;
    uint64_t left;
    bool ran_short;
} reader;

static void take(reader *from, void *bytes, size_t size)
{
    from->ran_short = from->ran_short || size > from->left || fread(bytes, 1, size, from->stream) != size;
    if (from->ran_short)
        memset(bytes, 0, size);
    else
        from->left -= size;
}

static uint64_t take_unsigned(reader *from, size_t size)
{
    uint64_t value = 0;
    take(from, &value, size);
    return value;
}

static void skip_list(reader *from, size_t item_size)
{
    char unused[1024];
    const uint64_t count = take_unsigned(from, 8), size = count * item_size;
    if (count > from->left / item_size) {
        from->ran_short = true;
    } else if (size <= sizeof unused) {
        take(from, unused, size); /* a seek would cost a system call */
    } else {
        from->ran_short = fseeko(from->stream, (off_t)size, SEEK_CUR) != 0;
        from->left -= size;
    }
}

static shoal_status read_camera(shoal_colmap *colmap, reader *from, shoal_error *err)
{
    const shoal_colmap_model *model;
    double size[2], parameters[SHOAL_COLMAP_MOST_PARAMETERS];
    const double id = (double)take_unsigned(from, 4);
    const shoal_status status = shoal_colmap_model_by_id((int32_t)take_unsigned(from, 4), &model, err);
    if (status) return status;
    for (int i = 0; i < 2; i++) size[i] = (double)take_unsigned(from, 8);
    take(from, parameters, strlen(model->layout) * sizeof *parameters);
    return shoal_colmap_add_camera(colmap, id, model, size, parameters, err);
}

static shoal_status read_image(shoal_colmap *colmap, reader *from, shoal_error *err)
{
    double pose[7];
    char name[SHOAL_LONGEST_VIEW_NAME + 2] = "";
    take_unsigned(from, 4);
    take(from, pose, sizeof pose);
    const double camera_id = (double)take_unsigned(from, 4);
    for (size_t i = 0; i < sizeof name - 1 && (i == 0 || name[i - 1]); i++) take(from, &name[i], 1);
    const shoal_status status = shoal_colmap_add_image(colmap, pose, camera_id, name, err);
    if (!status) skip_list(from, 24);
    return status;
}

static shoal_status read_point(shoal_colmap *colmap, reader *from, shoal_error *err)
{
    (void)err;
    shoal_vec3 point;
    char colour_and_error[11];
    take_unsigned(from, 8);
    take(from, &point, sizeof point);
    take(from, colour_and_error, sizeof colour_and_error);
    skip_list(from, 8);
    shoal_colmap_add_point(colmap, point);
    return SHOAL_OK;
}

static shoal_status read_records(shoal_colmap *colmap, shoal_colmap_part part, reader *from, shoal_error *err)
{
    static shoal_status (*const readers[])(shoal_colmap *, reader *,
                                           shoal_error *) = {read_camera, read_image, read_point};
    /* Tools that write poses alone leave the points' file empty. */
    const uint64_t count = from->left ? take_unsigned(from, 8) : 0;
    shoal_status status = SHOAL_OK;
    for (uint64_t i = 0; i < count && !status && !from->ran_short; i++)
        if ((status = readers[part](colmap, from, err))) shoal_error_prefix(err, "record %" PRIu64, i + 1);
    if (from->ran_short || (!status && from->left > 0))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "it is %s than its count of records says, so it is %s; copy or export it again",
                          from->ran_short ? "shorter" : "longer", from->ran_short ? "truncated" : "damaged");
    return status;
}

shoal_status shoal_colmap_read_binary(shoal_colmap *colmap, shoal_colmap_part part, const char *path,
                                      shoal_error *err)
{
    struct stat file;
    FILE *stream = fopen(path, "rbe");
    const shoal_status status =
        stream && fstat(fileno(stream), &file) == 0
            ? read_records(colmap, part, &(reader){stream, (uint64_t)file.st_size}, err)
            : SHOAL_FAIL(err, SHOAL_EINPUT, "cannot open it: %s", strerror(errno));
    if (stream) fclose(stream);
    if (status) shoal_error_prefix(err, "%s", path);
    return status;
}
