#include "commands/dataset_warnings.h"
#include "commands/summary.h"
#include "geometry/orbit.h"
#include "scene/gallery.h"
#include "scene/scene_file.h"

#include <stdlib.h>

typedef struct {
    shoal_dataset_request files;
    uint64_t orbit;
    bool depth;
} settings;

static const settings defaults = {.orbit = SHOAL_NOT_GIVEN};

#define AT(member) offsetof(settings, member)

static const shoal_option options[] = {
    {"views", "DATASET", SHOAL_OPTION_TEXT, AT(files.path), "draw what each of its cameras sees"},
    {"orbit", "N", SHOAL_OPTION_COUNT, AT(orbit), "or draw this many views round the scene"},
    {"depth", NULL, SHOAL_OPTION_FLAG, AT(depth), "also write the median depth and its spread"},
    {"change", NULL, SHOAL_OPTION_FLAG, AT(files.needs_photographs),
     "also write where each photograph differs from the scene"},
    {"images", "DIR", SHOAL_OPTION_TEXT, AT(files.images),
     "the photographs, if they are not with the cameras"},
    {"masks", "DIR", SHOAL_OPTION_TEXT, AT(files.masks),
     "pictures that are black where a change is to be ignored"},
    {0}};

static shoal_status check_options(const settings *given, shoal_error *err)
{
    const bool orbits = given->orbit != SHOAL_NOT_GIVEN;
    if (orbits == (given->files.path != NULL))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "give either --views DATASET or --orbit N");
    if (orbits && (given->orbit == 0 || given->orbit > SHOAL_MOST_VIEWS))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--orbit takes 1 to %d", SHOAL_MOST_VIEWS);
    if (orbits && (given->files.needs_photographs || given->files.images || given->files.masks))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "an orbit has no photographs; --change, --images and --masks go with --views");
    return SHOAL_OK;
}

static shoal_status make_orbit(const shoal_scene *scene, const shoal_view_list *seen, size_t count,
                               shoal_dataset *orbit, shoal_error *err)
{
    orbit->views = calloc(count, sizeof *orbit->views);
    orbit->cameras = calloc(count, sizeof *orbit->cameras);
    if (!orbit->views || !orbit->cameras) return SHOAL_NO_MEMORY(err, "an orbit");
    for (; orbit->count < count; orbit->count++) {
        char *stem;
        if (asprintf(&stem, "orbit-%0*zu", count > 10000 ? 6 : 4, orbit->count) < 0)
            return SHOAL_NO_MEMORY(err, "an orbit");
        orbit->views[orbit->count].stem = stem;
    }
    return shoal_orbit_make(&scene->frame.box, seen->cameras, seen->count, orbit->cameras, count, err);
}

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

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    const settings *given = call->settings;
    const shoal_team *team = call->team;
    shoal_device_wish wish;
    shoal_device *device = NULL;
    shoal_scene scene = {0};
    shoal_view_list seen = {0};
    shoal_dataset dataset = {0};
    const shoal_gallery gallery = {&dataset, call->common.run.output, given->depth,
                                   given->files.needs_photographs};
    double seconds;

    shoal_status status = check_options(given, err);
    if (!status) status = shoal_command_wish(call, false, &wish, err);
    if (!status && given->files.path) status = shoal_dataset_read(&given->files, &dataset, err);
    if ((status = shoal_team_agree(team, status, err))) goto done;
    if ((status = shoal_device_open(team, &wish, &device, err))) goto done;
    if ((status = shoal_scene_load(device, call->operands[0], &scene, &seen, err))) goto done;
    if (!given->files.path) status = make_orbit(&scene, &seen, given->orbit, &dataset, err);
    if (!status && team->rank == 0) status = shoal_gallery_check(&gallery, call->common.run.force, err);
    if (!status) status = shoal_device_wait(device, err);
    if ((status = shoal_team_agree(team, status, err))) goto done;
    const shoal_job job = {.device = device};
    shoal_progress progress = shoal_progress_start(&job, call->common.run.quiet);
    shoal_dataset_warn(&dataset, &progress);

    const double kernel_seconds = shoal_device_get_usage(device).kernel_seconds;
    if (!(status = shoal_gallery_draw(&gallery, &scene, &seconds, err)))
        summarise(call, &scene, dataset.count, seconds,
                  shoal_device_get_usage(device).kernel_seconds - kernel_seconds);
done:
    shoal_dataset_free(&dataset);
    shoal_view_list_free(&seen);
    shoal_scene_free(&scene);
    shoal_device_close(&device);
    return status;
}

const shoal_command shoal_render_command = {
    .name = "render",
    .usage = "SCENE.h5 -o DIR (--views DATASET | --orbit N) [--depth] [--change]",
    .summary = "Draw pictures, depth maps and change maps of a scene.",
    .example = "shoal render scene.h5 --orbit 60 --depth -o pictures",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_USES_DEVICE,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
