#include "commands/render.h"
#include "commands/warnings.h"
#include "scene/artist.h"
#include "scene/scene_file.h"

static void summarise(const shoal_call *call, const shoal_scene *scene, size_t views, double seconds,
                      double kernel_seconds)
{
    double times[] = {seconds, kernel_seconds};
    shoal_team_max(call->team, times, SHOAL_LEN(times));
    json_object *summary = json_object_new_object();
    shoal_summary_text(summary, "output", call->common.run.output);
    shoal_summary_count(summary, "views", views);
    shoal_summary_count(summary, "ranks", (uint64_t)call->team->size);
    shoal_summary_text(summary, "device", shoal_device_get_traits(scene->device)->name);
    shoal_summary_count(summary, "bytes_exchanged", shoal_team_sum(call->team, scene->bytes_sent));
    shoal_summary_real(summary, "device_seconds", times[1]);
    shoal_summary_real(summary, "compute_seconds", times[0]);
    shoal_summary_finish(call, summary);
}

shoal_status shoal_render_scene(const shoal_call *call, shoal_dataset *views, shoal_error *err)
{
    const shoal_render_settings *given = call->settings;
    const shoal_team *team = call->team;
    shoal_device_wish wish;
    shoal_device *device = NULL;
    shoal_scene scene = {0};
    shoal_view_list seen = {0};
    const shoal_gallery gallery = {views,
                                   call->common.run.output,
                                   {true, given->depth, given->depth, given->files.needs_photographs},
                                   call->common.run.quiet};
    double seconds;

    shoal_status status = shoal_team_agree(team, shoal_command_wish(call, false, &wish, err), err);
    if (status || (status = shoal_device_open(team, &wish, &device, err))) goto done;
    if ((status = shoal_scene_load(device, call->operands[0], &scene, &seen, err))) goto done;
    if (!given->files.path)
        status =
            shoal_orbit_make(&scene.frame.box, seen.cameras, seen.count, views->cameras, views->count, err);
    if (!status && team->rank == 0) status = shoal_gallery_check(&gallery, call->common.run.force, err);
    if (!status) status = shoal_device_wait(device, err);
    if ((status = shoal_team_agree(team, status, err))) goto done;
    shoal_warn_lines(device, views->warning);

    const double kernel_seconds = shoal_device_get_usage(device).kernel_seconds;
    if (!(status = shoal_scene_fill_gallery(&scene, &gallery, &seconds, err)))
        summarise(call, &scene, views->count, seconds,
                  shoal_device_get_usage(device).kernel_seconds - kernel_seconds);
done:
    shoal_view_list_free(&seen);
    shoal_scene_free(&scene);
    shoal_device_close(&device);
    return status;
}
