#include "commands/export.h"

#include "io/files.h"

#include <string.h>

static const shoal_exporter *const exporters[] = {&shoal_track_exporter, &shoal_twiss_exporter,
                                                  &shoal_scene_exporter, &shoal_localize_exporter,
                                                  &shoal_image_exporter};

static const shoal_export_settings defaults;

#define AT(member) offsetof(shoal_export_settings, member)

static const shoal_option options[] = {
    {"table", "NAME", SHOAL_OPTION_TEXT, AT(table),
     "particles, losses, grid, aperture, tunes, moments, trajectories; path, cloud; histogram, mean, "
     "corners"},
    {"points", NULL, SHOAL_OPTION_FLAG, AT(points), "of a scene: its points alone, without triangles"},
    {"fragments", NULL, SHOAL_OPTION_FLAG, AT(fragments),
     "of a scene: also the tiny pieces, and those few views saw"},
    {0}};

static shoal_status check_extension(const shoal_exporter *exporter, const char *output, shoal_error *err)
{
    const char *const *extensions = exporter->extensions;
    for (size_t i = 0; extensions[i]; i++)
        if (shoal_file_has_extension(output, extensions[i])) return SHOAL_OK;
    shoal_error_set(err, "%s: the format follows the extension, which for a result of shoal %s must be",
                    output, exporter->kind);
    for (size_t i = 0; extensions[i]; i++) shoal_error_append(err, "%s %s", i ? " or" : "", extensions[i]);
    return SHOAL_EINPUT;
}

static shoal_status convert(const shoal_call *call, const shoal_result *source, json_object *summary,
                            shoal_error *err)
{
    for (size_t i = 0; i < SHOAL_LEN(exporters); i++) {
        if (strcmp(exporters[i]->kind, source->record->kind) != 0) continue;
        const shoal_status status = check_extension(exporters[i], call->common.run.output, err);
        return status ? status : exporters[i]->write(call, source, summary, err);
    }
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s was made by shoal %s, whose results have no export",
                      source->path, source->record->kind);
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    return shoal_result_convert(call, convert, err);
}

const shoal_command shoal_export_command = {
    .name = "export",
    .usage = "FILE.h5 -o OUT.csv|OUT.ply|OUT.tum",
    .summary = "Write a result in another format: a run's tables as CSV, a robot's path as TUM, or a scene "
               "as a mesh.\n"
               "For a run that has not finished, this reads its latest checkpoint.",
    .example = "shoal export run.h5 -o particles.csv",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_USES_DEVICE,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
