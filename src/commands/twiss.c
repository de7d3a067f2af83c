#include "commands/line_options.h"
#include "commands/summary.h"
#include "core/clock.h"

#include <stdlib.h>
#include <string.h>

static const shoal_lines_source defaults;
static const shoal_option options[] = {SHOAL_LINE_OPTIONS(0), {0}};

typedef struct {
    const shoal_team *team;
    shoal_lattice lattice;
    shoal_optics optics;
    shoal_optics_row *rows;
    const char **names;
    shoal_ring_figure figures[8];
    shoal_optics_table table;
    double compute_seconds;
} twiss;

static shoal_status check_output(const shoal_call *call, shoal_error *err)
{
    const char *output = call->common.run.output;
    if (!output) return SHOAL_OK;
    if (shoal_file_has_extension(output, ".csv") || shoal_file_has_extension(output, ".tfs") ||
        shoal_file_has_extension(output, ".h5"))
        return shoal_command_check_output(call, err);
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "%s: the format follows the extension, which must be .csv, .tfs or .h5", output);
}

static shoal_status read_line(const shoal_call *call, twiss *t, shoal_error *err)
{
    const shoal_lines_source *given = call->settings;
    shoal_line line;
    shoal_status status = shoal_lattice_read(
        &(shoal_lattice_source){call->operands[0], given->line_name, given->reference}, &line, err);
    if (!status)
        status = shoal_lattice_compile(
            &line, (shoal_lattice_wish){.to_probe = true, .lowering.holds_energy = given->is_4d}, &t->lattice,
            err);
    shoal_line_free(&line);
    if (status) {
        shoal_error_prefix(err, "%s", call->operands[0]);
        return status;
    }
    t->rows = calloc(t->lattice.sites.count, sizeof *t->rows);
    t->names = calloc(t->lattice.sites.count, sizeof *t->names);
    if (!t->rows || !t->names) return SHOAL_NO_MEMORY(err, "the optics");
    for (size_t i = 0; i < t->lattice.sites.count; i++) t->names[i] = shoal_lattice_name(&t->lattice, i);
    return SHOAL_OK;
}

static void make_table(twiss *t, const double *chromaticity)
{
    const double length = shoal_lattice_site(&t->lattice, t->lattice.sites.count - 1)->s;
    const double inverse_gamma0 = t->lattice.reference.mass0 / shoal_reference_energy(t->lattice.reference);
    const double slip_factor = -t->optics.slip / length, *tunes = t->optics.tunes;
    const shoal_ring_figure figures[SHOAL_LEN(t->figures)] = {
        {"length", "LENGTH", "m", length},
        {"qx", "Q1", "1", tunes[0]},
        {"qy", "Q2", "1", tunes[1]},
        {"dqx", "DQ1", "1", chromaticity[0]},
        {"dqy", "DQ2", "1", chromaticity[1]},
        {"momentum_compaction_factor", "ALFA", "1", slip_factor + inverse_gamma0 * inverse_gamma0},
        {"slip_factor", "ETA", "1", slip_factor},
        {"qs", "QS", "1", tunes[2]}};
    memcpy(t->figures, figures, sizeof figures);
    t->table = (shoal_optics_table){t->rows, t->names, t->lattice.sites.count, t->figures,
                                    SHOAL_LEN(figures) - (t->optics.planes < SHOAL_PLANES)};
}

static shoal_status compute(const shoal_call *call, shoal_device *device, twiss *t, shoal_error *err)
{
    shoal_prober prober;
    double chromaticity[2];
    shoal_status status = shoal_prober_create(device, &t->lattice, 1, &prober, err);
    const double start = shoal_clock_seconds();
    if (!status) status = shoal_optics_find(&prober, 0, &t->optics, t->rows, err);
    if (!status) status = shoal_optics_find_chromaticity(&prober, 0, &t->optics, chromaticity, err);
    if (!status) status = shoal_device_wait(device, err);
    if (!status) make_table(t, chromaticity);
    if (status) shoal_error_prefix(err, "%s", call->operands[0]);
    t->compute_seconds = shoal_clock_seconds() - start;
    shoal_prober_free(&prober);
    return shoal_team_agree(call->team, status, err);
}

static shoal_status write_text(const char *path, const shoal_optics_table *table, shoal_error *err)
{
    shoal_output output;
    shoal_status status = shoal_output_open(path, &output, err);
    if (!status)
        status = (shoal_file_has_extension(path, ".tfs") ? shoal_optics_write_tfs
                                                         : shoal_optics_write_csv)(table, output.stream, err);
    return shoal_output_close(&output, status, err);
}

static shoal_status write_columns(void *source, shoal_store *store, shoal_error *err)
{
    const twiss *t = source;
    return shoal_optics_write_store(t->team, &t->table, store, err);
}

static shoal_status write_output(const shoal_call *call, shoal_device *device, twiss *t, shoal_error *err)
{
    const char *path = call->common.run.output;
    if (!shoal_file_has_extension(path, ".h5"))
        return shoal_team_agree(call->team,
                                call->team->rank == 0 ? write_text(path, &t->table, err) : SHOAL_OK, err);
    const shoal_job job = {"twiss",
                           t->optics.planes == SHOAL_PLANES ? "4d=0" : "4d=1",
                           "step",
                           0,
                           device,
                           t,
                           .save = write_columns};
    return shoal_run_save_once(&job, &call->common.run, err);
}

static void summarise(const shoal_call *call, const shoal_device *device, const twiss *t)
{
    json_object *summary = json_object_new_object();
    if (call->common.run.output) shoal_summary_text(summary, "output", call->common.run.output);
    shoal_summary_text(summary, "method", t->optics.planes == SHOAL_PLANES ? "6d" : "4d");
    for (size_t i = 0; i < t->table.figure_count; i++)
        shoal_summary_precise(summary, t->figures[i].name, t->figures[i].value);
    shoal_summary_work(summary, device, t->compute_seconds);
    shoal_summary_finish(call, summary);
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    twiss t = {call->team};
    shoal_device_wish wish;
    shoal_device *device = NULL;
    shoal_status status = check_output(call, err);
    if (!status) status = shoal_command_wish(call, true, &wish, err);
    if (!status) status = read_line(call, &t, err);
    if (!(status = shoal_team_agree(call->team, status, err)))
        status = shoal_device_open(call->team, &wish, &device, err);
    if (!status) status = compute(call, device, &t, err);
    if (!status && call->common.run.output) status = write_output(call, device, &t, err);
    if (!status) summarise(call, device, &t);
    shoal_device_close(&device);
    shoal_lattice_free(&t.lattice);
    free(t.rows);
    free((void *)t.names);
    return status;
}

const shoal_command shoal_twiss_command = {
    .name = "twiss",
    .usage = "LINE.json[.gz] [-o OPTICS.csv|.tfs|.h5]",
    .summary = "Find a ring's closed orbit, tunes, chromaticities and optics.\n"
               "They are six-dimensional if a cavity is on and --4d is not given. The file has a row for "
               "each element.",
    .example = "shoal twiss line.json -o optics.tfs",
    .operand_count = 1,
    .traits = SHOAL_MAY_WRITE | SHOAL_USES_DEVICE,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
