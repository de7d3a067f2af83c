#include "io/folders.h"
#include "io/x3d_scene.h"

#include <stdlib.h>
#include <string.h>

static uint32_t add_pixels(const shoal_x3d_place *place, const shoal_x3d_node *node, unsigned clamps)
{
    const shoal_x3d_list image = shoal_x3d_numbers(place->tree, node, "image", 1);
    if (image.count < 4) return 0;
    const size_t count = image.count - 3;
    if (!(image.at[0] >= 1 && image.at[1] >= 1 && floor(image.at[0]) * floor(image.at[1]) == (double)count &&
          image.at[2] >= 1 && image.at[2] <= 4)) {
        shoal_x3d_fail(
            place->tree, image.line,
            "an image is its width, height and 1 to 4 components, and then a number for each pixel");
        return 0;
    }
    const shoal_texture texture = {0, (unsigned)image.at[0], (unsigned)image.at[1], clamps, image.at[2] < 3};
    const int components = (int)image.at[2];
    uint32_t *texels = calloc(count, sizeof *texels), number = 0;
    for (size_t i = 0; texels && i < count; i++) {
        const uint32_t pixel = (uint32_t)(int64_t)fmod(image.at[3 + i], 0x1p32) >> (components % 2 ? 0 : 8);
        texels[(texture.height - 1 - i / texture.width) * texture.width + i % texture.width] =
            components < 3 ? (pixel & 255) * 0x010101
                           : (pixel >> 16 & 255) | (pixel & 0xFF00) | (pixel & 255) << 16;
    }
    if (texels) number = shoal_mesh_add_texels(place->builder, texture, texels);
    place->builder->mesh->texels.out_of_memory |= !texels;
    free(texels);
    return number;
}

/* Takes the first of its addresses that names a file here. */
static uint32_t add_picture(const shoal_x3d_place *place, const shoal_x3d_node *node, unsigned clamps)
{
    const shoal_path folder = shoal_path_parent(place->builder->request->path);
    const char *text = shoal_x3d_text(node, "url");
    shoal_path chosen = shoal_path_format("%s", strchr(text, '"') ? "" : text);
    for (const char *end; (text = strchr(text, '"')) && (end = strchr(text + 1, '"')); text = end + 1) {
        const shoal_path name = shoal_path_format("%.*s", (int)(end - text - 1), text + 1);
        const bool is_here = *shoal_mesh_find_file(folder.text, name.text).text;
        if (is_here || !*chosen.text) chosen = name;
        if (is_here) break;
    }
    return *chosen.text ? shoal_mesh_add_texture(place->builder, folder.text, chosen.text, clamps) : 0;
}

static shoal_affine read_uv_map(shoal_x3d_tree *tree, const shoal_x3d_node *node)
{
    shoal_vec3 shift = {0}, centre = {0}, scale = {{1, 1, 1}};
    shoal_x3d_entry(tree, node, "translation", 2, shift.at);
    shoal_x3d_entry(tree, node, "center", 2, centre.at);
    shoal_x3d_entry(tree, node, "scale", 2, scale.at);
    const shoal_affine turn = shoal_affine_turn(
        (shoal_vec3){{0, 0, 1}}, tree->angle_unit * shoal_x3d_number(tree, node, "rotation", 0));
    return shoal_affine_join(shoal_affine_scale(scale, shoal_vec3_scale(-1, centre)),
                             shoal_affine_join(turn, shoal_affine_shift(shoal_vec3_step(shift, 1, centre))));
}

static uint32_t read_colour(shoal_x3d_tree *tree, const shoal_x3d_node *material, const char *field,
                            double otherwise)
{
    double colour[3] = {otherwise, otherwise, otherwise};
    shoal_x3d_entry(tree, material, field, 3, colour);
    return shoal_colour_pack(colour[0], colour[1], colour[2]);
}

uint32_t shoal_x3d_use_appearance(const shoal_x3d_place *place, const shoal_x3d_node *appearance,
                                  shoal_affine *uv_map)
{
    static const char pictures[] = " ImageTexture PixelTexture ";
    shoal_face *face = &place->builder->face;
    const shoal_x3d_node *material =
        shoal_x3d_child(appearance, " Material TwoSidedMaterial PhysicalMaterial UnlitMaterial ");
    const shoal_x3d_node *transform = shoal_x3d_child(appearance, " TextureTransform "),
                         *multiple = shoal_x3d_child(appearance, " MultiTexture ");
    shoal_x3d_node *texture = shoal_x3d_child(multiple ? multiple : appearance, pictures);
    if (!texture) texture = shoal_x3d_child(material, pictures);
    const shoal_x3d_node *instance = shoal_x3d_child(appearance, " ProtoInstance ");
    if (instance)
        shoal_x3d_fail(place->tree, instance->line,
                       "ProtoInstance is not supported; export the model with plain materials");
    const bool is_unlit = shoal_x3d_is(material, " UnlitMaterial "),
               is_physical = shoal_x3d_is(material, " PhysicalMaterial ");
    const unsigned clamps = (unsigned)!shoal_x3d_flag(texture, "repeatS", true) |
                            (unsigned)!shoal_x3d_flag(texture, "repeatT", true) << 1;
    if (texture && !texture->number)
        texture->number =
            (shoal_x3d_is(texture, " PixelTexture ") ? add_pixels : add_picture)(place, texture, clamps);
    face->texture = texture ? (uint32_t)texture->number : 0;
    face->has_uvs = true;
    face->tints_grey = material && !is_unlit;
    face->glow = read_colour(place->tree, material, "emissiveColor", is_unlit && !texture);
    *uv_map = read_uv_map(place->tree, transform);
    shoal_x3d_warn_if_driven(place, material);
    shoal_x3d_warn_if_driven(place, transform);
    return is_unlit ? 0
                    : read_colour(place->tree, material, is_physical ? "baseColor" : "diffuseColor",
                                  is_physical ? 1 : 0.8);
}
