#include "io/ros_map.h"

#include "core/quantity.h"
#include "io/folders.h"
#include "io/picture.h"
#include "io/robot_log.h"
#include "io/text_file.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { LARGEST_DESCRIPTION = 1 << 16 };

typedef struct {
    double occupied_above, free_below;
    bool is_negated, is_raw;
} legend;

static const char *text_of(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_t *find(yaml_document_t *document, const char *key)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    yaml_node_t *found = NULL;
    if (!root || root->type != YAML_MAPPING_NODE) return NULL;
    for (yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair < root->data.mapping.pairs.top; pair++)
        if (strcasecmp(text_of(yaml_document_get_node(document, pair->key)), key) == 0)
            found = yaml_document_get_node(document, pair->value);
    return found;
}

static shoal_status refuse(const yaml_node_t *node, const char *key, const char *wanted, shoal_error *err)
{
    if (!node) return SHOAL_FAIL(err, SHOAL_EINPUT, "it has no '%s:', which must be %s", key, wanted);
    return SHOAL_FAIL(err, SHOAL_EINPUT, "line %zu: %s must be %s", node->start_mark.line + 1, key, wanted);
}

static shoal_status read_number(yaml_document_t *document, const char *key, double least, double most,
                                double *value, shoal_error *err)
{
    const yaml_node_t *node = find(document, key);
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a number from %g to %g", least, most);
    const bool is_good = shoal_parse_real(text_of(node), value) && *value >= least && *value <= most;
    return is_good ? SHOAL_OK : refuse(node, key, wanted, err);
}

static shoal_status read_origin(yaml_document_t *document, shoal_pose *origin, shoal_error *err)
{
    const yaml_node_t *node = find(document, "origin");
    double *parts[] = {&origin->x, &origin->y, &origin->theta};
    bool is_good = node && node->type == YAML_SEQUENCE_NODE &&
                   node->data.sequence.items.top - node->data.sequence.items.start == 3;
    for (size_t i = 0; is_good && i < 3; i++)
        is_good =
            shoal_parse_real(text_of(yaml_document_get_node(document, node->data.sequence.items.start[i])),
                             parts[i]) &&
            fabs(*parts[i]) <= SHOAL_FARTHEST_PLACE;
    return is_good ? SHOAL_OK : refuse(node, "origin", "[x, y, yaw]", err);
}

static shoal_status read_legend(yaml_document_t *document, legend *l, shoal_error *err)
{
    const yaml_node_t *negate = find(document, "negate"), *mode = find(document, "mode");
    l->is_negated = strcmp(text_of(negate), "1") == 0 || strcasecmp(text_of(negate), "true") == 0;
    if (negate && !l->is_negated && strcmp(text_of(negate), "0") != 0 &&
        strcasecmp(text_of(negate), "false") != 0)
        return refuse(negate, "negate", "0 or 1", err);
    l->is_raw = strcasecmp(text_of(mode), "raw") == 0;
    if (mode && !l->is_raw && strcasecmp(text_of(mode), "trinary") != 0 &&
        strcasecmp(text_of(mode), "scale") != 0)
        return refuse(mode, "mode", "trinary, scale or raw", err);
    const shoal_status status = read_number(document, "occupied_thresh", 0, 1, &l->occupied_above, err);
    return status ? status : read_number(document, "free_thresh", 0, l->occupied_above, &l->free_below, err);
}

static shoal_status read_description(const char *path, shoal_map *map, legend *l, shoal_error *err)
{
    shoal_vector text = {0};
    yaml_parser_t parser = {0};
    yaml_document_t document = {0};
    shoal_status status = shoal_text_read_all(path, LARGEST_DESCRIPTION, &text, err);
    if (!status && !yaml_parser_initialize(&parser)) status = SHOAL_NO_MEMORY(err, "a map");
    if (status) goto done;
    yaml_parser_set_input_string(&parser, text.items, text.count - 1);
    if (!yaml_parser_load(&parser, &document)) {
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "line %zu: it is not YAML in UTF-8 (%s)",
                            parser.problem_mark.line + 1, parser.problem ? parser.problem : "no memory");
        goto done;
    }
    const yaml_node_t *image = find(&document, "image");
    map->picture = shoal_path_join(shoal_path_parent(path).text, text_of(image));
    if (!*text_of(image)) status = refuse(image, "image", "the name of the map's picture", err);
    if (!status) status = read_number(&document, "resolution", 1e-4, 1e3, &map->resolution, err);
    if (!status) status = read_origin(&document, &map->origin, err);
    if (!status) status = read_legend(&document, l, err);
done:
    yaml_document_delete(&document);
    yaml_parser_delete(&parser);
    shoal_vector_free(&text);
    if (status) shoal_error_prefix(err, "%s", path);
    return status;
}

/* From 0 to 255. */
static double sample_at(const shoal_picture *picture, size_t index)
{
    if (picture->type == SHOAL_SAMPLE_FLOAT) return 255.0 * ((const float *)picture->samples)[index];
    if (picture->type == SHOAL_SAMPLE_UINT16) return ((const uint16_t *)picture->samples)[index] / 257.0;
    return ((const uint8_t *)picture->samples)[index];
}

static uint8_t classify(const shoal_picture *picture, size_t pixel, const legend *l)
{
    const size_t channels = (size_t)picture->channels, colours = channels < 3 ? 1 : 3;
    if (channels > colours && sample_at(picture, pixel * channels + colours) < 128) return SHOAL_UNKNOWN_CELL;
    double grey = 0;
    for (size_t i = 0; i < colours; i++) grey += sample_at(picture, pixel * channels + i);
    grey /= (double)colours;
    const double occupancy = l->is_raw ? grey / 100 : (l->is_negated ? grey : 255 - grey) / 255;
    if (occupancy > l->occupied_above && occupancy <= 1) return SHOAL_OCCUPIED_CELL;
    return occupancy < l->free_below ? SHOAL_FREE_CELL : SHOAL_UNKNOWN_CELL;
}

shoal_status shoal_map_read(const char *path, shoal_map *map, shoal_error *err)
{
    legend l;
    shoal_picture picture;
    shoal_status status = read_description(path, map, &l, err);
    if (status || (status = shoal_picture_read(map->picture.text, &picture, err))) return status;
    map->width = (size_t)picture.width;
    map->height = (size_t)picture.height;
    map->cells = malloc(map->width * map->height);
    for (size_t row = 0; map->cells && row < map->height; row++)
        for (size_t column = 0; column < map->width; column++)
            map->cells[row * map->width + column] =
                classify(&picture, (map->height - 1 - row) * map->width + column, &l);
    free(picture.samples);
    return map->cells ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a map");
}
