/* Between a pack and a device. */
#include "scene/pack.h"

#include "mpi/partition.h"
#include "scene/regions.h"
#include "scene/vertices.h"

#include <stdlib.h>
#include <string.h>

shoal_pack shoal_pack_start(void)
{
    return (shoal_pack){
        .columns = {
            {{"blocks", "index", SHOAL_UINT32, "1", "the block's number in the grid, x fastest"},
             SHOAL_EACH_BLOCK,
             true},
            {{"blocks", "cells", SHOAL_UINT32, "1", "how many rows of /cells are the block's"},
             SHOAL_EACH_BLOCK,
             true},
            {{"blocks", "vertices", SHOAL_UINT32, "1", "how many rows of /vertices are the block's"},
             SHOAL_EACH_BLOCK,
             true},
            {{"cells", "kind", SHOAL_UINT8, "1",
              "breadth first: 0 a leaf, 1 a leaf with vertices, 2 split in eight"},
             SHOAL_EACH_CELL,
             true},
            {{"cells", "density", SHOAL_FLOAT32, "1/cell_size", "a leaf's occlusion density"},
             SHOAL_EACH_CELL,
             true},
            {{"cells", "appearance", SHOAL_UINT16, "1",
              "three modes: weight in views/256, then red, green, blue and sigma in 1/65535",
              SHOAL_APPEARANCE_BYTES / 2},
             SHOAL_EACH_CELL,
             true},
            {{"vertices", "values", SHOAL_FLOAT32, "1",
              "ln density; red, green, blue; slopes of brightness in x, y, z", 7},
             SHOAL_EACH_VERTEX,
             true},
            {{"work", "witnesses", SHOAL_UINT32, "1", "for each cell, the views whose rays ended in it"},
             SHOAL_EACH_CELL},
            {{"work", "messages", SHOAL_UINT32, "1", "for each cell, each view's message"}, SHOAL_EACH_CELL},
            {{"work", "moments", SHOAL_FLOAT32, "1", "for each vertex, the optimiser's state",
              SHOAL_VERTEX_FLOATS},
             SHOAL_EACH_VERTEX}}};
}

shoal_status shoal_pack_allocate(shoal_pack *pack, shoal_row_kind kind, uint64_t rows, shoal_error *err)
{
    pack->rows[kind] = rows;
    for (shoal_pack_column *column = pack->columns; column < pack->columns + SHOAL_PACK_COLUMNS; column++)
        if (column->is_present && column->rows == kind &&
            !(column->values = calloc(rows + 1, shoal_field_row_bytes(&column->field))))
            return SHOAL_NO_MEMORY(err, "a rank's blocks");
    return SHOAL_OK;
}

void shoal_pack_free(shoal_pack *pack)
{
    for (int i = 0; i < SHOAL_PACK_COLUMNS; i++) {
        free(pack->columns[i].values);
        pack->columns[i].values = NULL;
    }
}

shoal_status shoal_pack_of_roots(const shoal_scene *scene, shoal_pack *pack, shoal_error *err)
{
    const shoal_range share = shoal_partition_share(shoal_grid_block_count(&scene->frame.grid),
                                                    scene->team->rank, scene->team->size);
    *pack = shoal_pack_start();
    shoal_status status = shoal_pack_allocate(pack, SHOAL_EACH_BLOCK, share.count, err);
    if (!status) status = shoal_pack_allocate(pack, SHOAL_EACH_CELL, share.count, err);
    if (!status) status = shoal_pack_allocate(pack, SHOAL_EACH_VERTEX, 0, err);
    uint32_t *indices = pack->columns[SHOAL_BLOCK_INDEX].values,
             *cells = pack->columns[SHOAL_BLOCK_CELLS].values;
    for (uint64_t i = 0; !status && i < share.count; i++) {
        indices[i] = (uint32_t)(share.first + i);
        cells[i] = 1;
    }
    return status;
}

/* NULL for a column that does not lie on the device as it is. */
static shoal_buffer **buffer_of(shoal_scene *scene, int column)
{
    shoal_buffer **buffers[SHOAL_PACK_COLUMNS] = {
        [SHOAL_CELL_DENSITY] = &scene->densities, [SHOAL_CELL_APPEARANCE] = &scene->appearances,
        [SHOAL_VERTEX_VALUES] = &scene->values,   [SHOAL_CELL_WITNESSES] = &scene->witnesses,
        [SHOAL_CELL_MESSAGES] = &scene->messages, [SHOAL_VERTEX_MOMENTS] = &scene->moments};
    return buffers[column];
}

/* Lists the device's vertex for each of the pack's rows, and counts each block's. A block has its own row for
 * every vertex that it uses, in the order of first use. */
static shoal_status list_vertices(const shoal_scene *scene, const shoal_pack *pack, uint32_t *counts,
                                  shoal_vector *list, shoal_error *err)
{
    const uint32_t *cells = pack->columns[SHOAL_BLOCK_CELLS].values;
    const uint8_t *kinds = pack->columns[SHOAL_CELL_KIND].values;
    uint32_t *corners = calloc(scene->cell_count + 1, 32), *last_user = calloc(scene->vertex_count + 1, 4);
    const shoal_status status =
        corners && last_user ? shoal_buffer_read(scene->corners, 0, 32 * scene->cell_count, corners, err)
                             : SHOAL_NO_MEMORY(err, "a rank's vertices");
    uint64_t cell = 0;
    for (uint32_t block = 0; !status && block < scene->block_count; block++) {
        const size_t before = list->count;
        for (const uint64_t end = cell + cells[block]; cell < end; cell++) {
            for (uint64_t i = 8 * cell; kinds[cell] == SHOAL_KIND_FITTED && i < 8 * cell + 8; i++) {
                if (last_user[corners[i]] != block + 1) SHOAL_VECTOR_PUSH(list, &corners[i]);
                last_user[corners[i]] = block + 1;
            }
        }
        counts[block] = (uint32_t)(list->count - before);
    }
    free(corners);
    free(last_user);
    return !status && list->out_of_memory ? SHOAL_NO_MEMORY(err, "a rank's vertices") : status;
}

static shoal_status copy_vertices(shoal_scene *scene, const shoal_vector *list,
                                  const shoal_pack_column *column, shoal_buffer *buffer, bool to_device,
                                  shoal_error *err)
{
    const size_t row_bytes = shoal_field_row_bytes(&column->field);
    const uint64_t bytes = SHOAL_VERTEX_BYTES * scene->vertex_count;
    char *vertices = calloc(bytes + 1, 1);
    if (!vertices) return SHOAL_NO_MEMORY(err, "a rank's vertices");
    shoal_status status = to_device ? SHOAL_OK : shoal_buffer_read(buffer, 0, bytes, vertices, err);
    for (size_t i = 0; !status && i < list->count; i++) {
        char *row = (char *)column->values + i * row_bytes;
        char *vertex = vertices + (size_t)SHOAL_VERTEX_BYTES * ((const uint32_t *)list->items)[i];
        memcpy(to_device ? vertex : row, to_device ? row : vertex, row_bytes);
    }
    if (to_device) status = shoal_buffer_write(buffer, 0, bytes, vertices, err);
    free(vertices);
    return status;
}

static shoal_status copy_columns(shoal_scene *scene, const shoal_pack *pack, const shoal_vector *list,
                                 bool to_device, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (int i = 0; !status && i < SHOAL_PACK_COLUMNS; i++) {
        const shoal_pack_column *column = &pack->columns[i];
        shoal_buffer **buffer = buffer_of(scene, i);
        if (!buffer || !column->is_present) continue;
        const bool of_cells = column->rows == SHOAL_EACH_CELL;
        const uint64_t bytes = of_cells ? scene->cell_count * shoal_field_row_bytes(&column->field)
                                        : scene->vertex_count * SHOAL_VERTEX_BYTES;
        if ((status = SHOAL_BUFFERS_CREATE(scene->device, err, {buffer, bytes}))) break;
        status = !of_cells   ? copy_vertices(scene, list, column, *buffer, to_device, err)
                 : to_device ? shoal_buffer_write(*buffer, 0, bytes, column->values, err)
                             : shoal_buffer_read(*buffer, 0, bytes, column->values, err);
    }
    return status;
}

static shoal_status read_trees(const shoal_scene *scene, shoal_pack *pack, shoal_error *err)
{
    uint32_t *indices = pack->columns[SHOAL_BLOCK_INDEX].values,
             *cells = pack->columns[SHOAL_BLOCK_CELLS].values;
    uint8_t *kinds = pack->columns[SHOAL_CELL_KIND].values;
    uint32_t *words = calloc(scene->cell_count + 1, 4);
    shoal_status status = words ? shoal_buffer_read(scene->roots, 0, 4 * (scene->block_count + 1), words, err)
                                : SHOAL_NO_MEMORY(err, "a rank's cells");
    for (uint64_t i = 0; !status && i < scene->block_count; i++) {
        indices[i] =
            (uint32_t)shoal_region_block(&scene->regions[scene->team->rank], scene->frame.grid.blocks, i);
        cells[i] = words[i + 1] - words[i];
    }
    if (!status) status = shoal_buffer_read(scene->links, 0, 4 * scene->cell_count, words, err);
    for (uint64_t i = 0; !status && i < scene->cell_count; i++)
        kinds[i] = words[i] == SHOAL_EMPTY_LEAF    ? SHOAL_KIND_EMPTY
                   : words[i] == SHOAL_FITTED_LEAF ? SHOAL_KIND_FITTED
                                                   : SHOAL_KIND_SPLIT;
    free(words);
    return status;
}

shoal_status shoal_pack_of_scene(shoal_scene *scene, bool with_work, shoal_pack *pack, shoal_error *err)
{
    shoal_vector list = {0};
    *pack = shoal_pack_start();
    pack->columns[SHOAL_CELL_MESSAGES].field.width = scene->message_views;
    for (int i = SHOAL_CELL_WITNESSES; with_work && i < SHOAL_PACK_COLUMNS; i++)
        pack->columns[i].is_present = *buffer_of(scene, i);
    shoal_status status = shoal_pack_allocate(pack, SHOAL_EACH_BLOCK, scene->block_count, err);
    if (!status) status = shoal_pack_allocate(pack, SHOAL_EACH_CELL, scene->cell_count, err);
    if (!status) status = read_trees(scene, pack, err);
    if (!status) status = list_vertices(scene, pack, pack->columns[SHOAL_BLOCK_VERTICES].values, &list, err);
    if (!status) status = shoal_pack_allocate(pack, SHOAL_EACH_VERTEX, list.count, err);
    if (!status) status = copy_columns(scene, pack, &list, false, err);
    shoal_vector_free(&list);
    return status;
}

/* Links one block's cells, from first to end, below a root whose place is set. False unless they are a tree.
 */
static bool link_tree(const uint8_t *kinds, uint32_t first, uint32_t end, uint32_t *links,
                      shoal_place *places)
{
    uint32_t next = first + 1;
    for (uint32_t cell = first; cell < next; cell++) {
        links[cell] = kinds[cell] == SHOAL_KIND_EMPTY    ? SHOAL_EMPTY_LEAF
                      : kinds[cell] == SHOAL_KIND_FITTED ? SHOAL_FITTED_LEAF
                                                         : next;
        if (kinds[cell] < SHOAL_KIND_SPLIT) continue;
        if (kinds[cell] > SHOAL_KIND_SPLIT || places[cell].shift == 0 || next + 8 > end) return false;
        for (int child = 0; child < 8; child++) {
            shoal_place *place = &places[next++];
            *place = places[cell];
            place->shift--;
            for (int axis = 0; axis < 3; axis++)
                place->at[axis] += (unsigned short)((child >> axis & 1) << place->shift);
        }
    }
    return next == end;
}

static shoal_status write_trees(shoal_scene *scene, const shoal_pack *pack, shoal_error *err)
{
    const shoal_grid *grid = &scene->frame.grid;
    const uint32_t *indices = pack->columns[SHOAL_BLOCK_INDEX].values,
                   *cells = pack->columns[SHOAL_BLOCK_CELLS].values;
    const uint64_t count = pack->rows[SHOAL_EACH_CELL];
    uint32_t *roots = calloc(scene->block_count + 1, 4), *links = calloc(count + 1, 4);
    shoal_place *places = calloc(count + 1, sizeof *places);
    shoal_status status = roots && links && places ? shoal_scene_allocate_cells(scene, count, err)
                                                   : SHOAL_NO_MEMORY(err, "a rank's cells");
    for (uint64_t i = 0; !status && i < scene->block_count; i++) {
        shoal_place *root = &places[roots[i]];
        root->shift = (unsigned short)grid->depth;
        for (int axis = 0; axis < 3; axis++)
            root->at[axis] =
                (unsigned short)(shoal_block_coordinate(grid->blocks, indices[i], axis) << grid->depth);
        roots[i + 1] = roots[i] + cells[i];
        if (!link_tree(pack->columns[SHOAL_CELL_KIND].values, roots[i], roots[i + 1], links, places))
            status = SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: the cells of block %u are no octree",
                                indices[i]);
    }
    if (!status) status = shoal_buffer_write(scene->roots, 0, 4 * (scene->block_count + 1), roots, err);
    if (!status) status = shoal_buffer_write(scene->links, 0, 4 * count, links, err);
    if (!status) status = shoal_buffer_write(scene->places, 0, count * sizeof *places, places, err);
    free(roots);
    free(links);
    free(places);
    return status;
}

static shoal_status write_values(shoal_scene *scene, const shoal_pack *pack, shoal_error *err)
{
    shoal_vector list = {0};
    uint32_t *counts = calloc(scene->block_count + 1, 4);
    shoal_status status =
        counts ? list_vertices(scene, pack, counts, &list, err) : SHOAL_NO_MEMORY(err, "a rank's blocks");
    if (!status && memcmp(counts, pack->columns[SHOAL_BLOCK_VERTICES].values, 4 * scene->block_count) != 0)
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: its vertices do not match its cells");
    if (!status) status = copy_columns(scene, pack, &list, true, err);
    if (!status)
        status = SHOAL_BUFFERS_CREATE(scene->device, err,
                                      {&scene->sky, (uint64_t)SHOAL_SKY_VERTICES * SHOAL_VERTEX_BYTES});
    scene->message_views = scene->messages ? pack->columns[SHOAL_CELL_MESSAGES].field.width : 0;
    shoal_vector_free(&list);
    free(counts);
    return status;
}

shoal_status shoal_pack_settle(shoal_pack *pack, shoal_scene *scene, shoal_error *err)
{
    shoal_status status = shoal_pack_distribute(pack, scene, err);
    if (!status) status = shoal_team_agree(scene->team, write_trees(scene, pack, err), err);
    if (!status) status = shoal_vertices_build(scene, err);
    return status ? status : shoal_team_agree(scene->team, write_values(scene, pack, err), err);
}
