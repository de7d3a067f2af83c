#include "commands/beam_options.h"
#include "commands/summary.h"
#include "io/files.h"
#include "track/tracking.h"

typedef struct {
    shoal_lattice_source lattice;
    shoal_beam_options beam;
    uint64_t turns;
} settings;

static const settings defaults = {
    .beam = {.count = SHOAL_NOT_GIVEN, .gaussian = SHOAL_NOT_GIVEN, .uniform = SHOAL_NOT_GIVEN},
    .turns = SHOAL_NOT_GIVEN};

#define AT(member) offsetof(settings, member)

static const shoal_option options[] = {
    {"turns", "N", SHOAL_OPTION_COUNT, AT(turns), "how many in all; a finished run goes on if given more"},
    {"particles", "FILE", SHOAL_OPTION_TEXT, AT(beam.file),
     "CSV with named columns, .npy (N, 6), or an earlier run"},
    {"count", "N", SHOAL_OPTION_COUNT, AT(beam.count), "repeat or cut the file's particles to this many"},
    {"gaussian", "N", SHOAL_OPTION_COUNT, AT(beam.gaussian), "draw this many about zero, with --sigma"},
    {"sigma", "SX,SPX,SY,SPY,SZ,SD", SHOAL_OPTION_TEXT, AT(beam.sigmas), "of x, px, y, py, zeta and delta"},
    {"uniform", "N", SHOAL_OPTION_COUNT, AT(beam.uniform), "draw this many evenly, with --range"},
    {"range", "NAME=LOW:HIGH,...", SHOAL_OPTION_TEXT, AT(beam.ranges),
     "such as x=-1e-3:1e-3,y=0:1e-3; the rest are 0"},
    {"line", "NAME", SHOAL_OPTION_TEXT, AT(lattice.line_name), "which line of an Environment file"},
    {"p0c", "EV", SHOAL_OPTION_POSITIVE, AT(lattice.reference.p0c),
     "the reference momentum, in place of the file's"},
    {"mass0", "EV", SHOAL_OPTION_POSITIVE, AT(lattice.reference.mass0), "the reference mass, likewise"},
    {"q0", "CHARGE", SHOAL_OPTION_POSITIVE, AT(lattice.reference.q0),
     "the size of the reference charge, likewise"},
    {0}};

static shoal_status check_request(const shoal_call *call, shoal_beam_source *particles,
                                  shoal_device_wish *wish, shoal_error *err)
{
    const settings *given = call->settings;
    const uint64_t most_turns = 1000000000000000;
    const char *inputs[] = {call->operands[0], given->beam.file};
    if (given->turns > most_turns)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "give --turns, from 0 to %g", (double)most_turns);
    shoal_status status = shoal_beam_options_resolve(&given->beam, call->common.seed, particles, err);
    if (!status) status = shoal_command_wish(call, true, wish, err);
    if (!status) status = shoal_file_check_output(call->common.run.output, inputs, SHOAL_LEN(inputs), err);
    return status;
}

static void summarise(const shoal_call *call, const shoal_tracking *tracking, const shoal_job *job,
                      const shoal_run_outcome *outcome)
{
    const shoal_beam *beam = &tracking->beam;
    const uint64_t particle_turns = beam->tally.turns - tracking->turns_at_start;
    json_object *summary = json_object_new_object();
    shoal_summary_text(summary, "output", call->common.run.output);
    shoal_summary_count(summary, "elements", tracking->tracker.lattice->element_count);
    shoal_summary_count(summary, "compiled_steps", tracking->tracker.lattice->fast.step_count);
    shoal_summary_count(summary, "particles", beam->total);
    shoal_summary_count(summary, "alive", beam->tally.alive);
    shoal_summary_count(summary, "lost", beam->total - beam->tally.alive);
    shoal_summary_count(summary, "turns", outcome->step);
    shoal_summary_count(summary, "particle_turns", particle_turns);
    shoal_summary_real(summary, "particle_turns_per_second",
                       (double)particle_turns / outcome->compute_seconds);
    shoal_summary_count(summary, "rebalances", beam->rebalances);
    shoal_summary_run(summary, job, outcome);
    shoal_summary_finish(call, summary);
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    const settings *given = call->settings;
    shoal_lattice_source source = given->lattice;
    shoal_beam_source particles;
    shoal_device_wish wish;
    shoal_lattice lattice = {0};
    shoal_device *device = NULL;
    shoal_tracking tracking = {0};
    shoal_job job;
    shoal_run_outcome outcome;
    source.path = call->operands[0];

    shoal_status status = shoal_team_agree(call->team, check_request(call, &particles, &wish, err), err);
    if (status) goto done;
    if ((status = shoal_lattice_load(call->team, &source, &lattice, err))) goto done;
    if ((status = shoal_device_open(call->team, &wish, &device, err))) goto done;
    if ((status = shoal_tracking_open(device, &lattice, &particles, given->turns, &tracking, &job, err)))
        goto done;
    status = shoal_run(&job, &call->common.run, &outcome, err);
    if (status == SHOAL_OK || status == SHOAL_STOPPED) summarise(call, &tracking, &job, &outcome);
done:
    shoal_tracking_close(&tracking);
    shoal_device_close(&device);
    shoal_lattice_free(&lattice);
    return status;
}

const shoal_command shoal_track_command = {
    .name = "track",
    .usage = "LINE.json[.gz] --turns N -o RUN.h5 (--particles FILE | --gaussian N | --uniform N)",
    .summary = "Track particles round an Xsuite line.\n"
               "If a run is stopped or killed, the same command continues it, on any number of ranks.",
    .example =
        "shoal track line.json --gaussian 1e6 --sigma 1e-4,1e-6,1e-4,1e-6,0.07,1e-4 --turns 1000 -o run.h5",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_USES_DEVICE | SHOAL_RUNS_LONG,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
