#include "run/run.h"

#include "core/clock.h"
#include "run/checkpoints.h"
#include "run/signals.h"

#include <inttypes.h>
#include <math.h>

/* Long enough to hide the launches, and short enough to checkpoint in the second that mpirun gives. */
static const double batch_seconds = 0.25;

/* The largest of each over the ranks, so that all of them decide alike. */
enum { COMPUTE, DEVICE, SINCE_START, SINCE_CHECKPOINT, CHECKPOINT_COST, SIGNALLED, READINGS };

typedef struct {
    const shoal_job *job;
    const shoal_run_options *options;
    shoal_progress progress;
    shoal_checkpoints checkpoints;
    double checkpointed_at, checkpoint_cost;
    double readings[READINGS]; /* after the last batch */
} loop;

static shoal_status run_batch(loop *l, uint64_t steps, shoal_error *err)
{
    const shoal_job *job = l->job;
    const shoal_team *team = shoal_device_team(job->device);
    const shoal_device_usage before = shoal_device_get_usage(job->device);
    const double start = shoal_device_working_seconds(job->device);
    shoal_status status = job->advance(job->work, steps, err);
    if (status || (status = shoal_team_agree(team, shoal_device_wait(job->device, err), err))) return status;

    const shoal_device_usage after = shoal_device_get_usage(job->device);
    const double now = shoal_clock_seconds();
    l->readings[COMPUTE] = shoal_device_working_seconds(job->device) - start;
    l->readings[DEVICE] = after.kernel_seconds - before.kernel_seconds;
    l->readings[SINCE_START] = now - l->options->started_at;
    l->readings[SINCE_CHECKPOINT] = now - l->checkpointed_at;
    l->readings[CHECKPOINT_COST] = l->checkpoint_cost;
    l->readings[SIGNALLED] = shoal_signals_take();
    shoal_team_max(team, l->readings, READINGS);
    return SHOAL_OK;
}

/* Batches start at one step and at most double, so a job whose steps get cheaper can tidy up early. */
static uint64_t size_next_batch(const loop *l, uint64_t last)
{
    const double wanted_seconds = fmin(batch_seconds, l->options->checkpoint_every);
    const double growth = fmin(2, wanted_seconds / fmax(l->readings[COMPUTE], 1e-9));
    return shoal_max(1, (uint64_t)(growth * (double)last));
}

/* NULL to go on. Under --max-time there must be time for another batch and a checkpoint. */
static const char *reason_to_stop(const loop *l)
{
    const double *readings = l->readings;
    if (readings[SIGNALLED] > 0) return "by a signal";
    const double needed = 2 * (readings[COMPUTE] + readings[CHECKPOINT_COST]);
    return readings[SINCE_START] + needed >= l->options->max_time ? "by --max-time" : NULL;
}

static shoal_status checkpoint(loop *l, uint64_t step, shoal_error *err)
{
    const double start = shoal_clock_seconds();
    const shoal_status status = shoal_checkpoints_save(&l->checkpoints, step, err);
    l->checkpointed_at = shoal_clock_seconds();
    l->checkpoint_cost = l->checkpointed_at - start;
    return status;
}

/* The job has no room for its next step. With nothing new to save, running it again as it is cannot help. */
static shoal_status stop_short(loop *l, shoal_run_outcome *outcome, shoal_error *err)
{
    shoal_error failure;
    outcome->step = l->job->steps_done(l->job->work);
    if (outcome->step == outcome->resumed_from) return SHOAL_EINPUT;
    const shoal_status status =
        outcome->step > l->checkpoints.last_saved ? checkpoint(l, outcome->step, &failure) : SHOAL_OK;
    if (status)
        *err = failure;
    else
        shoal_error_prefix(err, "stopped at a checkpoint at %s %" PRIu64 " of %" PRIu64, l->job->step_name,
                           outcome->step, l->job->steps);
    return status ? status : SHOAL_STOPPED;
}

static shoal_status take_steps(loop *l, shoal_run_outcome *outcome, shoal_error *err)
{
    const shoal_job *job = l->job;
    l->checkpointed_at = shoal_clock_seconds();
    for (uint64_t batch = 1; outcome->step < job->steps; batch = size_next_batch(l, batch)) {
        batch = shoal_min(batch, job->steps - outcome->step);
        shoal_status status = run_batch(l, batch, err);
        if (status == SHOAL_STOPPED) return stop_short(l, outcome, err);
        if (status) return status;
        if (outcome->step == outcome->resumed_from) outcome->first_step_seconds = l->readings[SINCE_START];
        if (job->may_overshoot) batch = job->steps_done(job->work) - outcome->step;
        outcome->step += batch;
        outcome->compute_seconds += l->readings[COMPUTE];
        outcome->device_seconds += l->readings[DEVICE];
        if (outcome->step == job->steps) break;

        shoal_progress_report(&l->progress, outcome->step, (double)batch / l->readings[COMPUTE]);
        const char *stop = reason_to_stop(l);
        const bool is_due = l->readings[SINCE_CHECKPOINT] >= l->options->checkpoint_every;
        if ((stop || is_due) && (status = checkpoint(l, outcome->step, err))) return status;
        if (stop)
            return SHOAL_FAIL(err, SHOAL_STOPPED,
                              "stopped %s at %s %" PRIu64 " of %" PRIu64
                              "; run the same command again to go on",
                              stop, job->step_name, outcome->step, job->steps);
    }
    return SHOAL_OK;
}

shoal_status shoal_run(const shoal_job *job, const shoal_run_options *options, shoal_run_outcome *outcome,
                       shoal_error *err)
{
    loop l = {job, options, .progress = shoal_progress_start(job, options->quiet)};
    const int idle_cores = shoal_device_get_binding(job->device)->idle_cores;
    if (idle_cores > 0)
        SHOAL_WARN(&l.progress,
                   "mpirun's binding leaves %d of this host's cores idle; --bind-to none uses them",
                   idle_cores);
    shoal_status status = shoal_checkpoints_open(job, options, &l.progress, &l.checkpoints, err);
    *outcome =
        (shoal_run_outcome){.resumed_from = l.checkpoints.last_saved, .step = l.checkpoints.last_saved};
    if (!status) status = take_steps(&l, outcome, err);
    if (!status) status = shoal_checkpoints_finish(&l.checkpoints, err);
    shoal_progress_clear(&l.progress);
    shoal_checkpoints_close(&l.checkpoints);
    return status;
}

shoal_status shoal_run_save_once(const shoal_job *job, const shoal_run_options *options, shoal_error *err)
{
    shoal_checkpoints checkpoints;
    shoal_status status = shoal_checkpoints_claim(job, options, &checkpoints, err);
    if (!status) status = shoal_checkpoints_finish(&checkpoints, err);
    shoal_checkpoints_close(&checkpoints);
    return status;
}
