#include "mesh/cubes.h"

#include "io/array_file.h"
#include "io/folders.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FACES = 6 };

/* Along a row, from row to row, and forwards. They are left-handed, so each face is a camera's picture
 * mirrored. */
static const shoal_vec3 face_axes[FACES][3] = {
    {{{0, 0, -1}}, {{0, -1, 0}}, {{1, 0, 0}}}, {{{0, 0, 1}}, {{0, -1, 0}}, {{-1, 0, 0}}},
    {{{1, 0, 0}}, {{0, 0, 1}}, {{0, 1, 0}}},   {{{1, 0, 0}}, {{0, 0, -1}}, {{0, -1, 0}}},
    {{{1, 0, 0}}, {{0, -1, 0}}, {{0, 0, 1}}},  {{{-1, 0, 0}}, {{0, -1, 0}}, {{0, 0, -1}}},
};

shoal_path shoal_cubes_path(const char *folder, int file)
{
    return shoal_path_join(folder, file == SHOAL_MAP_COLOUR ? "cubes.colour.npy" : "cubes.depth.npy");
}

/* OpenGL's window depth, clamped, with the far plane's where nothing was hit. */
static void quantise(const shoal_cubes *cubes, char *map, size_t pixels)
{
    const double full = ldexp(1, cubes->depth_bits) - 1, scale = cubes->far / (cubes->far - cubes->near);
    for (size_t i = 0; i < pixels; i++) {
        float depth;
        memcpy(&depth, map + i * sizeof depth, sizeof depth);
        const uint32_t level = (uint32_t)lround(full * fmax(fmin(scale * (1 - cubes->near / depth), 1), 0));
        if (cubes->depth_bits == 16)
            memcpy(map + i * sizeof(uint16_t), &(uint16_t){(uint16_t)level}, sizeof(uint16_t));
        else
            memcpy(map + i * sizeof level, &level, sizeof level);
    }
}

static shoal_status write_layer(const shoal_cubes *cubes, shoal_array_file *const *drafts, uint64_t layer,
                                void *const *maps, shoal_error *err)
{
    const uint64_t size = (uint64_t)cubes->size;
    const shoal_slab slab = {{{layer, 1}, {0, size}, {0, size}, {0, 3}}};
    shoal_status status = SHOAL_OK;
    shoal_gallery_pack_colour(maps[SHOAL_MAP_COLOUR], size * size);
    if (cubes->depth_bits) quantise(cubes, maps[SHOAL_MAP_DEPTH], size * size);
    for (int file = 0; !status && file < SHOAL_CUBE_FILES; file++)
        status = shoal_array_file_write(drafts[file], slab, maps[file], err);
    return status;
}

static shoal_status draw_layers(const shoal_cubes *cubes, const shoal_artist *artist, const char *folder,
                                shoal_error *err)
{
    const shoal_team *team = shoal_device_team(artist->device);
    const uint64_t layers = FACES * cubes->count, size = (uint64_t)cubes->size, ranks = (uint64_t)team->size;
    const shoal_value_type depth_type = cubes->depth_bits == 16 ? SHOAL_UINT16
                                        : cubes->depth_bits     ? SHOAL_UINT32
                                                                : SHOAL_FLOAT32;
    const shoal_shape shapes[] = {{SHOAL_UINT8, 4, {layers, size, size, 3}},
                                  {depth_type, 3, {layers, size, size}}};
    shoal_array_file *drafts[SHOAL_CUBE_FILES] = {0};
    shoal_path names[SHOAL_CUBE_FILES];
    shoal_status status = SHOAL_OK;
    for (int file = 0; file < SHOAL_CUBE_FILES; file++) {
        names[file] = shoal_path_format("%s.%d.tmp", shoal_cubes_path(folder, file).text, (int)getpid());
        shoal_team_broadcast(team, &names[file], sizeof names[file]);
        if (!status)
            status = shoal_array_file_draft(team, names[file].text, &shapes[file], false, &drafts[file], err);
    }
    for (uint64_t first = 0; !status && first < layers; first += ranks) {
        const uint64_t own = first + (uint64_t)team->rank;
        void *maps[SHOAL_MAPS];
        status =
            artist->draw(artist->self, (shoal_range){first, shoal_min(ranks, layers - first)}, 0, maps, err);
        if (!status)
            status = shoal_team_agree(
                team, own < layers ? write_layer(cubes, drafts, own, maps, err) : SHOAL_OK, err);
    }
    for (int file = 0; file < SHOAL_CUBE_FILES; file++) {
        if (!status)
            status =
                shoal_array_file_publish(team, drafts[file], shoal_cubes_path(folder, file).text, NULL, err);
        shoal_array_file_close(&drafts[file]);
        if (status && team->rank == 0) unlink(names[file].text);
    }
    return status;
}

shoal_status shoal_cubes_draw(const shoal_cubes *cubes, shoal_painter *painter, uint64_t frame,
                              const char *folder, shoal_error *err)
{
    const size_t layers = FACES * cubes->count;
    const float half = (float)cubes->size / 2;
    shoal_camera *cameras = calloc(layers, sizeof *cameras);
    shoal_artist artist;
    shoal_status status = shoal_team_agree(shoal_device_team(painter->body->device),
                                           cameras ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the cubes"), err);
    for (size_t i = 0; !status && i < layers; i++) {
        cameras[i] = (shoal_camera){{cubes->size, cubes->size, half, half, half, half},
                                    .centre = cubes->centres[i / FACES]};
        memcpy(cameras[i].axes, face_axes[i % FACES], sizeof cameras[i].axes);
    }
    if (!status)
        status = shoal_painter_begin(painter, (shoal_shots){cameras, layers, layers, frame, true, true}, 1,
                                     &artist, err);
    if (!status) status = draw_layers(cubes, &artist, folder, err);
    free(cameras);
    return status;
}
