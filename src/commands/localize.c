#include "commands/localize_options.h"
#include "commands/summary.h"
#include "io/folders.h"
#include "localize/score.h"

#include <stdlib.h>

static const shoal_localize_settings defaults = {.particles = 10000};

static double first_time(const shoal_localize_inputs *inputs)
{
    return ((const shoal_odometry *)inputs->log.odometry.items)->time;
}

static shoal_status read_truth(const shoal_localize_settings *given, shoal_localize_inputs *inputs,
                               shoal_error *err)
{
    const shoal_odometry *rows = inputs->log.odometry.items;
    const double from = first_time(inputs) + given->score_after;
    const shoal_status status = shoal_pose_list_read(given->truth, &inputs->truth, err);
    if (status) return status;
    for (size_t i = 0; i < inputs->log.odometry.count; i++)
        if (rows[i].time >= from && shoal_truth_covers(&inputs->truth, rows[i].time)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "%s: its times cover none of the log's, from %.3f to %.3f; give both on one clock",
                      given->truth, from, rows[inputs->log.odometry.count - 1].time);
}

static shoal_status read_inputs(const shoal_call *call, shoal_localize_inputs *inputs, shoal_error *err)
{
    const shoal_localize_settings *given = call->settings;
    const shoal_log_source source = {call->operands[0], given->log.beacons, given->log.robot};
    shoal_status status = shoal_robot_log_read(&source, &inputs->log, err);
    if (!status && inputs->log.scans.count && !given->map)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: a laser log needs --map", source.path);
    if (!status) status = shoal_localize_options_resolve(given, call->common.seed, inputs, err);
    if (!status && given->map) status = shoal_map_read(given->map, &inputs->map, err);
    if (!status && given->truth) status = read_truth(given, inputs, err);
    const char *output = call->common.run.output;
    if (!status && shoal_is_folder(source.path) &&
        (shoal_file_has_extension(output, ".dat") || shoal_file_has_extension(output, ".dat.gz")))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s: that is how the log's own files are named; give -o a name that ends in .h5",
                          output);
    const char *const paths[] = {source.path, source.beacons, given->map, inputs->map.picture.text,
                                 given->truth};
    return status ? status : shoal_file_check_output(output, paths, SHOAL_LEN(paths), err);
}

static void summarise_log(const shoal_localization *l, json_object *summary)
{
    const shoal_robot_log *log = &l->inputs->log;
    const shoal_replay *replay = &l->world.replay;
    shoal_summary_text(summary, "format", log->format);
    shoal_summary_count(summary, "rows", replay->rows.count);
    shoal_summary_count(summary, replay->has_laser ? "beams" : "sightings", replay->readings.count);
    if (replay->has_laser) {
        shoal_summary_count(summary, "other_lines", log->other_lines);
    } else {
        shoal_summary_count(summary, "unknown_beacons", log->unknown_beacons);
        shoal_summary_count(summary, "other_robots", log->other_robots);
        shoal_summary_count(summary, "unused_sightings", replay->unused_sightings);
    }
}

/* Local. */
static shoal_status summarise_errors(const shoal_call *call, const shoal_localize_inputs *inputs,
                                     json_object *summary, shoal_error *err)
{
    const double skipped = ((const shoal_localize_settings *)call->settings)->score_after;
    shoal_path_score score;
    const shoal_status status =
        shoal_path_compare(shoal_segments_in_result(call->common.run.output), &inputs->truth,
                           skipped > 0 ? first_time(inputs) + skipped : -INFINITY, &score, err);
    shoal_summary_count(summary, "scored_rows", score.rows);
    shoal_summary_real(summary, "position_rmse", score.position_rmse);
    shoal_summary_real(summary, "heading_rmse_degrees", score.heading_rmse * 180 / M_PI);
    shoal_summary_real(summary, "largest_error", score.largest_error);
    return status;
}

/* Returns the run's status, unless the result cannot be read back. */
static shoal_status summarise(const shoal_call *call, const shoal_localization *l, const shoal_job *job,
                              const shoal_run_outcome *outcome, shoal_status status, shoal_error *err)
{
    const shoal_filter_memory *memory = &l->filter.memory;
    json_object *summary = json_object_new_object();
    shoal_summary_text(summary, "output", call->common.run.output);
    summarise_log(l, summary);
    shoal_summary_count(summary, "steps", outcome->step);
    shoal_summary_count(summary, "particles", l->inputs->model.particles);
    shoal_summary_count(summary, "final_particles", (uint64_t)memory->particles);
    shoal_summary_count(summary, "particle_steps", (uint64_t)memory->particle_steps);
    shoal_summary_count(summary, "resamplings", (uint64_t)memory->resamplings);
    shoal_summary_count(summary, "scouts", (uint64_t)memory->scouts);
    const shoal_pose last = shoal_localization_pose(l);
    shoal_summary_precise(summary, "x", last.x);
    shoal_summary_precise(summary, "y", last.y);
    shoal_summary_precise(summary, "theta", last.theta);
    if (!status && l->inputs->truth.count)
        status = shoal_team_agree(
            call->team, call->team->rank == 0 ? summarise_errors(call, l->inputs, summary, err) : SHOAL_OK,
            err);
    shoal_summary_run(summary, job, outcome);
    shoal_summary_finish(call, summary);
    return status;
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    shoal_localize_inputs inputs = {0};
    shoal_localization localization = {0};
    shoal_device_wish wish;
    shoal_device *device = NULL;
    shoal_job job;
    shoal_run_outcome outcome;

    shoal_status status = shoal_command_wish(call, false, &wish, err);
    if (!status) status = read_inputs(call, &inputs, err);
    if (!status) status = shoal_world_plan(&inputs.log, &inputs.map, &inputs.model, &localization.world, err);
    if ((status = shoal_team_agree(call->team, status, err))) goto done;
    if ((status = shoal_device_open(call->team, &wish, &device, err))) goto done;
    if ((status = shoal_localization_open(device, &inputs, &localization, &job, err))) goto done;
    if (call->team->rank == 0 && localization.world.replay.readings.count == 0)
        fputs("shoal: warning: the log has no reading that can be used, so the path is dead reckoning\n",
              stderr);
    status = shoal_run(&job, &call->common.run, &outcome, err);
    if (status == SHOAL_OK || status == SHOAL_STOPPED)
        status = summarise(call, &localization, &job, &outcome, status, err);
done:
    shoal_localization_close(&localization);
    shoal_device_close(&device);
    shoal_robot_log_free(&inputs.log);
    shoal_vector_free(&inputs.truth);
    free(inputs.map.cells);
    return status;
}

const shoal_command shoal_localize_command = {
    .name = "localize",
    .usage = "LOG -o RUN.h5 [--map MAP.yaml] [--beacons FILE] [--robot K] [--start X,Y,THETA]",
    .summary = "Find a robot's path from a CARMEN laser log, an MRCLAM folder or a CSV log, with a particle "
               "filter.\n"
               "A CSV log has the columns time, v, w (or x, y, theta), beacon, range and bearing.\n"
               "Units are metres, seconds and radians.\n"
               "If a run is stopped or killed, the same command continues it, on any number of ranks.",
    .example = "shoal localize run.clf --map floor.yaml --particles 1e8 --kld -o run.h5",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_WRITES_HDF5 | SHOAL_USES_DEVICE | SHOAL_RUNS_LONG,
    .options = shoal_localize_options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
