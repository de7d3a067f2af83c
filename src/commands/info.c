#include "commands/summary.h"
#include "io/partial.h"

static json_object *describe_columns(const shoal_vector *columns)
{
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < columns->count; i++) {
        const shoal_column *column = (const shoal_column *)columns->items + i;
        json_object *entry = json_object_new_object();
        shoal_summary_text(entry, "path", column->path);
        shoal_summary_count(entry, "rows", column->rows);
        shoal_summary_text(entry, "units", column->unit);
        json_object_array_add(list, entry);
    }
    return list;
}

static void summarise(const shoal_call *call, const char *path, const shoal_record *record,
                      const shoal_vector *columns)
{
    json_object *summary = json_object_new_object();
    const shoal_path folder = shoal_partial_folder(path);
    shoal_summary_text(summary, "file", path);
    shoal_summary_text(summary, "kind", record->kind);
    shoal_summary_flag(summary, "complete", record->step == record->steps);
    shoal_summary_text(summary, "step_name", record->step_name);
    shoal_summary_count(summary, "step", record->step);
    shoal_summary_count(summary, "steps", record->steps);
    if (shoal_partial_list(folder.text).count > 0)
        shoal_summary_text(summary, "unfinished_work", folder.text);
    shoal_summary_text(summary, "command", record->command);
    shoal_summary_text(summary, "settings", record->settings);
    shoal_summary_count(summary, "ranks", record->ranks);
    shoal_summary_text(summary, "device", record->device);
    shoal_summary_text(summary, "shoal_version", record->shoal_version);
    shoal_summary_count(summary, "format_version", record->format_version);
    json_object_object_add(summary, "columns", describe_columns(columns));
    shoal_summary_finish(call, summary);
}

static shoal_status inspect(const shoal_call *call, shoal_error *err)
{
    shoal_store *store;
    shoal_record record;
    shoal_path opened;
    shoal_vector columns = {0};
    shoal_status status = shoal_partial_open_run(call->operands[0], &store, &record, &opened, err);
    if (!status) status = shoal_store_list(store, &columns, err);
    if (!status) summarise(call, opened.text, &record, &columns);
    shoal_vector_free(&columns);
    shoal_store_close(&store);
    return status;
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    return shoal_team_agree(call->team, call->team->rank == 0 ? inspect(call, err) : SHOAL_OK, err);
}

const shoal_command shoal_info_command = {
    .name = "info",
    .usage = "FILE.h5",
    .summary = "Show what a result holds, how it was made and whether it is complete.\n"
               "Every checksum is tested. For a run that has not finished, this reads its latest checkpoint.",
    .example = "shoal info run.h5",
    .operand_count = 1,
    .run = run,
};
