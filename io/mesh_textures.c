#include "io/folders.h"
#include "io/mesh_formats.h"
#include "io/photos.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    uint64_t hash; /* of the folder, the name and the clamps */
    uint32_t number;
} known_texture;

static bool is_any_name(const char *name)
{
    return *name;
}

static shoal_path find_in_any_case(const char *path)
{
    shoal_path found = shoal_path_format("%s", shoal_is_file(path) ? path : "");
    shoal_names names =
        *found.text ? (shoal_names){0} : shoal_folder_list(shoal_path_parent(path).text, is_any_name);
    for (size_t i = 0; i < names.count && !*found.text; i++)
        if (strcasecmp(shoal_path_leaf(names.paths[i]), shoal_path_leaf(path)) == 0 &&
            shoal_is_file(names.paths[i]))
            found = shoal_path_format("%s", names.paths[i]);
    shoal_names_free(&names);
    return found;
}

shoal_path shoal_mesh_find_file(const char *folder, const char *name)
{
    shoal_path local = shoal_path_format("%s", name);
    if (strstr(name, "://")) return (shoal_path){""};
    for (char *next = local.text; (next = strchr(next, '\\'));) *next = '/';
    const shoal_path found = find_in_any_case(shoal_path_join(folder, local.text).text);
    /* Exporters write the folders of the machine that they ran on. */
    return *found.text ? found : find_in_any_case(shoal_path_join(folder, shoal_path_leaf(local.text)).text);
}

uint32_t shoal_mesh_add_texels(shoal_mesh_builder *builder, shoal_texture texture, const uint32_t *texels)
{
    shoal_mesh *mesh = builder->mesh;
    const size_t count = (size_t)texture.width * texture.height;
    if (!builder->request->wants_looks) return 0;
    mesh->texels.out_of_memory |= mesh->texels.count + count > UINT32_MAX;
    texture.first_texel = (unsigned)mesh->texels.count;
    shoal_vector_append(&mesh->texels, texels, count, sizeof *texels);
    SHOAL_VECTOR_PUSH(&mesh->textures, &texture);
    return mesh->textures.out_of_memory ? 0 : (uint32_t)mesh->textures.count;
}

/* A texture is decoded as a photograph is, but is opaque. */
static shoal_status read_texture(shoal_mesh_builder *builder, shoal_path path, unsigned clamps,
                                 uint32_t *number, shoal_error *err)
{
    shoal_picture picture;
    shoal_status status = shoal_picture_inspect(path.text, &picture, err);
    if (status) return status;
    const shoal_texture texture = {0, (unsigned)picture.width, (unsigned)picture.height, clamps,
                                   picture.channels < 3};
    picture = (shoal_picture){picture.width, picture.height, 4, SHOAL_SAMPLE_UINT8};
    const shoal_dataset alone = {.count = 1,
                                 .views = &(shoal_view){.name = path.text, .image = path.text},
                                 .cameras = &(shoal_camera){{picture.width, picture.height}}};
    if (!(status = shoal_picture_allocate(&picture, err)))
        status = shoal_photos_read(
            &alone, &(shoal_photo){0, 1, picture.type, picture.samples, .ignores_alpha = true}, 1, err);
    if (!status) *number = shoal_mesh_add_texels(builder, texture, picture.samples);
    free(picture.samples);
    SHOAL_VECTOR_PUSH(&builder->mesh->pictures, &(char *){strdup(path.text)});
    return status;
}

uint32_t shoal_mesh_add_texture(shoal_mesh_builder *builder, const char *folder, const char *name,
                                unsigned clamps)
{
    if (!builder->request->wants_looks || builder->forced_texture) return 0;
    const shoal_path whole = shoal_path_join(folder, name);
    known_texture texture = {XXH3_64bits_withSeed(whole.text, strlen(whole.text), clamps)};
    const known_texture *known = builder->known_textures.items;
    for (size_t i = 0; i < builder->known_textures.count; i++)
        if (known[i].hash == texture.hash) return known[i].number;
    const shoal_path path = shoal_mesh_find_file(folder, name);
    shoal_error cause;
    shoal_error_set(&cause, strstr(name, "://") ? "%s is a URL, which shoal never follows" : "%s is missing",
                    name);
    if ((!*path.text || read_texture(builder, path, clamps, &texture.number, &cause)) &&
        !builder->unread_textures++)
        builder->first_unread = cause;
    SHOAL_VECTOR_PUSH(&builder->known_textures, &texture);
    return texture.number;
}

shoal_status shoal_mesh_begin_textures(shoal_mesh_builder *builder, shoal_error *err)
{
    const char *path = builder->request->texture;
    return path ? read_texture(builder, shoal_path_format("%s", path), 0, &builder->forced_texture, err)
                : SHOAL_OK;
}

void shoal_mesh_end_textures(shoal_mesh_builder *builder)
{
    const char *path = builder->request->path;
    shoal_error *warning = &builder->mesh->warning;
    if (builder->unread_textures)
        shoal_error_append(warning, "%s: plain colours stand in for %zu of its textures: %s%s\n", path,
                           builder->unread_textures, builder->unread_textures > 1 ? "for one, " : "",
                           builder->first_unread.message);
    if (builder->forced_texture && !builder->uses_forced_texture)
        shoal_error_append(warning, "%s has no texture coordinates, so --texture does nothing\n", path);
    shoal_vector_free(&builder->known_textures);
}
