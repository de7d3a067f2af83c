#include "commands/export.h"
#include "scene/scene_file.h"
#include "scene/surface_file.h"

static void summarise(const shoal_call *call, const shoal_device *device, const shoal_ply *ply,
                      double seconds, json_object *summary)
{
    if (call->team->rank == 0 && ply->points == 0)
        fputs("shoal: warning: the scene has no surface inside its box, so the file is empty\n", stderr);
    shoal_summary_count(summary, "points", ply->points);
    shoal_summary_count(summary, "triangles", ply->triangles);
    shoal_summary_work(summary, device, seconds);
}

static shoal_status write_surface(const shoal_call *call, const shoal_result *source, json_object *summary,
                                  shoal_error *err)
{
    const shoal_export_settings *given = call->settings;
    shoal_device_wish wish;
    shoal_device *device = NULL;
    shoal_scene scene = {0};
    shoal_view_list views = {0};
    shoal_surface surface = {0};
    shoal_ply ply;
    shoal_status status = shoal_team_agree(call->team, shoal_command_wish(call, false, &wish, err), err);
    if (status) goto done;
    if ((status = shoal_device_open(call->team, &wish, &device, err))) goto done;
    if ((status = shoal_scene_load(device, source->path, &scene, &views, err))) goto done;
    const double started = shoal_device_working_seconds(device);
    if ((status = shoal_surface_find(&scene, &views, &surface, err))) goto done;
    const double seconds = shoal_device_working_seconds(device) - started;
    if ((status = shoal_surface_write(&surface, call->common.run.output,
                                      (shoal_surface_wish){!given->points, given->fragments}, &ply, err)))
        goto done;
    if (!(status = shoal_team_agree(call->team, shoal_device_wait(device, err), err)))
        summarise(call, device, &ply, seconds, summary);
done:
    shoal_surface_free(&surface);
    shoal_view_list_free(&views);
    shoal_scene_free(&scene);
    shoal_device_close(&device);
    return status;
}

const shoal_exporter shoal_scene_exporter = {"reconstruct", {".ply"}, write_surface};
