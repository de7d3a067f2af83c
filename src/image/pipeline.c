#include "image/pipeline.h"

#include "core/tasks.h"
#include "image/tiling.h"

#include <stdlib.h>

shoal_status shoal_pipeline_start(shoal_pipeline *p, shoal_device *device, uint64_t tile_rows,
                                  shoal_error *err)
{
    const shoal_image_plan *plan = &p->plan;
    shoal_image_tiling tiling;
    p->device = device;
    p->team = shoal_device_team(device);
    p->feed = (shoal_feed){p->team, plan, &p->file};
    shoal_status status = shoal_image_choose_tiling(device, plan, &p->file, tile_rows, &tiling, err);
    if (status) return status;
    p->round = (shoal_round){0, tiling.rows, true};
    if (tiling.may_keep && !(p->kept = calloc(p->kept_count = tiling.rounds, sizeof(shoal_buffer *))))
        status = SHOAL_NO_MEMORY(err, "a list of tiles");
    for (uint64_t turn = 0; turn < 2; turn++) {
        const bool is_used = turn == 0 || tiling.rounds > 1;
        if (!status)
            status = shoal_buffer_create_mirrored(
                device, is_used * shoal_stage_bytes(plan->stages, tiling.rows), &p->feed.buffers[turn], err);
        if (!status && plan->output)
            status = shoal_buffer_create_mirrored(
                device, is_used * shoal_stage_bytes(&plan->stages[plan->last], tiling.rows),
                &p->outgoing[turn], err);
    }
    return shoal_team_agree(p->team, status, err);
}

void shoal_pipeline_close(shoal_pipeline *p)
{
    for (size_t i = 0; i < p->plan.count; i++) {
        shoal_transform_close(&p->transforms[i]);
        shoal_tally_free(&p->tallies[i]);
        shoal_buffer_free(&p->buffers[i]);
    }
    for (uint64_t i = 0; p->kept && i < p->kept_count; i++) shoal_buffer_free(&p->kept[i]);
    free(p->kept);
    SHOAL_BUFFERS_FREE(&p->feed.buffers[0], &p->feed.buffers[1], &p->outgoing[0], &p->outgoing[1]);
    shoal_draft_close(&p->draft);
    shoal_corner_list_close(&p->corners);
    shoal_image_file_close(&p->file);
}

uint64_t shoal_pipeline_steps_done(const shoal_pipeline *p)
{
    return p->pass * p->plan.rows + p->round.first_row;
}

/* This pass's leaves, and what they rest on as far back as anything is kept. */
static void find_active(const shoal_pipeline *p, bool *is_active)
{
    for (size_t i = p->plan.count; i-- > 0;) {
        const shoal_stage *stage = &p->plan.stages[i];
        is_active[i] |= shoal_stage_is_leaf(stage) && stage->pass == p->pass;
        is_active[i] &= !(p->has_kept && i == p->plan.fork);
        is_active[stage->input] |= is_active[i];
    }
}

static bool is_kept(const shoal_pipeline *p, size_t stage)
{
    return (p->is_keeping || p->has_kept) && stage == p->plan.fork;
}

static shoal_buffer **find_buffer(shoal_pipeline *p, size_t stage)
{
    if (is_kept(p, stage))
        return &p->kept[p->round.first_row / (p->round.tile_rows * (uint64_t)p->team->size)];
    if (stage == 0) return &p->feed.buffers[p->round.turn];
    return p->plan.output && stage == p->plan.last ? &p->outgoing[p->round.turn] : &p->buffers[stage];
}

static shoal_status ready_stage(shoal_pipeline *p, size_t i, shoal_error *err)
{
    const shoal_image_plan *plan = &p->plan;
    const shoal_stage *stage = &plan->stages[i];
    if (i == plan->output)
        return p->draft.team ? SHOAL_OK
                             : shoal_draft_open(p->team, plan, p->draft_path.text, 0, &p->draft, err);
    if (shoal_stage_is_leaf(stage))
        return p->tallies[i].stage
                   ? SHOAL_OK
                   : shoal_tally_start(p->device, plan, p->tallies, i, p->round.tile_rows, err);
    if (p->transforms[i].stage) return SHOAL_OK;
    return shoal_transform_open(p->device, stage, &plan->stages[stage->input].shape, p->round.tile_rows,
                                shoal_tally_census(plan, p->tallies, stage->helper), &p->transforms[i], err);
}

static shoal_status run_stage(shoal_pipeline *p, size_t i, const shoal_range *rows, shoal_error *err)
{
    const shoal_stage *stage = &p->plan.stages[i];
    const shoal_band from = {*find_buffer(p, stage->input), &p->plan.stages[stage->input].shape,
                             rows[stage->input]};
    const uint64_t row_bytes = shoal_picture_row_bytes(&stage->shape);
    if (stage->kind == SHOAL_STAGE_OUTPUT)
        return shoal_buffer_read(from.samples, 0, from.rows.count * row_bytes,
                                 shoal_buffer_mirror(p->outgoing[p->round.turn]), err);
    if (shoal_stage_is_leaf(stage))
        return rows[i].count ? shoal_tally_add(&p->tallies[i], from, rows[i], err) : SHOAL_OK;
    shoal_buffer **buffer = find_buffer(p, i);
    const shoal_status status =
        SHOAL_BUFFERS_CREATE(p->device, err, {buffer, shoal_stage_bytes(stage, p->round.tile_rows)});
    if (status) return status;
    if (i == 0)
        return shoal_buffer_write(*buffer, 0, rows[0].count * row_bytes,
                                  shoal_buffer_mirror(p->feed.buffers[p->round.turn]), err);
    return shoal_transform_run(&p->transforms[i], from, (shoal_band){*buffer, &stage->shape, rows[i]}, err);
}

static shoal_status write_last(shoal_pipeline *p, shoal_error *err)
{
    return shoal_draft_put(&p->draft, p->unwritten, p->unwritten_samples, err);
}

static shoal_status read_next(shoal_pipeline *p, shoal_error *err)
{
    return shoal_feed_read(&p->feed, shoal_round_after(p->team, p->round), err);
}

typedef struct {
    shoal_pipeline *pipeline;
    shoal_status (*chores[2])(shoal_pipeline *p, shoal_error *err);
} errands;

static shoal_status run_errand(void *context, size_t index, shoal_error *err)
{
    const errands *e = context;
    return e->chores[index](e->pipeline, err);
}

/* Local. */
static shoal_status work_on_tile(shoal_pipeline *p, const bool *is_active, const shoal_range *rows,
                                 shoal_error *err)
{
    const bool reads = is_active[0] && shoal_round_after(p->team, p->round).first_row < p->plan.rows;
    const bool has_tile = shoal_round_tile(&p->plan, p->round, p->team->rank).count > 0;
    errands e = {p};
    size_t count = 0;
    if (reads && p->file.is_thread_safe) e.chores[count++] = read_next;
    if (p->unwritten.count) e.chores[count++] = write_last;
    shoal_tasks *tasks = NULL;
    shoal_status status = shoal_tasks_start(run_errand, &e, count, &tasks, err);

    const double start = shoal_device_working_seconds(p->device);
    for (size_t i = 0; !status && has_tile && i < p->plan.count; i++)
        if (is_active[i]) status = run_stage(p, i, rows, err);
    if (!status) status = shoal_device_wait(p->device, err);
    p->compute_seconds += shoal_device_working_seconds(p->device) - start;

    if (!status && reads && !p->file.is_thread_safe) status = read_next(p, err);
    shoal_error ignored;
    const shoal_status finished = shoal_tasks_finish(&tasks, status ? &ignored : err);
    return status ? status : finished;
}

static shoal_status spool_corners(void *pipeline, const void *corners, uint64_t count, shoal_error *err)
{
    shoal_pipeline *p = pipeline;
    const shoal_status status =
        *p->corners.path.text ? SHOAL_OK : shoal_corner_list_open(p->corners_path.text, 0, &p->corners, err);
    return status ? status : shoal_corner_list_append(&p->corners, corners, count, err);
}

static shoal_status collect(shoal_pipeline *p, const bool *is_active, const shoal_range *rows,
                            shoal_error *err)
{
    const shoal_image_plan *plan = &p->plan;
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < plan->count; i++)
        if (p->tallies[i].stage)
            status = shoal_tally_collect(&p->tallies[i], (shoal_taker){spool_corners, p}, err);
    if (status || !plan->output || !is_active[plan->output]) return status;
    p->unwritten = rows[plan->output];
    p->unwritten_samples = (char *)shoal_buffer_mirror(p->outgoing[p->round.turn]) +
                           (p->unwritten.first - rows[plan->last].first) *
                               shoal_picture_row_bytes(&plan->stages[plan->last].shape);
    return shoal_draft_commit(&p->draft, err);
}

static shoal_status run_round(shoal_pipeline *p, shoal_error *err)
{
    bool is_active[SHOAL_MOST_STAGES] = {0};
    shoal_range rows[SHOAL_MOST_STAGES];
    p->is_keeping |= p->kept && !p->has_kept && p->round.first_row == 0 && p->pass + 1 < p->plan.passes;
    find_active(p, is_active);
    shoal_image_plan_rows(&p->plan, shoal_round_tile(&p->plan, p->round, p->team->rank), rows);
    shoal_status status = SHOAL_OK;
    if (is_active[0] && p->round.is_opening)
        status = shoal_team_agree(p->team, shoal_feed_read(&p->feed, p->round, err), err);
    if (!status && is_active[0]) status = shoal_feed_exchange(&p->feed, p->round, err);
    for (size_t i = 1; !status && i < p->plan.count; i++)
        if (is_active[i]) status = ready_stage(p, i, err);
    if (!status) status = shoal_team_agree(p->team, work_on_tile(p, is_active, rows, err), err);
    if (!status) status = collect(p, is_active, rows, err);
    p->round = shoal_round_after(p->team, p->round);
    return status;
}

static shoal_status flush(shoal_pipeline *p, shoal_error *err)
{
    if (!p->draft.team) return SHOAL_OK;
    const shoal_status status = shoal_team_agree(p->team, write_last(p, err), err);
    p->unwritten.count = 0;
    return status ? status : shoal_draft_commit(&p->draft, err);
}

shoal_status shoal_pipeline_settle(shoal_pipeline *p, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < p->plan.count; i++) status = shoal_tally_settle(&p->tallies[i], err);
    return status;
}

shoal_status shoal_pipeline_advance(shoal_pipeline *p, uint64_t step, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    while (!status && p->pass < p->plan.passes && shoal_pipeline_steps_done(p) < step) {
        if ((status = run_round(p, err)) || p->round.first_row < p->plan.rows) continue;
        if (!(status = flush(p, err))) status = shoal_pipeline_settle(p, err);
        p->pass++;
        p->round = (shoal_round){0, p->round.tile_rows, true};
        p->has_kept |= p->is_keeping;
        p->is_keeping = false;
    }
    return status ? status : flush(p, err);
}
