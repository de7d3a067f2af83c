#include "scene/scene_file.h"

#include "io/partial.h"
#include "mpi/partition.h"
#include "scene/pack.h"
#include "scene/regions.h"

#include <stdlib.h>
#include <string.h>

/* The frame as the file has it: one row of each of these. */
typedef struct {
    double origin[3], cell_size, box[6];
    uint32_t blocks[3], depth, box_cells[6];
} stored_frame;

static const struct {
    shoal_field field;
    size_t offset;
} frame_columns[] = {
    {{"grid", "origin", SHOAL_FLOAT64, "world", "the lowest corner of the lowest block", 3},
     offsetof(stored_frame, origin)},
    {{"grid", "cell_size", SHOAL_FLOAT64, "world", "the side of a finest cell"},
     offsetof(stored_frame, cell_size)},
    {{"grid", "box", SHOAL_FLOAT64, "world", "the lowest and highest corners of the box", 6},
     offsetof(stored_frame, box)},
    {{"grid", "blocks", SHOAL_UINT32, "1", "how many along x, y and z", 3}, offsetof(stored_frame, blocks)},
    {{"grid", "depth", SHOAL_UINT32, "1", "a block's side is 2^depth finest cells"},
     offsetof(stored_frame, depth)},
    {{"grid", "box_cells", SHOAL_UINT32, "cell_size", "the box from the origin, rounded outwards", 6},
     offsetof(stored_frame, box_cells)}};

static const shoal_field sky_field = {
    "sky",
    "values",
    SHOAL_FLOAT32,
    "1",
    "at infinity, on an octahedral map: the median error, then red, green and blue",
    4};

shoal_status shoal_common_write(const shoal_team *team, shoal_store *store, const shoal_field *field,
                                uint64_t rows, const void *values, shoal_error *err)
{
    return shoal_store_write(store, field, rows, (shoal_range){0, team->rank == 0 ? rows : 0}, values, err);
}

static shoal_status write_frame(const shoal_scene *scene, shoal_store *store, shoal_error *err)
{
    const shoal_frame *frame = &scene->frame;
    stored_frame stored = {.cell_size = frame->cell_size, .depth = (uint32_t)frame->grid.depth};
    for (int axis = 0; axis < 3; axis++) {
        stored.origin[axis] = frame->origin.at[axis];
        stored.box[axis] = frame->box.low.at[axis];
        stored.box[3 + axis] = frame->box.high.at[axis];
        stored.blocks[axis] = (uint32_t)frame->grid.blocks[axis];
        stored.box_cells[axis] = (uint32_t)frame->grid.box_low[axis];
        stored.box_cells[3 + axis] = (uint32_t)frame->grid.box_high[axis];
    }
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < SHOAL_LEN(frame_columns); i++)
        status = shoal_common_write(scene->team, store, &frame_columns[i].field, 1,
                                    (char *)&stored + frame_columns[i].offset, err);
    return status;
}

static shoal_status read_frame(shoal_store *store, shoal_frame *frame, shoal_error *err)
{
    enum { MOST_BLOCKS_A_SIDE = 256, MOST_DEPTH = 15 };
    stored_frame stored;
    for (size_t i = 0; i < SHOAL_LEN(frame_columns); i++) {
        const shoal_status status = shoal_store_read(store, &frame_columns[i].field, (shoal_range){0, 1},
                                                     (char *)&stored + frame_columns[i].offset, err);
        if (status) return status;
    }
    *frame = (shoal_frame){.cell_size = stored.cell_size, .grid.depth = (int)stored.depth};
    bool is_sound = stored.depth <= MOST_DEPTH && isnormal(stored.cell_size) && stored.cell_size > 0;
    for (int axis = 0; is_sound && axis < 3; axis++) {
        const uint64_t side = (uint64_t)stored.blocks[axis] << stored.depth;
        is_sound = stored.blocks[axis] <= MOST_BLOCKS_A_SIDE && side <= UINT16_MAX &&
                   isfinite(stored.origin[axis]) && stored.box_cells[axis] < stored.box_cells[3 + axis] &&
                   stored.box_cells[3 + axis] <= side;
        frame->origin.at[axis] = stored.origin[axis];
        frame->box.low.at[axis] = stored.box[axis];
        frame->box.high.at[axis] = stored.box[3 + axis];
        frame->grid.blocks[axis] = (int)stored.blocks[axis];
        frame->grid.box_low[axis] = (int)stored.box_cells[axis];
        frame->grid.box_high[axis] = (int)stored.box_cells[3 + axis];
    }
    return is_sound ? SHOAL_OK : SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: its grid is impossible");
}

static shoal_status write_sky(const shoal_scene *scene, shoal_store *store, shoal_error *err)
{
    float vertices[SHOAL_SKY_VERTICES][SHOAL_VERTEX_FLOATS], colours[SHOAL_SKY_VERTICES][4];
    const shoal_status status =
        shoal_team_agree(scene->team, shoal_buffer_read(scene->sky, 0, sizeof vertices, vertices, err), err);
    if (status) return status;
    for (int i = 0; i < SHOAL_SKY_VERTICES; i++) memcpy(colours[i], vertices[i], sizeof *colours);
    return shoal_common_write(scene->team, store, &sky_field, SHOAL_SKY_VERTICES, colours, err);
}

static shoal_status read_sky(shoal_scene *scene, shoal_store *store, shoal_error *err)
{
    float vertices[SHOAL_SKY_VERTICES][SHOAL_VERTEX_FLOATS] = {0}, colours[SHOAL_SKY_VERTICES][4];
    const shoal_status status =
        shoal_store_read(store, &sky_field, (shoal_range){0, SHOAL_SKY_VERTICES}, colours, err);
    if (status) return status;
    for (int i = 0; i < SHOAL_SKY_VERTICES; i++) memcpy(vertices[i], colours[i], sizeof *colours);
    return shoal_buffer_write(scene->sky, 0, sizeof vertices, vertices, err);
}

shoal_status shoal_scene_write(shoal_scene *scene, bool with_work, shoal_store *store, shoal_error *err)
{
    shoal_pack pack;
    shoal_status status =
        shoal_team_agree(scene->team, shoal_pack_of_scene(scene, with_work, &pack, err), err);
    if (!status) status = write_frame(scene, store, err);
    if (!status) status = write_sky(scene, store, err);
    for (const shoal_pack_column *column = pack.columns;
         !status && column < pack.columns + SHOAL_PACK_COLUMNS; column++) {
        if (!column->is_present) continue;
        const shoal_range own = shoal_team_place(scene->team, pack.rows[column->rows]);
        status = shoal_store_write(store, &column->field, shoal_team_sum(scene->team, own.count), own,
                                   column->values, err);
    }
    shoal_pack_free(&pack);
    return status;
}

static shoal_status read_rows(shoal_store *store, shoal_pack *pack, shoal_row_kind kind, shoal_range rows,
                              uint64_t total, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (shoal_pack_column *column = pack->columns; !status && column < pack->columns + SHOAL_PACK_COLUMNS;
         column++) {
        shoal_column found;
        if (column->rows != kind || !(column->is_present |= shoal_store_has(store, &column->field))) continue;
        if ((status = shoal_store_find(store, &column->field, &found, err))) break;
        if (column == &pack->columns[SHOAL_CELL_MESSAGES]) column->field.width = found.width;
        if (found.rows != total)
            status = SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: %s has the wrong length", found.path);
    }
    if (!status) status = shoal_pack_allocate(pack, kind, rows.count, err);
    for (shoal_pack_column *column = pack->columns; !status && column < pack->columns + SHOAL_PACK_COLUMNS;
         column++)
        if (column->rows == kind && column->is_present && rows.count)
            status = shoal_store_read(store, &column->field, rows, column->values, err);
    return status;
}

/* Each rank reads a run of blocks that holds about its share of the cells. */
static shoal_status choose_rows(const shoal_scene *scene, shoal_store *store, shoal_range *own,
                                uint64_t *totals, shoal_error *err)
{
    const shoal_team *team = scene->team;
    const uint64_t blocks = shoal_grid_block_count(&scene->frame.grid);
    shoal_pack table = shoal_pack_start();
    const shoal_status status =
        read_rows(store, &table, SHOAL_EACH_BLOCK, (shoal_range){0, blocks}, blocks, err);
    const uint32_t *cells = table.columns[SHOAL_BLOCK_CELLS].values,
                   *vertices = table.columns[SHOAL_BLOCK_VERTICES].values;
    uint64_t all_cells = 0;
    for (uint64_t block = 0; !status && block < blocks; block++) all_cells += cells[block];
    const shoal_range share = shoal_partition_share(all_cells, team->rank, team->size);
    for (uint64_t block = 0; !status && block < blocks; block++) {
        const uint64_t rows[SHOAL_ROW_KINDS] = {1, cells[block], vertices[block]},
                       first_cell = totals[SHOAL_EACH_CELL];
        for (int kind = 0; kind < SHOAL_ROW_KINDS; kind++) {
            if (first_cell < share.first)
                own[kind].first += rows[kind];
            else if (first_cell < share.first + share.count)
                own[kind].count += rows[kind];
            totals[kind] += rows[kind];
        }
    }
    shoal_pack_free(&table);
    return status;
}

shoal_status shoal_scene_read(shoal_device *device, shoal_store *store, shoal_scene *scene, shoal_error *err)
{
    shoal_pack pack = shoal_pack_start();
    shoal_range own[SHOAL_ROW_KINDS] = {0};
    uint64_t totals[SHOAL_ROW_KINDS] = {0};
    *scene = (shoal_scene){device, shoal_device_team(device)};
    shoal_status status = read_frame(store, &scene->frame, err);
    if (!status) status = choose_rows(scene, store, own, totals, err);
    for (int kind = 0; !status && kind < SHOAL_ROW_KINDS; kind++)
        status = read_rows(store, &pack, (shoal_row_kind)kind, own[kind], totals[kind], err);
    if (!(status = shoal_team_agree(scene->team, status, err))) status = shoal_pack_settle(&pack, scene, err);
    shoal_pack_free(&pack);
    return status ? status : shoal_team_agree(scene->team, read_sky(scene, store, err), err);
}

shoal_status shoal_scene_load(shoal_device *device, const char *path, shoal_scene *scene,
                              shoal_view_list *views, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(device);
    shoal_store *store = NULL;
    shoal_record record;
    shoal_path opened = {0};
    *scene = (shoal_scene){0};
    *views = (shoal_view_list){0};
    /* One rank chooses the state, lest a run that is going on offer the others a later one. */
    shoal_status status =
        team->rank == 0 ? shoal_partial_open_run(path, &store, &record, &opened, err) : SHOAL_OK;
    if ((status = shoal_team_agree(team, status, err))) goto done;
    shoal_team_broadcast(team, &opened, sizeof opened);
    if (team->rank != 0) status = shoal_record_open(opened.text, &store, &record, err);
    if (!status && strcmp(record.kind, "reconstruct") != 0)
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "it was made by shoal %s, and holds no scene", record.kind);
    if (!status) status = shoal_view_list_read(store, views, err);
    if (!(status = shoal_team_agree(team, status, err))) status = shoal_scene_read(device, store, scene, err);
    if (status) shoal_error_prefix(err, "%s", opened.text);
    SHOAL_BUFFERS_FREE(&scene->witnesses, &scene->messages, &scene->moments);
    scene->message_views = 0;
done:
    shoal_store_close(&store);
    return status;
}
