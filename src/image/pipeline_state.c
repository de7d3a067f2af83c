/* A pipeline in a checkpoint. */
#include "image/pipeline.h"

#include <stdlib.h>

/* The bytes of the draft's notes, and then of each stage's total. */
static shoal_vector *find_saved(shoal_pipeline *p, size_t index, char name[32], shoal_field *field)
{
    snprintf(name, 32, "stage_%zu", index);
    *field = (shoal_field){"work", index ? name : "pieces", SHOAL_UINT8, "",
                           "what the unfinished image needs to go on"};
    return index ? &p->tallies[index].total : &p->draft.notes;
}

shoal_status shoal_pipeline_save(shoal_pipeline *p, shoal_store *store, shoal_error *err)
{
    shoal_status status = shoal_pipeline_settle(p, err);
    if (!status && p->draft.team) status = shoal_draft_sync(&p->draft, err);
    if (!status) status = shoal_team_agree(p->team, shoal_corner_list_sync(&p->corners, err), err);
    shoal_store_put_count(store, "image_corners", shoal_team_sum(p->team, p->corners.count));
    for (size_t i = 0; !status && i < p->plan.count; i++) {
        char name[32];
        shoal_field field;
        const shoal_vector *bytes = find_saved(p, i, name, &field);
        const shoal_range own = {0, p->team->rank == 0 ? bytes->count : 0};
        const uint64_t total = shoal_team_sum(p->team, own.count);
        if (total) status = shoal_store_write(store, &field, total, own, bytes->items, err);
    }
    return status;
}

static shoal_status restore_totals(shoal_pipeline *p, shoal_store *store, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < p->plan.count; i++) {
        char name[32];
        shoal_field field;
        shoal_column column;
        shoal_vector *bytes = find_saved(p, i, name, &field);
        if (!shoal_store_has(store, &field) || (status = shoal_store_find(store, &field, &column, err)))
            continue;
        *bytes = (shoal_vector){malloc(column.rows), column.rows, column.rows};
        status = bytes->items
                     ? shoal_store_read(store, &field, (shoal_range){0, column.rows}, bytes->items, err)
                     : SHOAL_NO_MEMORY(err, "a checkpoint");
    }
    uint64_t corners = 0;
    shoal_store_get_count(store, "image_corners", &corners);
    if (status || !p->plan.corners || p->team->rank > 0) return status;
    return shoal_corner_list_open(p->corners_path.text, corners, &p->corners, err);
}

shoal_status shoal_pipeline_restore(shoal_pipeline *p, uint64_t step, shoal_store *store, shoal_error *err)
{
    const shoal_image_plan *plan = &p->plan;
    p->pass = step / plan->rows;
    p->round.first_row = step % plan->rows;
    const uint64_t written =
        shoal_overlap((shoal_range){0, step},
                      (shoal_range){plan->stages[plan->output].pass * plan->rows, plan->rows})
            .count;
    const shoal_status status = shoal_team_agree(p->team, restore_totals(p, store, err), err);
    if (status || !plan->output || written == 0) return status;
    return shoal_draft_open(p->team, plan, p->draft_path.text, written, &p->draft, err);
}
