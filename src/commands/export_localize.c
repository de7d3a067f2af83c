#include "commands/export.h"
#include "io/localize_tables.h"

#include <string.h>

/* The TUM RGB-D benchmark's lines of time, position and quaternion. */
static shoal_status write_tum(const shoal_call *call, const shoal_result *source, json_object *summary,
                              shoal_error *err)
{
    const char *table = ((const shoal_export_settings *)call->settings)->table;
    if (table && strcmp(table, "path") != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "the TUM format holds only the path; write other tables as .csv");
    shoal_row_reader reader = shoal_path_reader(shoal_segments_of(source->path, source->record));
    shoal_output output;
    uint64_t rows = 0;
    const shoal_status status = shoal_output_open(call->common.run.output, &output, err);
    if (status) return status;
    for (; shoal_row_reader_next(&reader, err); rows++) {
        const shoal_pose pose = shoal_path_pose(&reader);
        fprintf(output.stream, "%.9f %.9f %.9f 0 0 0 %.12f %.12f\n", reader.at[SHOAL_PATH_TIME], pose.x,
                pose.y, sin(pose.theta / 2), cos(pose.theta / 2));
    }
    shoal_summary_text(summary, "table", "path");
    shoal_summary_count(summary, "rows", rows);
    return shoal_output_close(&output, shoal_row_reader_close(&reader), err);
}

static shoal_status write_run(const shoal_call *call, const shoal_result *source, json_object *summary,
                              shoal_error *err)
{
    if (shoal_file_has_extension(call->common.run.output, ".csv"))
        return shoal_export_table(call, source, summary, err);
    return shoal_team_agree(call->team,
                            call->team->rank == 0 ? write_tum(call, source, summary, err) : SHOAL_OK, err);
}

const shoal_exporter shoal_localize_exporter = {"localize", {".csv", ".tum", ".txt"}, write_run};
