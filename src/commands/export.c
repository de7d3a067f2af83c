#include "commands/summary.h"
#include "io/partial.h"
#include "io/particle_csv.h"

#include <inttypes.h>

static shoal_status check_output(const shoal_call *call, shoal_error *err)
{
    const char *output = call->common.run.output, *input = call->operands[0];
    if (!shoal_file_has_extension(output, ".csv"))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: the format follows the extension, which must be .csv",
                          output);
    const shoal_status status = shoal_file_check_output(output, &input, 1, err);
    if (status || call->common.run.force || !shoal_file_exists(output)) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s exists; give --force to replace it, or -o another name", output);
}

static shoal_status write_particles(shoal_store *store, const char *source, const char *path, uint64_t *rows,
                                    shoal_error *err)
{
    shoal_output output;
    shoal_status status = shoal_output_open(path, &output, err);
    if (!status && (status = shoal_particle_csv_write(store, output.stream, rows, err)))
        shoal_error_prefix(err, "%s", source);
    return shoal_output_close(&output, status, err);
}

static void summarise(const shoal_call *call, const char *source, const shoal_record *record, uint64_t rows)
{
    const bool is_complete = record->step == record->steps;
    if (!is_complete)
        fprintf(stderr, "shoal: warning: the run is unfinished; this is %s %" PRIu64 " of %" PRIu64 "\n",
                record->step_name, record->step, record->steps);
    json_object *summary = json_object_new_object();
    shoal_summary_text(summary, "output", call->common.run.output);
    shoal_summary_count(summary, "rows", rows);
    shoal_summary_text(summary, "source", source);
    shoal_summary_flag(summary, "complete", is_complete);
    shoal_summary_finish(call, summary);
}

static shoal_status convert(const shoal_call *call, shoal_error *err)
{
    shoal_store *store = NULL;
    shoal_record record;
    shoal_path opened;
    uint64_t rows = 0;
    shoal_status status = check_output(call, err);
    if (!status) status = shoal_partial_open_run(call->operands[0], &store, &record, &opened, err);
    if (!status) status = write_particles(store, opened.text, call->common.run.output, &rows, err);
    if (!status) summarise(call, opened.text, &record, rows);
    shoal_store_close(&store);
    return status;
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    return shoal_team_agree(call->team, call->team->rank == 0 ? convert(call, err) : SHOAL_OK, err);
}

const shoal_command shoal_export_command = {
    .name = "export",
    .usage = "FILE.h5 -o OUT.csv",
    .summary = "Write a result in another format.\n"
               "For a run that has not finished, this reads its latest checkpoint.",
    .example = "shoal export run.h5 -o particles.csv",
    .operand_count = 1,
    .traits = SHOAL_WRITES,
    .run = run,
};
