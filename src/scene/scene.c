#include "scene/scene.h"

#include "core/numbers.h"
#include "scene/pack.h"
#include "scene/vertices.h"

#include <inttypes.h>
#include <stdlib.h>

/* Enough blocks to share among ranks, and few enough that an empty one costs nothing. */
enum { MOST_BLOCKS_ALONG_BOX = 20, MARGIN_BLOCKS = 16 };

shoal_frame shoal_frame_make(const shoal_box *box, uint64_t resolution)
{
    const shoal_vec3 sides = shoal_vec3_minus(box->high, box->low);
    shoal_frame frame = {.box = *box,
                         .cell_size = fmax(sides.at[0], fmax(sides.at[1], sides.at[2])) / (double)resolution};
    shoal_grid *grid = &frame.grid;
    while (resolution > (uint64_t)MOST_BLOCKS_ALONG_BOX << grid->depth) grid->depth++;
    const int side = 1 << grid->depth, margin = MARGIN_BLOCKS * side;
    for (int axis = 0; axis < 3; axis++) {
        const int cells = (int)fmax(1, ceil(sides.at[axis] / frame.cell_size - 1e-6));
        frame.origin.at[axis] = box->low.at[axis] - margin * frame.cell_size;
        grid->box_low[axis] = margin;
        grid->box_high[axis] = margin + cells;
        grid->blocks[axis] = (cells + side - 1) / side + 2 * MARGIN_BLOCKS;
    }
    return frame;
}

shoal_status shoal_scene_create(shoal_device *device, const shoal_frame *frame, shoal_scene *scene,
                                shoal_error *err)
{
    shoal_pack pack;
    *scene = (shoal_scene){device, shoal_device_team(device), *frame};
    shoal_status status = shoal_team_agree(scene->team, shoal_pack_of_roots(scene, &pack, err), err);
    if (!status) status = shoal_pack_settle(&pack, scene, err);
    shoal_pack_free(&pack);
    return status;
}

shoal_status shoal_scene_allocate_cells(shoal_scene *scene, uint64_t count, shoal_error *err)
{
    if (count > SHOAL_MOST_CELLS)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "rank %d would hold %" PRIu64 " cells, and %d is the most; use more ranks",
                          scene->team->rank, count, SHOAL_MOST_CELLS);
    scene->cell_count = count;
    return SHOAL_BUFFERS_CREATE(scene->device, err, {&scene->roots, 4 * (scene->block_count + 1)},
                                {&scene->clearances, scene->block_count}, {&scene->links, 4 * count},
                                {&scene->places, sizeof(shoal_place) * count}, {&scene->corners, 32 * count},
                                {&scene->densities, 4 * count},
                                {&scene->appearances, SHOAL_APPEARANCE_BYTES * count});
}

void shoal_scene_free_cells(shoal_scene *scene)
{
    SHOAL_BUFFERS_FREE(&scene->roots, &scene->clearances, &scene->links, &scene->places, &scene->corners,
                       &scene->densities, &scene->appearances, &scene->witnesses, &scene->messages,
                       &scene->values, &scene->sums, &scene->moments);
    shoal_border_free(&scene->border);
    scene->message_views = 0;
}

void shoal_scene_free(shoal_scene *scene)
{
    shoal_scene_free_cells(scene);
    shoal_buffer_free(&scene->sky);
    free(scene->regions);
    *scene = (shoal_scene){0};
}

uint64_t shoal_scene_least_budget(const shoal_scene *scene)
{
    double shortage = -(double)shoal_device_get_binding(scene->device)->memory_budget;
    shoal_team_max(scene->team, &shortage, 1);
    return (uint64_t)-shortage;
}

shoal_status shoal_scene_sum_words(const shoal_scene *scene, shoal_status status, shoal_buffer *words,
                                   uint64_t count, uint64_t *scratch, shoal_error *err)
{
    const shoal_team *team = scene->team;
    if (team->size == 1) return status;
    if (!status) status = shoal_buffer_read(words, 0, count * sizeof *scratch, scratch, err);
    if ((status = shoal_team_agree(team, status, err))) return status;
    shoal_team_sum_each(team, scratch, count);
    return shoal_team_agree(team, shoal_buffer_write(words, 0, count * sizeof *scratch, scratch, err), err);
}
