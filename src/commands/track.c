#include "commands/beam_options.h"
#include "commands/line_options.h"
#include "commands/monitor_options.h"
#include "commands/summary.h"
#include "track/tracking.h"

typedef struct {
    shoal_lines_source lines;
    shoal_beam_options beam;
    shoal_monitor_options monitors;
    uint64_t turns;
} settings;

static const settings defaults = {
    .beam = {.count = SHOAL_NOT_GIVEN, .gaussian = SHOAL_NOT_GIVEN, .uniform = SHOAL_NOT_GIVEN},
    .monitors = {.stride = SHOAL_NOT_GIVEN, .window = SHOAL_NOT_GIVEN},
    .turns = SHOAL_NOT_GIVEN};

#define AT(member) offsetof(settings, member)

static const shoal_option options[] = {
    {"turns", "N", SHOAL_OPTION_COUNT, AT(turns), "how many in all; a finished run goes on if given more"},
    {"particles", "FILE", SHOAL_OPTION_TEXT, AT(beam.file),
     "CSV with named columns, .npy (N, 6), or an earlier run"},
    {"count", "N", SHOAL_OPTION_COUNT, AT(beam.count), "repeat or cut the file's particles to this many"},
    {"gaussian", "N", SHOAL_OPTION_COUNT, AT(beam.gaussian), "draw this many, with --emittance or --sigma"},
    {"emittance", "EX,EY", SHOAL_OPTION_TEXT, AT(beam.emittances),
     "normalised, in metres; the beam is matched to the ring"},
    {"sigma-z", "S", SHOAL_OPTION_TEXT, AT(beam.sigma_zeta),
     "a matched beam's rms length, in metres (default 0)"},
    {"sigma-delta", "D", SHOAL_OPTION_TEXT, AT(beam.sigma_delta),
     "its momentum spread, where no cavity sets that"},
    {"sigma", "SX,SPX,SY,SPY,SZ,SD", SHOAL_OPTION_TEXT, AT(beam.sigmas),
     "of x, px, y, py, zeta and delta, about zero"},
    {"uniform", "N", SHOAL_OPTION_COUNT, AT(beam.uniform), "draw this many evenly, with --range"},
    {"range", "NAME=LOW:HIGH,...", SHOAL_OPTION_TEXT, AT(beam.ranges),
     "such as x=-1e-3:1e-3,y=0:1e-3; the rest are 0"},
    {"grid", "RADIIxANGLES", SHOAL_OPTION_TEXT, AT(beam.grid), "find the dynamic aperture, with --emittance"},
    {"radius", "[LEAST,]MOST", SHOAL_OPTION_TEXT, AT(beam.radii), "of the grid, in sigmas (default 20)"},
    {"delta", "D,...", SHOAL_OPTION_TEXT, AT(beam.deltas),
     "a grid for each of these momentum offsets (default 0)"},
    {"frequency-map", NULL, SHOAL_OPTION_FLAG, AT(lines.monitors_start[SHOAL_FOR_TUNES]),
     "each particle's tunes, and their drift"},
    {"window", "N", SHOAL_OPTION_COUNT, AT(monitors.window),
     "turns for each of its two tunes (default: half of all)"},
    {"moments", NULL, SHOAL_OPTION_FLAG, AT(lines.monitors_start[SHOAL_FOR_MOMENTS]),
     "count, means, sigmas and emittances at each turn's start"},
    {"moments-at", "NAME,...", SHOAL_OPTION_TEXT, AT(lines.monitors[SHOAL_FOR_MOMENTS]),
     "the same at these elements; patterns such as 'bpm*' too"},
    {"monitor", "NAME,...", SHOAL_OPTION_TEXT, AT(lines.monitors[SHOAL_FOR_TRAJECTORIES]),
     "record the particles at these elements, or at 'start'"},
    {"monitor-particles", "[A:]B", SHOAL_OPTION_TEXT, AT(monitors.particles),
     "only those from A (default 0) to before B"},
    {"monitor-columns", "X,...", SHOAL_OPTION_TEXT, AT(monitors.columns),
     "only these of x,px,y,py,zeta,delta"},
    {"stride", "K", SHOAL_OPTION_COUNT, AT(monitors.stride),
     "moments and monitors keep every Kth turn (default 1)"},
    SHOAL_LINE_OPTIONS(AT(lines)),
    {0}};

typedef struct {
    shoal_lines_source lines;
    shoal_beam_source particles;
    shoal_monitor_plan monitors;
    shoal_device_wish wish;
} request;

static shoal_status check_request(const shoal_call *call, request *asked, shoal_error *err)
{
    const settings *given = call->settings;
    const uint64_t most_turns = 1000000000000000;
    const char *output = call->common.run.output;
    if (given->turns > most_turns)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "give --turns, from 0 to %g", (double)most_turns);
    asked->lines = given->lines;
    asked->lines.paths = call->operands;
    asked->lines.count = call->operand_count;
    asked->lines.needs_optics = given->beam.emittances || given->lines.monitors_start[SHOAL_FOR_TUNES];
    shoal_status status = shoal_beam_options_resolve(&given->beam, call->common.seed, call->operand_count,
                                                     &asked->particles, err);
    if (!status)
        status = shoal_monitor_options_resolve(&given->monitors, &given->lines, given->turns,
                                               &asked->monitors, err);
    if (!status) status = shoal_command_wish(call, true, &asked->wish, err);
    if (!status)
        status =
            shoal_file_check_output(output, (const char *const *)call->operands, call->operand_count, err);
    return status ? status : shoal_file_check_output(output, &given->beam.file, 1, err);
}

static void summarise(const shoal_call *call, const shoal_tracking *tracking, const shoal_job *job,
                      const shoal_run_outcome *outcome)
{
    const shoal_beam *beam = &tracking->beam;
    const uint64_t particle_turns = beam->tally.turns - tracking->turns_at_start;
    json_object *summary = json_object_new_object();
    shoal_summary_text(summary, "output", call->common.run.output);
    shoal_summary_count(summary, "lines", tracking->lines->count);
    shoal_summary_count(summary, "elements", tracking->lines->summaries[0].element_count);
    shoal_summary_count(summary, "compiled_steps", tracking->lines->summaries[0].step_count);
    shoal_summary_count(summary, "particles", beam->total);
    shoal_summary_count(summary, "alive", beam->tally.alive);
    shoal_summary_count(summary, "lost", beam->total - beam->tally.alive);
    shoal_summary_count(summary, "turns", outcome->step);
    if (tracking->grid) {
        shoal_summary_real(summary, "aperture_min", tracking->aperture.least);
        shoal_summary_real(summary, "aperture_mean", tracking->aperture.mean);
        shoal_summary_count(summary, "rays_without_loss", tracking->aperture.open_rays);
    }
    shoal_summary_count(summary, "particle_turns", particle_turns);
    shoal_summary_real(summary, "particle_turns_per_second",
                       (double)particle_turns / outcome->compute_seconds);
    shoal_summary_count(summary, "rebalances", beam->rebalances);
    shoal_summary_run(summary, job, outcome);
    shoal_summary_finish(call, summary);
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    const shoal_team *team = call->team;
    const uint64_t turns = ((const settings *)call->settings)->turns;
    request asked = {0};
    shoal_lines lines = {0};
    shoal_device *device = NULL;
    shoal_tracking tracking = {0};
    shoal_job job;
    shoal_run_outcome outcome;

    shoal_status status = shoal_team_agree(team, check_request(call, &asked, err), err);
    if (!status) status = shoal_beam_source_open(team, &asked.particles, err);
    if (!status) status = shoal_device_open(team, &asked.wish, &device, err);
    if (!status) asked.lines.is_for_cpu = !shoal_device_get_traits(device)->is_gpu;
    if (!status) status = shoal_lines_load(team, &asked.lines, asked.particles.count, &lines, err);
    if (!status) status = shoal_lines_find_optics(&lines, device, err);
    if (!status)
        status = shoal_tracking_open(device, &lines, &asked.particles, &asked.monitors, turns, &tracking,
                                     &job, err);
    shoal_beam_source_close(&asked.particles);
    if (status) goto done;
    status = shoal_run(&job, &call->common.run, &outcome, err);
    if (status == SHOAL_OK || status == SHOAL_STOPPED) summarise(call, &tracking, &job, &outcome);
done:
    shoal_tracking_close(&tracking);
    shoal_device_close(&device);
    shoal_lines_free(&lines);
    return status;
}

const shoal_command shoal_track_command = {
    .name = "track",
    .usage =
        "LINE.json[.gz]... --turns N -o RUN.h5 (--particles FILE | --gaussian N | --uniform N | --grid RxA)",
    .summary = "Track particles round an Xsuite line, or the same particles round each of several.\n"
               "If a run is stopped or killed, the same command continues it, on any number of ranks.",
    .example = "shoal track line.json --gaussian 1e6 --emittance 2.5e-6,2.5e-6 --sigma-z 0.075 --turns 1000 "
               "-o run.h5",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_WRITES_HDF5 | SHOAL_USES_DEVICE | SHOAL_RUNS_LONG | SHOAL_TAKES_MORE_FILES,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
