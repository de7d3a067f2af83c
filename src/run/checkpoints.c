#include "run/checkpoints.h"

#include <inttypes.h>
#include <string.h>

static const shoal_range every_step = {0, UINT64_MAX};

static shoal_status compare_settings(const char *own, const char *found, shoal_error *err)
{
    size_t line = 0;
    for (size_t i = 0; own[i] == found[i]; i++) {
        if (!own[i]) return SHOAL_OK;
        if (own[i] == '\n') line = i + 1;
    }
    return SHOAL_FAIL(err, SHOAL_EINPUT, "it belongs to another job, with %.*s where this one has %.*s",
                      (int)strcspn(found + line, "\n"), found + line, (int)strcspn(own + line, "\n"),
                      own + line);
}

static shoal_status check_identity(const shoal_record *own, const shoal_record *found, shoal_error *err)
{
    if (strcmp(own->kind, found->kind) != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it was made by shoal %s", found->kind);
    const shoal_status status = compare_settings(own->settings, found->settings, err);
    if (status || found->step <= own->steps) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "it is at %s %" PRIu64 " already, beyond the %" PRIu64 " asked for",
                      own->step_name, found->step, own->steps);
}

typedef struct {
    enum { SOUND, DAMAGED, FOREIGN } verdict;
    shoal_path path;
    uint64_t step, steps;
    shoal_error reason;
} candidate;

static void inspect(const shoal_checkpoints *checkpoints, shoal_path path, candidate *found)
{
    const shoal_team *team = checkpoints->team;
    shoal_store *store;
    shoal_record record;
    shoal_status status = shoal_record_open(path.text, &store, &record, &found->reason);
    bool is_foreign = record.format_version > SHOAL_FORMAT_VERSION;
    if (!status && (status = check_identity(&checkpoints->record, &record, &found->reason)))
        is_foreign = true;
    if (!status) status = shoal_store_verify(store, team->rank, team->size, &found->reason);
    shoal_store_close(&store);

    status = shoal_team_agree(team, status, &found->reason);
    found->verdict = shoal_team_any(team, is_foreign) ? FOREIGN : status ? DAMAGED : SOUND;
    found->path = path;
    found->step = record.step;
    found->steps = record.steps;
}

static shoal_status refuse(const candidate *found, shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: %s; give --force to replace it, or -o another name",
                      found->path.text, found->reason.message);
}

/* Leaves *best as it is unless the folder holds a later state. */
static shoal_status search_folder(const shoal_checkpoints *checkpoints, bool force, shoal_progress *progress,
                                  candidate *best, shoal_error *err)
{
    const shoal_team *team = checkpoints->team;
    const char *folder = checkpoints->folder.text;
    shoal_states states = team->rank == 0 ? shoal_partial_list(folder) : (shoal_states){0};
    shoal_team_broadcast(team, &states, sizeof states);
    for (size_t i = 0; i < states.count; i++) {
        candidate found;
        inspect(checkpoints, shoal_partial_state(folder, states.steps[i]), &found);
        shoal_history *history = checkpoints->job->history;
        if (found.verdict == SOUND && history && shoal_history_check(history, found.step, &found.reason))
            found.verdict = DAMAGED;
        if (found.verdict == SOUND) {
            if (best->verdict != SOUND || found.step > best->step) *best = found;
            break;
        }
        if (found.verdict == DAMAGED)
            SHOAL_WARN(progress, "%s: %s; falling back to the state before it", found.path.text,
                       found.reason.message);
        else if (!force)
            return refuse(&found, err);
        else if (team->rank == 0)
            shoal_partial_drop_states(folder, (shoal_range){states.steps[i], 1});
    }
    return SHOAL_OK;
}

static shoal_status restore(const shoal_checkpoints *checkpoints, const char *path, shoal_error *err)
{
    shoal_store *store;
    shoal_status status = shoal_team_agree(checkpoints->team, shoal_store_open(path, &store, err), err);
    if (!status) status = checkpoints->job->restore(checkpoints->job->work, store, err);
    if (status) shoal_error_prefix(err, "%s", path);
    shoal_store_close(&store);
    return status;
}

/* Later states rest on segments that are about to be written again, so they go first. */
static shoal_status resume_history(const shoal_checkpoints *checkpoints, const candidate *best,
                                   shoal_error *err)
{
    const uint64_t step = best->verdict == SOUND ? best->step : 0;
    const bool is_result = best->verdict == SOUND && strcmp(best->path.text, checkpoints->output.text) == 0;
    const uint64_t first_dropped = is_result ? 0 : step + 1;
    if (checkpoints->team->rank == 0)
        shoal_partial_drop_states(checkpoints->folder.text, (shoal_range){first_dropped, UINT64_MAX});
    return shoal_history_resume(checkpoints->job->history, is_result ? best->path.text : NULL, step, err);
}

void shoal_job_describe(const shoal_job *job, const shoal_run_options *options, shoal_record *record)
{
    const shoal_team *team = shoal_device_team(job->device);
    *record = (shoal_record){.steps = job->steps,
                             .ranks = (uint64_t)team->size,
                             .format_version = SHOAL_FORMAT_VERSION,
                             .shoal_version = SHOAL_VERSION};
    snprintf(record->kind, sizeof record->kind, "%s", job->kind);
    snprintf(record->settings, sizeof record->settings, "%s", job->settings);
    snprintf(record->step_name, sizeof record->step_name, "%s", job->step_name);
    snprintf(record->command, sizeof record->command, "%s", options->command);
    snprintf(record->device, sizeof record->device, "%s", shoal_device_get_traits(job->device)->name);
    shoal_team_broadcast(team, record, sizeof *record); /* HDF5 needs the same attributes from every rank */
}

shoal_status shoal_checkpoints_claim(const shoal_job *job, const shoal_run_options *options,
                                     shoal_checkpoints *checkpoints, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(job->device);
    *checkpoints = (shoal_checkpoints){job, team, shoal_path_follow(options->output),
                                       shoal_partial_folder(options->output), .lock = -1};
    shoal_job_describe(job, options, &checkpoints->record);
    if (job->history) {
        job->history->team = team;
        job->history->folder = checkpoints->folder.text;
        job->history->record = &checkpoints->record;
    }
    return shoal_team_agree(
        team,
        team->rank == 0 ? shoal_partial_claim(checkpoints->folder.text, &checkpoints->lock, err) : SHOAL_OK,
        err);
}

shoal_status shoal_checkpoints_open(const shoal_job *job, const shoal_run_options *options,
                                    shoal_progress *progress, shoal_checkpoints *checkpoints,
                                    shoal_error *err)
{
    const shoal_team *team = shoal_device_team(job->device);
    shoal_status status = shoal_checkpoints_claim(job, options, checkpoints, err);
    if (status) return status;

    /* --force computes a result afresh, but keeps the job's own checkpoints, so that it can be requeued. */
    candidate best = {.verdict = DAMAGED};
    if (shoal_team_any(team, shoal_file_exists(checkpoints->output.text)) && !options->force &&
        !job->publish) {
        inspect(checkpoints, checkpoints->output, &best);
        if (best.verdict != SOUND) return refuse(&best, err);
        checkpoints->output_is_current = best.step == job->steps && best.steps == job->steps;
    }
    status = search_folder(checkpoints, options->force, progress, &best, err);
    if (!status && job->history && !checkpoints->output_is_current)
        status = resume_history(checkpoints, &best, err);
    if (status || best.verdict != SOUND) return status;

    if (checkpoints->output_is_current)
        SHOAL_NOTE(progress, "%s is complete already; --force computes it again", best.path.text);
    else
        SHOAL_NOTE(progress, "resuming from %s %" PRIu64 " in %s", job->step_name, best.step, best.path.text);
    checkpoints->last_saved = best.step;
    return restore(checkpoints, best.path.text, err);
}

static shoal_status write_state(shoal_checkpoints *checkpoints, uint64_t step, shoal_contents contents,
                                const char *path, shoal_error *err)
{
    checkpoints->record.step = step;
    return shoal_partial_write(checkpoints->team, checkpoints->folder.text, &checkpoints->record, contents,
                               path, err);
}

static shoal_status save_with_history(void *source, shoal_store *store, shoal_error *err)
{
    const shoal_job *job = ((const shoal_checkpoints *)source)->job;
    const shoal_status status = job->save(job->work, store, err);
    return status || !job->history ? status : shoal_history_join(job->history, store, err);
}

shoal_status shoal_checkpoints_save(shoal_checkpoints *checkpoints, uint64_t step, shoal_error *err)
{
    const char *folder = checkpoints->folder.text;
    const shoal_job *job = checkpoints->job;
    shoal_status status = job->history ? shoal_history_save(job->history, step, err) : SHOAL_OK;
    if (!status)
        status = write_state(checkpoints, step, (shoal_contents){job->save, job->work},
                             shoal_partial_state(folder, step).text, err);
    if (status) return status;
    if (checkpoints->team->rank == 0)
        shoal_partial_drop_states(folder, (shoal_range){0, checkpoints->last_saved});
    checkpoints->last_saved = step;
    return SHOAL_OK;
}

shoal_status shoal_checkpoints_finish(shoal_checkpoints *checkpoints, shoal_error *err)
{
    const shoal_job *job = checkpoints->job;
    shoal_status status = SHOAL_OK;
    if (job->publish) {
        if (job->publishes_by_renaming && checkpoints->last_saved > 0 && checkpoints->last_saved < job->steps)
            status = shoal_checkpoints_save(checkpoints, job->steps, err);
        if (!status) status = job->publish(job->work, err);
    } else if (!checkpoints->output_is_current)
        status = write_state(checkpoints, job->steps, (shoal_contents){save_with_history, checkpoints},
                             checkpoints->output.text, err);
    if (!status && checkpoints->team->rank == 0)
        shoal_partial_drop_states(checkpoints->folder.text, every_step);
    return status;
}

void shoal_checkpoints_close(shoal_checkpoints *checkpoints)
{
    shoal_partial_release(checkpoints->folder.text, &checkpoints->lock);
}
