#include "scene/fit.h"

#include "kernel_sources.h"
#include "scene/scene_file.h"
#include "scene/vertices.h"

#include <stdlib.h>

enum { TARGET_BYTES = 8, RAY_BYTES = 32, RECORD_BYTES = 40, MOST_TARGETS = 1 << 27, MOST_BATCH = 1 << 19 };

static shoal_status allocate_shared(shoal_device *device, uint64_t count, shoal_shared_vertices *shared,
                                    shoal_error *err)
{
    shared->count = count;
    return SHOAL_BUFFERS_CREATE(device, err, {&shared->sums, SHOAL_VERTEX_BYTES * count},
                                {&shared->moments, SHOAL_VERTEX_BYTES * count});
}

shoal_status shoal_fit_open(shoal_scene *scene, shoal_album *album, shoal_relay *relay, shoal_fit *fit,
                            shoal_error *err)
{
    *fit =
        (shoal_fit){scene, album, relay,
                    .shared_sums = calloc(shoal_max(SHOAL_SKY_VERTICES, album->count), SHOAL_VERTEX_BYTES)};
    shoal_status status = fit->shared_sums
                              ? allocate_shared(scene->device, SHOAL_SKY_VERTICES, &fit->sky, err)
                              : SHOAL_NO_MEMORY(err, "the sky");
    if (!status) status = allocate_shared(scene->device, album->count, &fit->exposure, err);
    if (!status)
        status =
            shoal_buffer_create(scene->device, SHOAL_VERTEX_BYTES * album->count, NULL, &fit->exposures, err);
    return shoal_team_agree(scene->team, status, err);
}

static void free_batch(shoal_fit *fit)
{
    SHOAL_BUFFERS_FREE(&fit->rays, &fit->targets, &fit->record_counts, &fit->record_leaves,
                       &fit->record_stretches);
}

void shoal_fit_close(shoal_fit *fit)
{
    SHOAL_BUFFERS_FREE(&fit->exposures, &fit->sky.sums, &fit->sky.moments, &fit->exposure.sums,
                       &fit->exposure.moments);
    free_batch(fit);
    free(fit->shared_sums);
    *fit = (shoal_fit){0};
}

shoal_status shoal_fit_prepare(shoal_fit *fit, const shoal_lesson *lesson, shoal_error *err)
{
    shoal_scene *scene = fit->scene;
    shoal_status status =
        shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_fit}, &fit->program, err);
    if (!status)
        status =
            shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_descent}, &fit->descent, err);
    if (status) return status;
    const uint64_t most_rays =
        shoal_min(fit->relay->capacity, shoal_min(MOST_BATCH, shoal_scene_least_budget(scene) / 16 /
                                                                  SHOAL_MOST_RECORDS / RECORD_BYTES));
    for (fit->batch_size = lesson->rays; fit->batch_size > shoal_max(most_rays, SHOAL_RUN_OF_RAYS);)
        fit->batch_size /= 2;
    const uint64_t own = shoal_relay_share(scene->team, fit->batch_size).count;
    const uint64_t room = shoal_min(MOST_TARGETS, shoal_scene_least_budget(scene) / 32 / TARGET_BYTES);
    fit->most_batches = shoal_max(1, shoal_min(room, lesson->steps * lesson->rays) / fit->batch_size);
    fit->gathered = (shoal_range){0};
    const uint64_t records = SHOAL_MOST_RECORDS * fit->batch_size;
    status = SHOAL_BUFFERS_CREATE(
        scene->device, err, {&fit->rays, RAY_BYTES * fit->batch_size}, {&fit->record_counts, fit->batch_size},
        {&fit->record_leaves, 8 * records}, {&fit->record_stretches, 32 * records},
        {&fit->targets, TARGET_BYTES * own * fit->most_batches}, {&scene->witnesses, 4 * scene->cell_count},
        {&scene->moments, SHOAL_VERTEX_BYTES * scene->vertex_count});
    return shoal_team_agree(scene->team, status, err);
}

void shoal_fit_rest(shoal_fit *fit)
{
    free_batch(fit);
    shoal_buffer_free(&fit->scene->moments);
}

static shoal_status gather_targets(shoal_fit *fit, const shoal_lesson *lesson, uint64_t batch,
                                   shoal_error *err)
{
    shoal_album *album = fit->album;
    const shoal_share share = shoal_relay_share(fit->scene->team, fit->batch_size);
    const uint64_t left = lesson->steps * (lesson->rays / fit->batch_size) - batch;
    fit->gathered = (shoal_range){batch, shoal_min(fit->most_batches, left)};
    const uint64_t rounds = fit->gathered.count * fit->batch_size / SHOAL_RUN_OF_RAYS / album->count + 2;
    shoal_status status = SHOAL_OK;
    for (size_t page = 0; !status && page < album->count; page++) {
        const shoal_buffer *pixels;
        if ((status = shoal_album_show(album, page, &pixels, err))) break;
        status =
            SHOAL_LAUNCH(fit->program, "gather_targets", rounds * SHOAL_RUN_OF_RAYS, err,
                         SHOAL_STRUCT(album->pages[page].pyramid), SHOAL_BUFFER(pixels), SHOAL_UINT(page),
                         SHOAL_UINT(album->count), SHOAL_STRUCT(lesson->seed),
                         SHOAL_VALUE(uint64_t, batch * fit->batch_size), SHOAL_UINT(fit->batch_size),
                         SHOAL_UINT(fit->gathered.count), SHOAL_STRUCT(share), SHOAL_BUFFER(fit->targets));
    }
    return status;
}

static shoal_status run_batch(shoal_fit *fit, const shoal_lesson *lesson, uint64_t batch,
                              const shoal_buffer *witnesses, shoal_error *err)
{
    const shoal_scene *scene = fit->scene;
    shoal_relay *relay = fit->relay;
    const uint64_t count = fit->batch_size, first = batch * count, views = fit->album->count;
    const uint64_t sharers = shoal_device_get_traits(scene->device)->is_gpu ? 8 : 1;
    const uint32_t key = (uint32_t)first + (lesson->seed << 24);
    const shoal_share share = shoal_relay_share(scene->team, count);
    shoal_status status = batch - fit->gathered.first < fit->gathered.count
                              ? SHOAL_OK
                              : gather_targets(fit, lesson, batch, err);
    if (!status)
        status = SHOAL_LAUNCH(fit->program, "cast", count, err, SHOAL_BUFFER(fit->album->viewpoints),
                              SHOAL_UINT(views), SHOAL_STRUCT(lesson->seed), SHOAL_STRUCT(first),
                              SHOAL_UINT(count), SHOAL_BUFFER(fit->rays));
    if (!status)
        status = SHOAL_LAUNCH_GROUPS(
            fit->program, "forward", count, SHOAL_RAY_GROUP, err, SHOAL_FOREST(scene),
            SHOAL_BUFFER(scene->corners), SHOAL_BUFFER(scene->values), SHOAL_BUFFER(scene->sky),
            SHOAL_STRUCT(lesson->loss), SHOAL_UINT(count), SHOAL_BUFFER(fit->rays), SHOAL_STRUCT(key),
            SHOAL_BUFFER(relay->stretches), SHOAL_BUFFER(fit->record_counts),
            SHOAL_BUFFER(fit->record_leaves), SHOAL_BUFFER(fit->record_stretches));
    if ((status = shoal_relay_collect(relay, status, count, 8, err))) return status;
    status = SHOAL_LAUNCH(fit->program, "compare", share.count, err, SHOAL_STRUCT(share),
                          SHOAL_BUFFER(relay->inbox), SHOAL_BUFFER(relay->outbox), SHOAL_STRUCT(lesson->loss),
                          SHOAL_BUFFER(fit->rays), SHOAL_BUFFER(fit->targets),
                          SHOAL_UINT(batch - fit->gathered.first), SHOAL_STRUCT(first), SHOAL_UINT(views),
                          SHOAL_BUFFER(scene->sky), SHOAL_BUFFER(fit->sky.sums), SHOAL_BUFFER(fit->exposures),
                          SHOAL_BUFFER(fit->exposure.sums));
    if ((status = shoal_relay_reply(relay, status, err))) return status;
    status = SHOAL_LAUNCH_GROUPS(
        fit->program, "backward", count * sharers, SHOAL_RAY_GROUP, err, SHOAL_STRUCT(scene->frame.grid),
        SHOAL_BUFFER(scene->places), SHOAL_BUFFER(scene->corners), SHOAL_BUFFER(scene->values),
        SHOAL_BUFFER(scene->sky), SHOAL_STRUCT(lesson->loss), SHOAL_UINT(count), SHOAL_BUFFER(fit->rays),
        SHOAL_STRUCT(key), SHOAL_BUFFER(relay->replies), SHOAL_BUFFER(fit->record_counts),
        SHOAL_BUFFER(fit->record_leaves), SHOAL_BUFFER(fit->record_stretches), SHOAL_UINT(sharers),
        SHOAL_STRUCT(first), SHOAL_UINT(views), SHOAL_BUFFER(scene->sums), SHOAL_BUFFER(witnesses));
    return shoal_team_agree(scene->team, status, err);
}

static shoal_status sum_over_ranks(const shoal_fit *fit, const shoal_shared_vertices *shared,
                                   shoal_error *err)
{
    const uint64_t bytes = SHOAL_VERTEX_BYTES * shared->count;
    if (fit->scene->team->size > 1) fit->scene->bytes_sent += bytes;
    return shoal_scene_sum_words(fit->scene, SHOAL_OK, shared->sums, bytes / 8, fit->shared_sums, err);
}

shoal_status shoal_fit_differentiate(shoal_fit *fit, const shoal_lesson *lesson, uint64_t step,
                                     shoal_error *err)
{
    const uint64_t batches = lesson->rays / fit->batch_size;
    const shoal_buffer *witnesses = step >= lesson->witnessed_from ? fit->scene->witnesses : NULL;
    shoal_status status = SHOAL_OK;
    for (uint64_t i = 0; !status && i < batches; i++)
        status = run_batch(fit, lesson, step * batches + i, witnesses, err);
    if (!status) status = shoal_border_sum(fit->scene, err);
    if (!status) status = sum_over_ranks(fit, &fit->sky, err);
    return status ? status : sum_over_ranks(fit, &fit->exposure, err);
}

typedef struct {
    shoal_field field;
    shoal_buffer *buffer;
    uint64_t rows;
} saved_column;

enum { SAVED_COLUMNS = 3 };

static saved_column get_saved_column(const shoal_fit *fit, int index)
{
    const saved_column columns[SAVED_COLUMNS] = {
        {{"work", "exposures", SHOAL_FLOAT32, "1", "for each view, its gains less one, and its glare",
          SHOAL_VERTEX_FLOATS},
         fit->exposures,
         fit->exposure.count},
        {{"work", "exposure_moments", SHOAL_FLOAT32, "1", "the optimiser's state", SHOAL_VERTEX_FLOATS},
         fit->exposure.moments,
         fit->exposure.count},
        {{"work", "sky_moments", SHOAL_FLOAT32, "1", "the optimiser's state", SHOAL_VERTEX_FLOATS},
         fit->sky.moments,
         fit->sky.count}};
    return columns[index];
}

shoal_status shoal_fit_save(const shoal_fit *fit, shoal_store *store, shoal_error *err)
{
    const shoal_team *team = fit->scene->team;
    shoal_status status = SHOAL_OK;
    for (int i = 0; !status && i < SAVED_COLUMNS; i++) {
        const saved_column column = get_saved_column(fit, i);
        status = shoal_team_agree(
            team,
            shoal_buffer_read(column.buffer, 0, SHOAL_VERTEX_BYTES * column.rows, fit->shared_sums, err),
            err);
        if (!status)
            status = shoal_common_write(team, store, &column.field, column.rows, fit->shared_sums, err);
    }
    return status;
}

shoal_status shoal_fit_restore(shoal_fit *fit, shoal_store *store, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (int i = 0; !status && i < SAVED_COLUMNS; i++) {
        const saved_column column = get_saved_column(fit, i);
        status = shoal_store_read(store, &column.field, (shoal_range){0, column.rows}, fit->shared_sums, err);
        if (!status)
            status =
                shoal_buffer_write(column.buffer, 0, SHOAL_VERTEX_BYTES * column.rows, fit->shared_sums, err);
    }
    return shoal_team_agree(fit->scene->team, status, err);
}
