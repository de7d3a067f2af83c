#include "mesh/painter.h"

#include "core/clock.h"
#include "kernel_sources.h"
#include "mpi/exchange.h"
#include "mpi/partition.h"

#include <stdlib.h>
#include <string.h>

enum {
    COLOUR = SHOAL_MAP_COLOUR,
    DEPTH = SHOAL_MAP_DEPTH,
    SPARE = SHOAL_MOST_EASELS,
    PIXEL = 4,
    EASEL_BUDGET = 1 << 28
};

static uint64_t count_lanes(const shoal_device *device)
{
    const uint64_t double_lanes = shoal_device_get_traits(device)->double_lanes;
    return double_lanes == 1 ? 1 : shoal_min(2 * double_lanes, 16);
}

shoal_status shoal_painter_compile(shoal_device *device, shoal_program **program, shoal_error *err)
{
    const shoal_path defines = shoal_path_format("-DLANES=%d", (int)count_lanes(device));
    return shoal_program_get(device, (shoal_recipe){&shoal_source_mesh_paint, defines.text}, program, err);
}

static shoal_shot make_shot(const shoal_painter *painter, const shoal_camera *camera, shoal_range rows)
{
    const shoal_lighting *lighting = &painter->lighting;
    const shoal_body_frame *frame = &painter->body->tree.frame;
    shoal_shot shot = {.inverse_focal = {1.0 / camera->lens.fx, 1.0 / camera->lens.fy},
                       .ground_offset = lighting->ground - shoal_vec3_dot(camera->centre, lighting->up),
                       .eye = shoal_body_eye(painter->body, camera),
                       .ambient = (float)lighting->ambient,
                       .background = lighting->background,
                       .first_row = (int)rows.first,
                       .rows = (int)rows.count,
                       .samples = lighting->samples,
                       .has_ground = lighting->has_ground,
                       .has_shadows = lighting->has_shadows};
    double ground = lighting->ground;
    memcpy(shot.centre, &camera->centre, sizeof shot.centre);
    memcpy(shot.rotation, camera->axes, sizeof shot.rotation);
    for (int i = 0; i < 3; i++) {
        shot.light[i] = (float)((lighting->light.at[i] - frame->origin[i]) / frame->unit);
        shot.up[i] = (float)lighting->up.at[i];
        ground -= frame->origin[i] * lighting->up.at[i];
    }
    shot.ground = (float)(ground / frame->unit);
    return shot;
}

/* Leaves some rows of a view at the start of the canvases' mirrors. */
static shoal_status paint(shoal_painter *painter, size_t view, shoal_range rows,
                          shoal_buffer *const canvases[2], shoal_error *err)
{
    const shoal_shots *shots = &painter->shots;
    shoal_body *body = painter->body;
    const uint64_t frame = shots->first_frame + view / shots->per_frame,
                   width = (uint64_t)shots->cameras[view].lens.width;
    const uint64_t patches = (uint64_t)SHOAL_TILE_WIDTH * SHOAL_TILE_HEIGHT / count_lanes(body->device);
    const uint64_t tiles =
        shoal_divide_up(width, SHOAL_TILE_WIDTH) * shoal_divide_up(rows.count, SHOAL_TILE_HEIGHT);
    const shoal_shot shot = make_shot(painter, &shots->cameras[view], rows);
    shoal_status status = SHOAL_OK;
    if (painter->film.frames > 1 && painter->frames_posed != frame + 1)
        status = shoal_body_pose(body, shoal_film_moment(&painter->film, frame), err);
    painter->frames_posed = frame + 1;
    painter->rays += width * rows.count * (uint64_t)(shots->wants_colour ? shot.samples * shot.samples : 1);
    if (!status)
        status = SHOAL_LAUNCH_GROUPS(painter->program, "paint", tiles * patches, patches, err,
                                     SHOAL_BODY(body), SHOAL_STRUCT(shot), SHOAL_BUFFER(body->finishes),
                                     SHOAL_BUFFER(body->textures), SHOAL_BUFFER(body->texels),
                                     SHOAL_BUFFER(canvases[COLOUR]), SHOAL_BUFFER(canvases[DEPTH]));
    for (int map = COLOUR; !status && map <= DEPTH; map++)
        if (canvases[map])
            status = shoal_buffer_read(canvases[map], 0, PIXEL * width * rows.count,
                                       shoal_buffer_mirror(canvases[map]), err);
    return status;
}

static shoal_range share_rows(const shoal_lens *lens, int rank, int ranks)
{
    const shoal_range bands =
        shoal_partition_share(shoal_divide_up((uint64_t)lens->height, SHOAL_TILE_HEIGHT), rank, ranks);
    return shoal_overlap((shoal_range){bands.first * SHOAL_TILE_HEIGHT, bands.count * SHOAL_TILE_HEIGHT},
                         (shoal_range){0, (uint64_t)lens->height});
}

static shoal_status paint_together(shoal_painter *painter, size_t view, int receiver, void *const *maps,
                                   shoal_error *err)
{
    const shoal_team *team = shoal_device_team(painter->body->device);
    const shoal_lens *lens = &painter->shots.cameras[view].lens;
    const shoal_range own = share_rows(lens, team->rank, team->size);
    uint64_t *sends = painter->counts, *receives = sends + team->size;
    const shoal_status status =
        shoal_team_agree(team, paint(painter, view, own, painter->canvases[SPARE], err), err);
    for (int rank = 0; rank < team->size; rank++) {
        sends[rank] = rank == receiver ? own.count : 0;
        receives[rank] = team->rank == receiver ? share_rows(lens, rank, team->size).count : 0;
    }
    for (int map = COLOUR; !status && map <= DEPTH; map++)
        if (maps[map])
            shoal_team_exchange(team, PIXEL * (size_t)lens->width,
                                shoal_buffer_mirror(painter->canvases[SPARE][map]), sends, maps[map],
                                receives);
    return status;
}

static shoal_status draw(void *self, shoal_range views, size_t easel, void *maps[SHOAL_MAPS],
                         shoal_error *err)
{
    shoal_painter *painter = self;
    const shoal_team *team = shoal_device_team(painter->body->device);
    shoal_buffer *const *canvases = painter->canvases[easel];
    const double start = shoal_clock_seconds();
    shoal_status status = SHOAL_OK;
    for (int map = COLOUR; map <= DEPTH; map++)
        maps[map] = canvases[map] ? shoal_buffer_mirror(canvases[map]) : NULL;
    if (views.count == (uint64_t)team->size) {
        const size_t view = views.first + (size_t)team->rank;
        status = shoal_team_agree(
            team, paint(painter, view, share_rows(&painter->shots.cameras[view].lens, 0, 1), canvases, err),
            err);
    } else {
        for (size_t i = 0; !status && i < views.count; i++)
            status = paint_together(painter, views.first + i, (int)i, maps, err);
    }
    painter->seconds += shoal_clock_seconds() - start;
    return status;
}

static shoal_status add_easel(shoal_painter *painter, size_t easel, uint64_t bytes, shoal_error *err)
{
    const bool wants[] = {painter->shots.wants_colour, painter->shots.wants_depth};
    shoal_status status = SHOAL_OK;
    for (int map = COLOUR; !status && map <= DEPTH; map++)
        if (wants[map])
            status = shoal_buffer_create_mirrored(painter->body->device, bytes,
                                                  &painter->canvases[easel][map], err);
    return status;
}

shoal_status shoal_painter_begin(shoal_painter *painter, shoal_shots shots, size_t most_easels,
                                 shoal_artist *artist, shoal_error *err)
{
    shoal_device *device = painter->body->device;
    const shoal_team *team = shoal_device_team(device);
    const uint64_t bytes = shoal_gallery_map_bytes(shots.cameras, shots.count), ranks = (uint64_t)team->size;
    shoal_painter_close(painter);
    painter->shots = shots;
    shoal_status status = shoal_painter_compile(device, &painter->program, err);
    if (status) return status;

    const uint64_t budget = shoal_min(EASEL_BUDGET, shoal_device_get_binding(device)->memory_budget / 16);
    double fewest = -(double)shoal_max(
        1, shoal_min(shoal_min(most_easels, budget / bytes), shoal_divide_up(shots.count, ranks)));
    shoal_team_max(team, &fewest, 1);
    *artist = (shoal_artist){device, (size_t)-fewest, painter, draw};
    for (size_t easel = 0; !status && easel < artist->easels; easel++)
        status = add_easel(painter, easel, bytes, err);
    if (!status && shots.count % ranks) status = add_easel(painter, SPARE, bytes, err);
    if (!status && !(painter->counts = calloc(2 * ranks, sizeof *painter->counts)))
        status = SHOAL_NO_MEMORY(err, "the ranks' rows");
    return shoal_team_agree(team, status, err);
}

void shoal_painter_close(shoal_painter *painter)
{
    for (size_t easel = 0; easel <= SPARE; easel++)
        SHOAL_BUFFERS_FREE(&painter->canvases[easel][COLOUR], &painter->canvases[easel][DEPTH]);
    free(painter->counts);
    painter->counts = NULL;
}
