#include "scene/vertices.h"

#include "kernel_sources.h"
#include "primitives/scan.h"

enum { MOST_CLEARANCE = 7 }; /* odd, so that the rounds which find the rest end in the scene's own buffer */

static shoal_status number_vertices(shoal_scene *scene, shoal_program *program, shoal_error *err)
{
    const uint64_t count = scene->cell_count;
    shoal_buffer *owned = NULL, *starts = NULL;
    shoal_status status =
        SHOAL_BUFFERS_CREATE(scene->device, err, {&owned, count}, {&starts, shoal_scan_bytes(count)});
    if (!status)
        status = SHOAL_LAUNCH(program, "claim_corners", count, err, SHOAL_FOREST(scene), SHOAL_UINT(count),
                              SHOAL_BUFFER(scene->places), SHOAL_BUFFER(scene->corners), SHOAL_BUFFER(owned),
                              SHOAL_BUFFER(starts));
    if ((status = shoal_team_agree(scene->team, status, err))) goto done;
    if ((status = shoal_scan_exclusive(scene->device, starts, count, &scene->vertex_count, err))) goto done;
    status =
        SHOAL_LAUNCH(program, "number_corners", 8 * count, err, SHOAL_UINT(count), SHOAL_BUFFER(scene->links),
                     SHOAL_BUFFER(owned), SHOAL_BUFFER(starts), SHOAL_BUFFER(scene->corners));
    status = shoal_team_agree(scene->team, status, err);
done:
    SHOAL_BUFFERS_FREE(&owned, &starts);
    return status;
}

static shoal_status find_clearances(shoal_scene *scene, shoal_program *program, shoal_error *err)
{
    const uint64_t blocks = scene->block_count,
                   eight_clearances = UINT64_C(0x0101010101010101) * MOST_CLEARANCE;
    shoal_buffer *turns[2] = {scene->clearances};
    shoal_status status = shoal_buffer_create(scene->device, blocks, NULL, &turns[1], err);
    if (!status) status = shoal_buffer_fill(turns[0], 0, (blocks + 7) / 8 * 8, eight_clearances, err);
    if (!status)
        status =
            SHOAL_LAUNCH(program, "occupy_blocks", scene->cell_count, err, SHOAL_STRUCT(scene->frame.grid),
                         SHOAL_UINT(scene->cell_count), SHOAL_BUFFER(scene->links),
                         SHOAL_BUFFER(scene->places), SHOAL_BUFFER(turns[0]));
    for (int distance = 1; !status && distance < MOST_CLEARANCE; distance++)
        status = SHOAL_LAUNCH(program, "widen_clearances", blocks, err, SHOAL_STRUCT(scene->frame.grid),
                              SHOAL_UINT(blocks), SHOAL_VALUE(int, distance),
                              SHOAL_BUFFER(turns[1 - distance % 2]), SHOAL_BUFFER(turns[distance % 2]));
    shoal_buffer_free(&turns[1]);
    return status;
}

static shoal_status find_border(shoal_scene *scene, shoal_program *program, shoal_error *err)
{
    shoal_buffer *keys;
    shoal_status status = shoal_buffer_create(scene->device, 8 * scene->vertex_count, NULL, &keys, err);
    if (!status)
        status =
            SHOAL_LAUNCH(program, "key_border", 8 * scene->cell_count, err, SHOAL_STRUCT(scene->frame.grid),
                         SHOAL_BUFFER(scene->links), SHOAL_UINT(scene->cell_count),
                         SHOAL_BUFFER(scene->places), SHOAL_BUFFER(scene->corners), SHOAL_BUFFER(keys));
    if (!(status = shoal_team_agree(scene->team, status, err))) status = shoal_border_match(scene, keys, err);
    shoal_buffer_free(&keys);
    return status;
}

shoal_status shoal_vertices_build(shoal_scene *scene, shoal_error *err)
{
    const shoal_team *team = scene->team;
    shoal_program *program;
    shoal_status status =
        shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_vertices}, &program, err);
    if (!status) status = number_vertices(scene, program, err);
    if (!status && team->size > 1) status = find_border(scene, program, err);
    if (status) return status;

    double largest = (double)scene->cell_count;
    shoal_team_max(team, &largest, 1);
    scene->largest_share = (uint64_t)largest;
    scene->all_cells = shoal_team_sum(team, scene->cell_count);
    scene->all_vertices = shoal_team_sum(team, scene->vertex_count);
    const uint64_t bytes = SHOAL_VERTEX_BYTES * scene->vertex_count;
    status = SHOAL_BUFFERS_CREATE(scene->device, err, {&scene->values, bytes}, {&scene->sums, bytes});
    return shoal_team_agree(team, status ? status : find_clearances(scene, program, err), err);
}
