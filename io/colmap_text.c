#include "io/colmap.h"
#include "io/words.h"

#include <string.h>

typedef struct {
    shoal_colmap *colmap;
    bool follows_pose;
} reading;

static shoal_status read_camera(void *context, char *line, shoal_error *err)
{
    const shoal_colmap_model *model;
    double id, size[2], parameters[SHOAL_COLMAP_MOST_PARAMETERS];
    shoal_status status = shoal_words_numbers(&line, &id, 1, err);
    if (!status) status = shoal_colmap_model_by_name(shoal_words_next(&line), &model, err);
    if (!status) status = shoal_words_numbers(&line, size, 2, err);
    if (!status) status = shoal_words_numbers(&line, parameters, strlen(model->layout), err);
    if (status) return status;
    if (*line && *line != '#')
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s has %zu parameters, but there are more", model->name,
                          strlen(model->layout));
    return shoal_colmap_add_camera(((reading *)context)->colmap, id, model, size, parameters, err);
}

/* An image's second line holds triples of numbers. It may be blank, and editors drop blank lines, so the
 * content tells which line this is: a pose has nine numbers and then a name. */
static bool holds_keypoints(char *line)
{
    enum { ENOUGH = 12 };
    double numbers[ENOUGH];
    const size_t count = shoal_words_leading_numbers(&line, numbers, ENOUGH);
    return count == ENOUGH || (count % 3 == 0 && !*line);
}

static shoal_status read_image(void *context, char *line, shoal_error *err)
{
    reading *state = context;
    double numbers[9];
    state->follows_pose = !(state->follows_pose && holds_keypoints(line));
    if (!state->follows_pose) return SHOAL_OK;
    const shoal_status status = shoal_words_numbers(&line, numbers, 9, err);
    if (status) return status;
    if (!*line) return SHOAL_FAIL(err, SHOAL_EINPUT, "the image's name is missing");
    return shoal_colmap_add_image(state->colmap, numbers + 1, numbers[8], line, err);
}

static shoal_status read_point(void *context, char *line, shoal_error *err)
{
    shoal_vec3 point;
    shoal_words_next(&line);
    const shoal_status status = shoal_words_numbers(&line, point.at, 3, err);
    if (!status) shoal_colmap_add_point(((reading *)context)->colmap, point);
    return status;
}

shoal_status shoal_colmap_read_text(shoal_colmap *colmap, shoal_colmap_part part, const char *path,
                                    shoal_error *err)
{
    static shoal_line_reader *const readers[] = {read_camera, read_image, read_point};
    return shoal_words_read(path, readers[part], &(reading){colmap}, err);
}
