/* Giving each rank the blocks of its region. */
#include "mpi/exchange.h"
#include "scene/pack.h"
#include "scene/regions.h"

#include <stdlib.h>
#include <string.h>

static uint64_t rows_of_block(const shoal_pack *pack, shoal_row_kind kind, uint64_t block)
{
    return kind == SHOAL_EACH_BLOCK ? 1 : ((const uint32_t *)pack->columns[kind].values)[block];
}

/* Puts the pack's blocks in an order. The blocks' own columns go last, since they say where the rest lie. */
static shoal_status reorder(shoal_pack *pack, const uint64_t *order, shoal_error *err)
{
    const uint64_t blocks = pack->rows[SHOAL_EACH_BLOCK];
    uint64_t *starts = calloc(blocks + 1, sizeof *starts);
    bool has_memory = starts;
    for (int i = SHOAL_PACK_COLUMNS - 1; has_memory && i >= 0; i--) {
        shoal_pack_column *column = &pack->columns[i];
        if (!column->is_present) continue;
        const size_t row_bytes = shoal_field_row_bytes(&column->field);
        char *sorted = calloc(pack->rows[column->rows] + 1, row_bytes), *next = sorted;
        if (!(has_memory = sorted)) break;
        for (uint64_t block = 0; block < blocks; block++)
            starts[block + 1] = starts[block] + row_bytes * rows_of_block(pack, column->rows, block);
        for (const uint64_t *block = order; block < order + blocks; block++)
            next = mempcpy(next, (const char *)column->values + starts[*block],
                           starts[*block + 1] - starts[*block]);
        free(column->values);
        column->values = sorted;
    }
    free(starts);
    return has_memory ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a rank's blocks");
}

/* Sorts the blocks by region, and within each as its rank keeps them. Counts each kind of row for each rank.
 */
static shoal_status sort_by_region(shoal_pack *pack, const shoal_scene *scene, uint64_t *counts,
                                   shoal_error *err)
{
    const shoal_grid *grid = &scene->frame.grid;
    const uint32_t *indices = pack->columns[SHOAL_BLOCK_INDEX].values;
    uint64_t *found = calloc(shoal_grid_block_count(grid), sizeof *found), sorted = 0;
    uint64_t *order = calloc(pack->rows[SHOAL_EACH_BLOCK] + 1, sizeof *order);
    shoal_status status = found && order ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a rank's blocks");
    for (uint64_t block = 0; !status && block < pack->rows[SHOAL_EACH_BLOCK]; block++)
        found[indices[block]] = block + 1;
    for (int rank = 0; !status && rank < scene->team->size; rank++) {
        for (uint64_t nth = 0; nth < shoal_region_volume(&scene->regions[rank]); nth++) {
            const uint64_t block = found[shoal_region_block(&scene->regions[rank], grid->blocks, nth)];
            if (!block) continue;
            order[sorted++] = block - 1;
            for (int kind = 0; counts && kind < SHOAL_ROW_KINDS; kind++)
                counts[kind * scene->team->size + rank] +=
                    rows_of_block(pack, (shoal_row_kind)kind, block - 1);
        }
    }
    if (!status) status = reorder(pack, order, err);
    free(found);
    free(order);
    return status;
}

static shoal_status exchange(const shoal_team *team, shoal_pack *pack, const uint64_t *sends,
                             shoal_error *err)
{
    uint64_t *receives = calloc((size_t)team->size, sizeof *receives);
    shoal_status status =
        shoal_team_agree(team, receives ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a rank's blocks"), err);
    for (shoal_pack_column *column = pack->columns; !status && column < pack->columns + SHOAL_PACK_COLUMNS;
         column++) {
        if (!column->is_present) continue;
        const uint64_t *counts = sends + (size_t)column->rows * (size_t)team->size;
        const size_t row_bytes = shoal_field_row_bytes(&column->field);
        shoal_team_announce(team, counts, receives);
        pack->rows[column->rows] = 0;
        for (int rank = 0; rank < team->size; rank++) pack->rows[column->rows] += receives[rank];
        void *arrived = calloc(pack->rows[column->rows] + 1, row_bytes);
        status = shoal_team_agree(team, arrived ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a rank's blocks"), err);
        if (!status) shoal_team_exchange(team, row_bytes, column->values, counts, arrived, receives);
        free(column->values);
        column->values = arrived;
    }
    free(receives);
    return status;
}

/* Cuts regions (caller frees) from the cells of each rank's blocks, which must cover the grid once. */
static shoal_status cut_regions(const shoal_scene *scene, const uint32_t *indices, const uint32_t *cells,
                                uint64_t count, shoal_region **regions, shoal_error *err)
{
    const shoal_team *team = scene->team;
    const uint64_t total = shoal_grid_block_count(&scene->frame.grid);
    uint64_t *weights = calloc(total, sizeof *weights);
    *regions = calloc((size_t)team->size, sizeof **regions);
    shoal_status status =
        shoal_team_agree(team, weights && *regions ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the blocks"), err);
    if (status) goto done;
    for (uint64_t i = 0; i < count; i++)
        if (indices[i] < total) weights[indices[i]] = cells[i];
    shoal_team_sum_each(team, weights, total);
    bool is_whole = shoal_team_sum(team, count) == total;
    for (uint64_t i = 0; i < total; i++) is_whole = is_whole && weights[i] > 0;
    if (is_whole)
        shoal_regions_cut(scene->frame.grid.blocks, weights, team->size, *regions);
    else
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: its blocks do not fill its grid");
done:
    free(weights);
    return status;
}

shoal_status shoal_pack_distribute(shoal_pack *pack, shoal_scene *scene, shoal_error *err)
{
    const shoal_team *team = scene->team;
    shoal_grid *grid = &scene->frame.grid;
    shoal_region *regions;
    shoal_status status =
        cut_regions(scene, pack->columns[SHOAL_BLOCK_INDEX].values, pack->columns[SHOAL_BLOCK_CELLS].values,
                    pack->rows[SHOAL_EACH_BLOCK], &regions, err);
    free(scene->regions);
    scene->regions = regions;
    if (status) return status;
    const shoal_region *own = &scene->regions[team->rank];
    scene->block_count = shoal_region_volume(own);
    for (int axis = 0; axis < 3; axis++) {
        grid->low[axis] = own->low[axis] << grid->depth;
        grid->high[axis] = own->high[axis] << grid->depth;
    }
    if (team->size > 1) {
        uint64_t *sends = calloc((size_t)team->size, SHOAL_ROW_KINDS * sizeof *sends);
        status = shoal_team_agree(
            team, sends ? sort_by_region(pack, scene, sends, err) : SHOAL_NO_MEMORY(err, "the blocks"), err);
        if (!status) status = exchange(team, pack, sends, err);
        free(sends);
    }
    return status ? status : shoal_team_agree(team, sort_by_region(pack, scene, NULL, err), err);
}

static shoal_status is_balanced(const shoal_scene *scene, bool *answer, shoal_error *err)
{
    const shoal_team *team = scene->team;
    shoal_region *regions = NULL;
    uint32_t *indices = calloc(scene->block_count + 1, 4), *cells = calloc(scene->block_count + 1, 4);
    shoal_status status = indices && cells
                              ? shoal_buffer_read(scene->roots, 0, 4 * (scene->block_count + 1), cells, err)
                              : SHOAL_NO_MEMORY(err, "a rank's blocks");
    for (uint64_t i = 0; !status && i < scene->block_count; i++) {
        indices[i] = (uint32_t)shoal_region_block(&scene->regions[team->rank], scene->frame.grid.blocks, i);
        cells[i] = cells[i + 1] - cells[i];
    }
    if (!(status = shoal_team_agree(team, status, err)))
        status = cut_regions(scene, indices, cells, scene->block_count, &regions, err);
    *answer = !status && memcmp(regions, scene->regions, (size_t)team->size * sizeof *regions) == 0;
    free(regions);
    free(indices);
    free(cells);
    return status;
}

/* Even a small gain is taken: the regions then follow from the cells alone, so a resumed run has the same. */
shoal_status shoal_scene_rebalance(shoal_scene *scene, shoal_error *err)
{
    shoal_pack pack;
    bool stays = true;
    shoal_status status = scene->team->size > 1 ? is_balanced(scene, &stays, err) : SHOAL_OK;
    if (status || stays) return status;
    if (!(status = shoal_team_agree(scene->team, shoal_pack_of_scene(scene, true, &pack, err), err))) {
        shoal_scene_free_cells(scene);
        status = shoal_pack_settle(&pack, scene, err);
    }
    shoal_pack_free(&pack);
    return status;
}
