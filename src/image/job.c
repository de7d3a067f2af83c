#include "image/job.h"

#include "io/partial.h"
#include "io/store_array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Where a file waits for its name. A result is made from a draft that is an array. */
static shoal_path find_staged(const shoal_image_work *work, size_t image, size_t file,
                              shoal_image_target target)
{
    static const char *const suffixes[SHOAL_IMAGE_TABLES] = {".histogram.csv", ".mean.csv", ".corners.csv"};
    const char *suffix = file < SHOAL_IMAGE_TABLES   ? suffixes[file]
                         : target == SHOAL_TO_RESULT ? ".h5"
                         : target == SHOAL_TO_ARRAY  ? ".npy"
                                                     : ".picture";
    return shoal_partial_growing(work->folder.text, image, suffix);
}

static void drop_pipeline(shoal_image_work *work)
{
    if (work->pipeline) shoal_pipeline_close(work->pipeline);
    free(work->pipeline);
    work->pipeline = NULL;
}

/* On the device's team, which may be this rank alone. */
static shoal_status begin_image(shoal_image_work *work, size_t image, shoal_error *err)
{
    shoal_pipeline *p = work->pipeline = calloc(1, sizeof *p);
    shoal_status status = p ? shoal_roster_open(work->roster, image, &p->file, &p->plan, err)
                            : SHOAL_NO_MEMORY(err, "a pipeline");
    if ((status = shoal_team_agree(shoal_device_team(work->device), status, err))) return status;
    shoal_lookahead_step(&work->ahead, work->roster, image,
                         (size_t)(work->team->size / shoal_device_team(work->device)->size), &p->file);
    p->draft_path = find_staged(work, image, SHOAL_MAIN_FILE,
                                p->plan.target == SHOAL_TO_PICTURE ? SHOAL_TO_PICTURE : SHOAL_TO_ARRAY);
    p->corners_path = shoal_partial_growing(work->folder.text, image, ".corners");
    return shoal_pipeline_start(p, work->device, work->tile_rows, err);
}

static shoal_status write_result(void *context, shoal_store *store, shoal_error *err)
{
    const shoal_image_work *work = context;
    const shoal_array_file *draft = work->pipeline->draft.array;
    const shoal_status status = shoal_image_report_store(work->pipeline, store, err);
    if (status || !draft) return status;
    const shoal_slab_source pixels = shoal_array_file_source(draft);
    return shoal_store_put_array(store, "/image", work->record.command, &pixels, err);
}

static shoal_status finish_image(shoal_image_work *work, size_t image, shoal_error *err)
{
    shoal_pipeline *p = work->pipeline;
    shoal_image_outputs outputs;
    shoal_roster_name_outputs(work->roster, image, &outputs);
    shoal_status status = p->plan.output ? shoal_draft_seal(&p->draft, err) : SHOAL_OK;
    if (!status && outputs.target == SHOAL_TO_RESULT) {
        shoal_record record = work->record;
        record.step = record.steps = work->roster->entries[image].steps;
        status =
            shoal_partial_write(p->team, work->folder.text, &record, (shoal_contents){write_result, work},
                                find_staged(work, image, SHOAL_MAIN_FILE, outputs.target).text, err);
    }
    for (size_t table = 0; !status && table < SHOAL_IMAGE_TABLES; table++)
        if (*outputs.names[table].text)
            status =
                shoal_image_report_csv(p, table, find_staged(work, image, table, outputs.target).text, err);
    if (p->team->rank == 0) SHOAL_VECTOR_PUSH(&work->unsynced, &image);
    work->corners_found += p->corners.count;
    work->corners_kept += p->corners.kept;
    return status;
}

static shoal_status advance_image(shoal_image_work *work, size_t image, uint64_t step, bool *is_finished,
                                  shoal_error *err)
{
    shoal_status status = work->pipeline ? SHOAL_OK : begin_image(work, image, err);
    if (status) return status;
    shoal_pipeline *p = work->pipeline;
    status = shoal_pipeline_advance(p, step, err);
    work->compute_seconds += p->compute_seconds;
    p->compute_seconds = 0;
    *is_finished = p->pass == p->plan.passes;
    if (status || !*is_finished) return status;
    status = finish_image(work, image, err);
    if (work->roster->is_folder) drop_pipeline(work);
    return status;
}

static bool is_dealt_whole(const shoal_image_work *work, size_t image)
{
    enum { MOST_PIXELS = 1 << 27 };
    const shoal_roster *roster = work->roster;
    return work->team->size > 1 && roster->inputs.count >= (size_t)work->team->size && !work->pipeline &&
           image < roster->inputs.count && roster->entries[image].pixels <= MOST_PIXELS;
}

/* Small images up to this step, and as many more as give every rank the same number. */
static shoal_status deal_images(shoal_image_work *work, uint64_t step, shoal_error *err)
{
    const size_t ranks = (size_t)work->team->size, first = work->image;
    for (; is_dealt_whole(work, work->image) && (work->steps_before < step || (work->image - first) % ranks);
         work->image++)
        work->steps_before += work->roster->entries[work->image].steps;
    const shoal_team alone = shoal_team_alone();
    shoal_status status = SHOAL_OK;
    shoal_device_join(work->device, &alone);
    for (size_t image = first + (size_t)work->team->rank; !status && image < work->image; image += ranks)
        status = advance_image(work, image, UINT64_MAX, &(bool){false}, err);
    drop_pipeline(work);
    shoal_device_join(work->device, work->team);
    return shoal_team_agree(work->team, status, err);
}

static uint64_t steps_done(const void *context)
{
    const shoal_image_work *work = context;
    const bool is_begun = work->pipeline && work->image < work->roster->inputs.count;
    return work->steps_before + (is_begun ? shoal_pipeline_steps_done(work->pipeline) : 0);
}

static shoal_status advance(void *context, uint64_t steps, shoal_error *err)
{
    shoal_image_work *work = context;
    const uint64_t goal = steps_done(work) + steps;
    shoal_status status = SHOAL_OK;
    while (!status && steps_done(work) < goal) {
        bool is_finished = false;
        status = is_dealt_whole(work, work->image)
                     ? deal_images(work, goal, err)
                     : advance_image(work, work->image, goal - work->steps_before, &is_finished, err);
        if (is_finished) work->steps_before += work->roster->entries[work->image++].steps;
    }
    return status;
}

/* Many syncs in a row cost little more than one. Each rank does its own, since rank 0 may be on another host.
 */
static shoal_status sync_finished(shoal_image_work *work, shoal_error *err)
{
    shoal_status status = work->unsynced.out_of_memory ? SHOAL_NO_MEMORY(err, "a list of images") : SHOAL_OK;
    shoal_image_outputs outputs;
    for (const size_t *images = work->unsynced.items; !status && work->unsynced.count > 0;) {
        const size_t image = images[--work->unsynced.count];
        shoal_roster_name_outputs(work->roster, image, &outputs);
        for (size_t file = 0; !status && file < SHOAL_IMAGE_FILES; file++)
            if (*outputs.names[file].text)
                status = shoal_file_sync(find_staged(work, image, file, outputs.target).text, err);
    }
    return shoal_team_agree(work->team, status, err);
}

static shoal_status save(void *context, shoal_store *store, shoal_error *err)
{
    shoal_image_work *work = context;
    shoal_store_put_count(store, "corners_found", shoal_team_sum(work->team, work->corners_found));
    shoal_store_put_count(store, "corners_kept", shoal_team_sum(work->team, work->corners_kept));
    shoal_status status = sync_finished(work, err);
    if (status || !work->pipeline) return status;
    status = shoal_pipeline_save(work->pipeline, store, err);
    return status ? status : shoal_image_report_store(work->pipeline, store, err);
}

static shoal_status restore(void *context, shoal_store *store, shoal_error *err)
{
    shoal_image_work *work = context;
    const shoal_roster *roster = work->roster;
    uint64_t step = 0;
    shoal_store_get_count(store, "step", &step);
    if (work->team->rank == 0) {
        shoal_store_get_count(store, "corners_found", &work->corners_found);
        shoal_store_get_count(store, "corners_kept", &work->corners_kept);
    }
    while (work->image < roster->inputs.count &&
           work->steps_before + roster->entries[work->image].steps <= step)
        work->steps_before += roster->entries[work->image++].steps;
    if (step == work->steps_before) return SHOAL_OK;
    shoal_status status = begin_image(work, work->image, err);
    if (!status && (status = shoal_pipeline_restore(work->pipeline, step - work->steps_before, store, err)))
        shoal_error_append(err, "; delete %s to start again", work->folder.text);
    return status;
}

static shoal_status publish_image(const shoal_image_work *work, size_t image, shoal_error *err)
{
    shoal_image_outputs outputs;
    shoal_roster_name_outputs(work->roster, image, &outputs);
    shoal_status status = SHOAL_OK;
    for (size_t file = 0; !status && file < SHOAL_IMAGE_FILES; file++) {
        const char *name = outputs.names[file].text;
        const shoal_path staged = find_staged(work, image, file, outputs.target);
        const bool was_published =
            !shoal_file_exists(staged.text) && shoal_file_exists(name); /* before a kill */
        if (*name && !was_published && !*shoal_array_name_parse(name).dataset.text)
            status = shoal_file_rename(staged.text, shoal_path_follow(name).text, err);
    }
    return status;
}

static shoal_status publish(void *context, shoal_error *err)
{
    shoal_image_work *work = context;
    const shoal_roster *roster = work->roster;
    shoal_status status = sync_finished(work, err);
    work->record.step = work->record.steps;
    if (!status && !roster->is_folder && *shoal_array_name_parse(roster->places.output).dataset.text)
        status = shoal_array_file_publish(work->team, work->pipeline->draft.array, roster->places.output,
                                          &work->record, err);
    if (!status && work->team->rank == 0 && roster->is_folder)
        status = shoal_folder_make(roster->output.text, err);
    for (size_t image = 0; !status && work->team->rank == 0 && image < roster->inputs.count; image++)
        status = publish_image(work, image, err);
    if (work->team->rank == 0)
        shoal_folder_sync(roster->is_folder
                              ? roster->output.text
                              : shoal_path_parent(shoal_path_follow(roster->output.text).text).text);
    return shoal_team_agree(work->team, status, err);
}

static void describe(const void *context, char *text, size_t size)
{
    const shoal_image_work *work = context;
    if (work->roster->is_folder)
        snprintf(text, size, "%zu of %zu images done", work->image, work->roster->inputs.count);
    else if (work->pipeline)
        snprintf(text, size, "pass %" PRIu64 " of %" PRIu64, work->pipeline->pass + 1,
                 work->pipeline->plan.passes);
}

/* The caller frees it; NULL if memory ran out. */
static char *write_settings(const shoal_roster *roster)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NULL;
    fprintf(stream, "images=%zu\n", roster->inputs.count);
    shoal_image_steps_describe(roster->steps, stream);
    fprintf(stream, "dataset=%d\ninput=%016" PRIx64 "\n",
            *shoal_array_name_parse(roster->places.output).dataset.text != '\0',
            (uint64_t)XXH3_64bits(roster->entries, roster->inputs.count * sizeof *roster->entries));
    fclose(stream);
    return text;
}

shoal_status shoal_image_work_open(shoal_device *device, const shoal_roster *roster, uint64_t tile_rows,
                                   const shoal_run_options *options, shoal_image_work *work, shoal_job *job,
                                   shoal_error *err)
{
    *work = (shoal_image_work){roster,
                               device,
                               shoal_device_team(device),
                               tile_rows,
                               shoal_partial_folder(options->output),
                               write_settings(roster)};
    *job = (shoal_job){"image",
                       work->settings,
                       "row",
                       .device = device,
                       .work = work,
                       .advance = advance,
                       .save = save,
                       .restore = restore,
                       .describe = describe,
                       .steps_done = steps_done,
                       .may_overshoot = true,
                       .publish = publish,
                       .publishes_by_renaming = !*shoal_array_name_parse(roster->places.output).dataset.text};
    for (size_t image = 0; image < roster->inputs.count; image++) job->steps += roster->entries[image].steps;
    const shoal_status status =
        shoal_team_agree(work->team, work->settings ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the settings"), err);
    if (!status) shoal_job_describe(job, options, &work->record);
    return status;
}

void shoal_image_work_close(shoal_image_work *work)
{
    drop_pipeline(work);
    shoal_lookahead_free(&work->ahead);
    shoal_vector_free(&work->unsynced);
    free(work->settings);
}
