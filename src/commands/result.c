#include "commands/result.h"

#include "io/partial.h"

#include <inttypes.h>

/* One rank chooses the state, lest a run that is going on offer the others a later one. */
static shoal_status open_source(const shoal_call *call, shoal_store **store, shoal_record *record,
                                shoal_path *opened, shoal_error *err)
{
    const shoal_team *team = call->team;
    shoal_status status = team->rank == 0 ? shoal_command_check_output(call, err) : SHOAL_OK;
    if (!status && team->rank == 0)
        status = shoal_partial_open_run(call->operands[0], store, record, opened, err);
    if ((status = shoal_team_agree(team, status, err))) return status;
    shoal_team_broadcast(team, opened, sizeof *opened);
    if (team->rank != 0 && (status = shoal_record_open(opened->text, store, record, err)))
        shoal_error_prefix(err, "%s", opened->text);
    return shoal_team_agree(team, status, err);
}

static void summarise(const shoal_call *call, const shoal_result *source, json_object *summary)
{
    const shoal_record *record = source->record;
    const bool is_complete = record->step == record->steps;
    if (!is_complete && call->team->rank == 0)
        fprintf(stderr, "shoal: warning: the run is unfinished; this is %s %" PRIu64 " of %" PRIu64 "\n",
                record->step_name, record->step, record->steps);
    shoal_summary_text(summary, "source", source->path);
    shoal_summary_flag(summary, "complete", is_complete);
    shoal_summary_finish(call, summary);
}

shoal_status shoal_result_convert(const shoal_call *call, shoal_conversion *convert, shoal_error *err)
{
    shoal_record record = {0};
    shoal_path opened = {0};
    shoal_result source = {NULL, opened.text, &record};
    json_object *summary = json_object_new_object();
    shoal_summary_text(summary, "output", call->common.run.output);
    shoal_status status = open_source(call, &source.store, &record, &opened, err);
    if (!status) status = convert(call, &source, summary, err);
    if (status)
        json_object_put(summary);
    else
        summarise(call, &source, summary);
    shoal_store_close(&source.store);
    return status;
}
