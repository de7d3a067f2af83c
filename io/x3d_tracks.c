#include "io/x3d_scene.h"

#include <string.h>

enum { LONGEST_CHAIN = 16 };

static size_t add_track(shoal_animation *animation, shoal_keyframes track, const double *keys,
                        const double *values)
{
    track.first_key = animation->numbers.count;
    track.first_value = track.first_key + track.key_count;
    shoal_vector_append(&animation->numbers, keys, track.key_count, sizeof *keys);
    shoal_vector_append(&animation->numbers, values, track.key_count * track.width, sizeof *values);
    if (!animation->numbers.out_of_memory) SHOAL_VECTOR_PUSH(&animation->tracks, &track);
    return animation->numbers.out_of_memory || animation->tracks.out_of_memory ? 0 : animation->tracks.count;
}

size_t shoal_x3d_add_still_track(const shoal_x3d_place *place, const double *values, size_t width)
{
    return add_track(&place->builder->mesh->animation, (shoal_keyframes){1, width}, &(double){0}, values);
}

/* An interpolator without keys sends nothing, and so has no track. */
// NOLINTNEXTLINE(misc-no-recursion): the chain is limited
static size_t read_track(const shoal_x3d_place *place, shoal_x3d_node *node, int chain)
{
    if (node->number) return node->number;
    shoal_x3d_tree *tree = place->tree;
    shoal_animation *animation = &place->builder->mesh->animation;
    const bool turns = shoal_x3d_is(node, " OrientationInterpolator "),
               is_single = !shoal_x3d_is(node, " CoordinateInterpolator ");
    const size_t width = turns ? 4 : shoal_x3d_is(node, " ScalarInterpolator ") ? 1 : 3;
    const shoal_x3d_list keys = shoal_x3d_numbers(tree, node, "key", 1),
                         values = shoal_x3d_numbers(tree, node, "keyValue", width);
    if (keys.count + values.count == 0) return 0;
    if (keys.count == 0 || values.count == 0 ||
        (is_single ? values.count != keys.count : values.count % keys.count != 0))
        shoal_x3d_fail(tree, node->line, "%s %.80s has %zu keys and %zu values, but each key takes %s",
                       node->type, node->name, keys.count, values.count,
                       is_single ? "one" : "the same number");
    for (size_t i = 1; i < keys.count; i++)
        if (keys.at[i] < keys.at[i - 1])
            shoal_x3d_fail(tree, keys.line, "the keys of %.80s decrease: key %zu is %g, after %g", node->name,
                           i, keys.at[i], keys.at[i - 1]);
    if (chain == LONGEST_CHAIN)
        shoal_x3d_fail(tree, node->line, "the ROUTEs to %.80s run in a circle, or through over %d nodes",
                       node->name, LONGEST_CHAIN);
    if (tree->status || keys.count == 0) return 0;

    shoal_x3d_node *driver = shoal_x3d_source(node, "fraction");
    shoal_keyframes track = {keys.count, values.count / keys.count * width};
    if (shoal_x3d_is(driver, " ScalarInterpolator "))
        track.driver = read_track(place, driver, chain + 1);
    else if (driver && place->builder->request->wants_animation)
        shoal_error_append(
            &place->builder->mesh->warning,
            "%s: %.80s is given the fraction itself, since shoal does not run the %.80s that drives it\n",
            place->builder->request->path, node->name, driver->type);
    node->number = add_track(animation, track, keys.at, values.at);
    for (size_t key = 0; turns && node->number && key < keys.count; key++)
        ((double *)animation->numbers.items)[animation->numbers.count - 1 - 4 * key] *= tree->angle_unit;
    return node->number;
}

size_t shoal_x3d_find_track(const shoal_x3d_place *place, const shoal_x3d_node *node, const char *field,
                            const char *types)
{
    shoal_x3d_node *source = shoal_x3d_source(node, field);
    if (shoal_x3d_is(source, types)) return read_track(place, source, 0);
    if (source && place->builder->request->wants_animation)
        shoal_x3d_fail(place->tree, source->line, "a ROUTE from %.80s to the %s of %s is not supported",
                       source->type, field, node->type);
    return 0;
}

void shoal_x3d_warn_if_driven(const shoal_x3d_place *place, const shoal_x3d_node *node)
{
    const shoal_mesh_builder *builder = place->builder;
    for (size_t i = 0; node && builder->request->wants_animation && i < node->fields.count; i++) {
        const char *field = ((const shoal_x3d_field *)node->fields.items)[i].name;
        if (shoal_x3d_source(node, field) && !strstr(builder->mesh->warning.message, "stays still"))
            shoal_error_append(
                &builder->mesh->warning,
                "%s: only points and transforms are animated, so the %.80s of %s stays still\n",
                builder->request->path, field, node->type);
    }
}
