#include "io/x3d_scene.h"

#include <string.h>

static const char groups[] = " X3D Scene Group StaticGroup Transform Anchor Billboard Collision Switch LOD "
                             "CADAssembly CADLayer CADPart CADFace ";

static shoal_x3d_place enter_transform(const shoal_x3d_place *place, const shoal_x3d_node *node)
{
    static const char *const names[SHOAL_JOINT_FIELDS] = {"translation", "center", "scale", "rotation",
                                                          "scaleOrientation"};
    shoal_vector *joints = &place->builder->mesh->animation.joints;
    shoal_joint joint = {place->joint, {[SHOAL_JOINT_SCALE] = {1, 1, 1}}};
    shoal_x3d_place inner = *place;
    for (size_t field = 0; field < SHOAL_JOINT_FIELDS; field++) {
        const bool turns = field >= SHOAL_JOINT_ROTATION;
        shoal_x3d_entry(place->tree, node, names[field], turns ? 4 : 3, joint.fields[field]);
        joint.fields[field][3] *= place->tree->angle_unit;
        if (place->builder->request->wants_animation)
            joint.tracks[field] = shoal_x3d_find_track(
                place, node, names[field], turns ? " OrientationInterpolator " : " PositionInterpolator ");
        inner.moves |= joint.tracks[field] != 0;
    }
    SHOAL_VECTOR_PUSH(joints, &joint);
    inner.joint = joints->count;
    inner.map = shoal_affine_join(place->map, shoal_joint_map(&joint));
    return inner;
}

// NOLINTNEXTLINE(misc-no-recursion): the tree's height is limited
static void add_node(const shoal_x3d_place *place, const shoal_x3d_node *node)
{
    shoal_x3d_tree *tree = place->tree;
    if (shoal_x3d_is(node, " Shape ")) {
        shoal_x3d_add_shape(place, node);
    } else if (shoal_x3d_is(node, " Inline ")) {
        shoal_x3d_fail(
            tree, node->line,
            "an Inline names another file, which shoal never follows; put its content in this one");
    } else if (shoal_x3d_is(node, groups)) {
        const shoal_x3d_place inner =
            shoal_x3d_is(node, " Transform CADPart ") ? enter_transform(place, node) : *place;
        /* The first level of detail is the finest. */
        const bool chooses = shoal_x3d_is(node, " Switch LOD ");
        const double choice =
            shoal_x3d_is(node, " Switch ") ? shoal_x3d_number(tree, node, "whichChoice", -1) : 0;
        if (place->builder->request->wants_animation) shoal_x3d_find_track(place, node, "whichChoice", "");
        for (size_t i = 0, children = 0; i < node->fields.count && !tree->status; i++) {
            const shoal_x3d_field *field = (const shoal_x3d_field *)node->fields.items + i;
            if (!field->child || strcmp(field->name, "proxy") == 0 ||
                strncmp(field->child->type, "Metadata", strlen("Metadata")) == 0)
                continue;
            if (!chooses || (double)children++ == choice) add_node(&inner, field->child);
        }
    } else if (node->holds_shapes || shoal_x3d_is(node, " ProtoInstance ")) {
        shoal_x3d_fail(tree, node->line,
                       "%.80s is not supported; export the model with plain groups and transforms",
                       node->type);
    }
}

shoal_status shoal_x3d_read(shoal_mesh_builder *builder, shoal_error *err)
{
    shoal_animation *animation = &builder->mesh->animation;
    shoal_x3d_tree tree = {err};
    shoal_x3d_parse(builder->request->path, &tree);
    if (!tree.status && tree.root->weight > SHOAL_MOST_TRIANGLES)
        tree.status =
            SHOAL_FAIL(err, SHOAL_EINPUT,
                       "with every USE written out, it would be larger than the limit of %d triangles",
                       SHOAL_MOST_TRIANGLES);
    const shoal_joint to_metres = {
        0, {[SHOAL_JOINT_SCALE] = {tree.length_unit, tree.length_unit, tree.length_unit}}};
    SHOAL_VECTOR_PUSH(&animation->joints, &to_metres);
    if (!tree.status) add_node(&(shoal_x3d_place){builder, &tree, shoal_joint_map(&to_metres), 1}, tree.root);
    shoal_x3d_free(&tree);
    if (!tree.status && (animation->numbers.out_of_memory || animation->tracks.out_of_memory ||
                         animation->joints.out_of_memory || animation->parts.out_of_memory))
        return SHOAL_NO_MEMORY(err, "the animation");
    if (!builder->request->wants_animation) shoal_animation_free(animation);
    return tree.status;
}
