#include "commands/export.h"
#include "io/files.h"
#include "io/particle_csv.h"

static shoal_status write_particles(const shoal_export_source *source, const char *path, json_object *summary,
                                    shoal_error *err)
{
    shoal_output output;
    uint64_t rows = 0;
    shoal_status status = shoal_output_open(path, &output, err);
    if (!status && (status = shoal_particle_csv_write(source->store, output.stream, &rows, err)))
        shoal_error_prefix(err, "%s", source->path);
    shoal_summary_count(summary, "rows", rows);
    return shoal_output_close(&output, status, err);
}

static shoal_status write_run(const shoal_call *call, const shoal_export_source *source, json_object *summary,
                              shoal_error *err)
{
    const shoal_status status =
        call->team->rank == 0 ? write_particles(source, call->common.run.output, summary, err) : SHOAL_OK;
    return shoal_team_agree(call->team, status, err);
}

const shoal_exporter shoal_track_exporter = {"track", {".csv"}, write_run};
