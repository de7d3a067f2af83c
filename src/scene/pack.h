/* Whole blocks on the host, as the columns of the scene file. They stand alone, so they can go to any rank.
 */
#ifndef SHOAL_PACK_H
#define SHOAL_PACK_H

#include "io/store.h"
#include "scene/scene.h"

typedef enum { SHOAL_EACH_BLOCK, SHOAL_EACH_CELL, SHOAL_EACH_VERTEX, SHOAL_ROW_KINDS } shoal_row_kind;

enum {
    SHOAL_BLOCK_INDEX,
    SHOAL_BLOCK_CELLS, /* this and the next are numbered as the kinds of row that they count */
    SHOAL_BLOCK_VERTICES,
    SHOAL_CELL_KIND,
    SHOAL_CELL_DENSITY,
    SHOAL_CELL_APPEARANCE,
    SHOAL_VERTEX_VALUES,
    SHOAL_CELL_WITNESSES, /* from here on, what only an unfinished run has */
    SHOAL_CELL_MESSAGES,
    SHOAL_VERTEX_MOMENTS,
    SHOAL_PACK_COLUMNS
};

enum { SHOAL_KIND_EMPTY, SHOAL_KIND_FITTED, SHOAL_KIND_SPLIT };

typedef struct {
    shoal_field field;
    shoal_row_kind rows;
    bool is_present;
    void *values;
} shoal_pack_column;

typedef struct {
    uint64_t rows[SHOAL_ROW_KINDS];
    shoal_pack_column columns[SHOAL_PACK_COLUMNS];
} shoal_pack;

/* Local. No rows, and the columns that every scene has. */
shoal_pack shoal_pack_start(void);
/* Local. Gives zeros to the present columns of one kind of row. */
shoal_status shoal_pack_allocate(shoal_pack *pack, shoal_row_kind kind, uint64_t rows, shoal_error *err);
void shoal_pack_free(shoal_pack *pack);

/* Both Local. Free the pack whatever they return. */
shoal_status shoal_pack_of_roots(const shoal_scene *scene, shoal_pack *pack, shoal_error *err);
shoal_status shoal_pack_of_scene(shoal_scene *scene, bool with_work, shoal_pack *pack, shoal_error *err);

/* Collective. Cuts the regions anew, and leaves each rank's pack with the blocks of its own, in order. */
shoal_status shoal_pack_distribute(shoal_pack *pack, shoal_scene *scene, shoal_error *err);
/* Collective. Distributes the blocks, and makes them the cells of a scene that has none. */
shoal_status shoal_pack_settle(shoal_pack *pack, shoal_scene *scene, shoal_error *err);
/* Collective. Moves blocks between ranks if the regions would now be cut otherwise. */
shoal_status shoal_scene_rebalance(shoal_scene *scene, shoal_error *err);

#endif
