#include "commands/render.h"
#include "commands/warnings.h"
#include "core/clock.h"
#include "io/colmap_write.h"
#include "io/folders.h"
#include "mesh/samples.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SPARSE_POINTS = 4096 };

/* The same cameras in every frame. */
typedef struct {
    const shoal_dataset *views;
    const char *model_folder, *suffix; /* the first is NULL if no model is written */
    shoal_dataset shots;
    shoal_gallery gallery;
} series;

typedef struct {
    const shoal_call *call;
    const shoal_mesh_render_options *given;
    shoal_staging staging;
    shoal_mesh_input input;
    series series[2];
    uint64_t frames;
} production;

/* With --frames, each has a folder of its own under the output. */
static shoal_path frame_folder(const production *p, const char *output, uint64_t frame)
{
    return shoal_path_join(output, p->given->film.frames == SHOAL_NOT_GIVEN
                                       ? ""
                                       : shoal_numbered_stem("frame", frame, p->frames).text);
}

static shoal_path model_folder(const production *p, const series *s, uint64_t frame)
{
    return shoal_path_join(frame_folder(p, p->call->common.run.output, frame).text, s->model_folder);
}

/* The ranks share the frames. */
static shoal_status find_box(production *p, shoal_box *box, shoal_error *err)
{
    const shoal_team *team = p->call->team;
    shoal_status status = SHOAL_OK;
    *box = shoal_mesh_box(&p->input.mesh);
    for (uint64_t frame = 1 + (uint64_t)team->rank; !status && frame < p->frames;
         frame += (uint64_t)team->size)
        if (!(status = shoal_body_pose(&p->input.body, shoal_film_moment(&p->staging.film, frame), err)))
            status = shoal_body_include(&p->input.body, box, err);
    box->low = shoal_vec3_scale(-1, box->low);
    shoal_team_max(team, box->low.at, 3);
    shoal_team_max(team, box->high.at, 3);
    box->low = shoal_vec3_scale(-1, box->low);
    return shoal_team_agree(team, status, err);
}

/* Of a sphere about the box's middle that holds the mesh, with a margin. That of a still mesh can be tighter.
 */
static double find_radius(const production *p, const shoal_box *box)
{
    const shoal_vec3 *points = p->input.mesh.points.items, middle = shoal_box_middle(box);
    double farthest = 0;
    for (size_t i = 0; p->frames == 1 && i < p->input.mesh.points.count; i++)
        farthest = fmax(farthest, shoal_vec3_length(shoal_vec3_minus(points[i], middle)));
    return 1.05 * fmin(shoal_box_radius(box), farthest > 0 ? farthest : INFINITY);
}

static shoal_status list_shots(const production *p, series *s, shoal_error *err)
{
    const size_t count = s->views->count;
    if (count * p->frames > SHOAL_MOST_VIEWS)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%zu views of %" PRIu64 " frames are more than the limit of %d pictures", count,
                          p->frames, SHOAL_MOST_VIEWS);
    s->gallery.dataset = &s->shots;
    if (count == 0) return SHOAL_OK;
    shoal_status status = shoal_dataset_make(count * p->frames, &s->shots, err);
    for (size_t i = 0; !status && i < count * p->frames; i++) {
        s->shots.cameras[i] = s->views->cameras[i % count];
        status = shoal_view_set_stem(
            &s->shots.views[i],
            shoal_path_join(frame_folder(p, "", i / count).text, s->views->views[i % count].stem).text, err);
    }
    s->gallery.folder = p->call->common.run.output;
    s->gallery.inputs = p->input.mesh.pictures.items;
    s->gallery.input_count = p->input.mesh.pictures.count;
    s->gallery.is_quiet = p->call->common.run.quiet;
    return status;
}

static shoal_status check_model(const production *p, const char *folder, shoal_error *err)
{
    const shoal_path rival = shoal_colmap_find_rival(folder);
    if (*rival.text)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s belongs to another COLMAP model; give -o another folder",
                          rival.text);
    const char *source = p->series[0].views->model_folder.text;
    shoal_status status = SHOAL_OK;
    for (int file = 0; !status && file < SHOAL_COLMAP_FILES; file++) {
        const shoal_path input = shoal_colmap_text_path(source, file);
        status =
            shoal_gallery_check_file(shoal_colmap_text_path(folder, file).text, &(const char *){input.text},
                                     *source != '\0', p->call->common.run.force, err);
    }
    return status;
}

static shoal_status check_light_name(const production *p, shoal_error *err)
{
    const shoal_dataset *views = p->series[0].views;
    const bool has_both = p->given->light_depth && p->series[0].gallery.wants[SHOAL_MAP_DEPTH];
    for (size_t i = 0; has_both && i < views->count; i++)
        if (strcmp(views->views[i].stem, p->series[1].views->views->stem) == 0)
            return SHOAL_FAIL(
                err, SHOAL_EINPUT,
                "--light-depth: light.depth.tif is the depth of the view %s too; rename that view",
                views->views[i].name);
    return SHOAL_OK;
}

static shoal_status check_outputs(const production *p, shoal_error *err)
{
    const shoal_run_options *run = &p->call->common.run;
    shoal_status status = check_light_name(p, err);
    /* The views know the photographs that they came with, which the shots do not. */
    shoal_gallery beside_photographs = p->series[0].gallery;
    beside_photographs.dataset = p->series[0].views;
    if (!status && p->given->film.frames == SHOAL_NOT_GIVEN)
        status = shoal_gallery_check(&beside_photographs, true, err);
    for (const series *s = p->series; s < p->series + SHOAL_LEN(p->series); s++) {
        for (uint64_t frame = 0; !status && s->model_folder && s->shots.count > 0 && frame < p->frames;
             frame++)
            status = check_model(p, model_folder(p, s, frame).text, err);
        if (!status) status = shoal_gallery_check(&s->gallery, run->force, err);
    }
    for (uint64_t i = 0; !status && p->given->cubes && i < p->frames * SHOAL_CUBE_FILES; i++) {
        const shoal_path folder = frame_folder(p, run->output, i / SHOAL_CUBE_FILES);
        if (!(status = shoal_folder_make(folder.text, err)))
            status = shoal_gallery_check_file(shoal_cubes_path(folder.text, (int)(i % SHOAL_CUBE_FILES)).text,
                                              &p->given->cubes, 1, run->force, err);
    }
    return status;
}

/* Only a still mesh has its points on the host, to give a model its sparse points. */
static shoal_status write_models(const production *p, const series *s, shoal_error *err)
{
    const shoal_team *team = p->call->team;
    const size_t count = p->frames == 1 && s == p->series && team->rank == 0 ? SPARSE_POINTS : 0;
    shoal_vec3 *points = NULL;
    shoal_status status = count ? shoal_mesh_sample(&p->input.mesh, count, &points, err) : SHOAL_OK;
    for (uint64_t frame = (uint64_t)team->rank; !status && frame < p->frames; frame += (uint64_t)team->size)
        status = shoal_colmap_write(model_folder(p, s, frame).text, s->views, s->suffix, points, count, err);
    free(points);
    return shoal_team_agree(team, status, err);
}

static shoal_status draw(production *p, shoal_painter *painter, double *startup_seconds, shoal_error *err)
{
    const double started_at = p->call->common.run.started_at;
    shoal_status status = SHOAL_OK;
    for (const series *s = p->series; !status && s < p->series + SHOAL_LEN(p->series); s++) {
        const shoal_shots shots = {s->shots.cameras,
                                   s->shots.count,
                                   s->views->count,
                                   0,
                                   s->gallery.wants[SHOAL_MAP_COLOUR],
                                   s->gallery.wants[SHOAL_MAP_DEPTH]};
        shoal_artist artist;
        if (shots.count == 0 ||
            (status = shoal_painter_begin(painter, shots, SHOAL_MOST_EASELS, &artist, err)))
            continue;
        if (s == p->series) *startup_seconds = shoal_clock_seconds() - started_at;
        status = shoal_gallery_draw(&s->gallery, &artist, err);
        if (!status && s->model_folder) status = write_models(p, s, err);
    }
    for (uint64_t frame = 0; !status && p->given->cubes && frame < p->frames; frame++)
        status = shoal_cubes_draw(&p->staging.cubes, painter, frame,
                                  frame_folder(p, p->call->common.run.output, frame).text, err);
    return status;
}

static void summarise(const production *p, const shoal_painter *painter, double startup_seconds)
{
    const shoal_cubes *cubes = &p->staging.cubes;
    const double *light = p->staging.lighting.light.at;
    json_object *summary = json_object_new_object();
    shoal_summary_count(summary, "views", p->series[0].views->count);
    shoal_summary_count(summary, "frames", p->frames);
    shoal_summary_text(summary, "light",
                       shoal_path_format("%.15g,%.15g,%.15g", light[0], light[1], light[2]).text);
    if (cubes->count > 0) shoal_summary_count(summary, "cubes", cubes->count);
    if (cubes->depth_bits) shoal_summary_precise(summary, "near", cubes->near);
    if (cubes->depth_bits) shoal_summary_precise(summary, "far", cubes->far);
    shoal_summary_count(summary, "primary_rays", shoal_team_sum(p->call->team, painter->rays));
    if (p->series[0].views->count > 0) shoal_summary_real(summary, "first_step_seconds", startup_seconds);
    shoal_mesh_input_summarise(p->call, &p->input, painter->seconds, summary);
}

/* Such as the folder of the cameras themselves. A new model in it would hide them from every reader. */
static bool holds_other_cameras(const production *p)
{
    const shoal_path folder = frame_folder(p, p->call->common.run.output, 0);
    shoal_dataset found;
    shoal_error unused;
    const bool holds = !shoal_dataset_read(&(shoal_dataset_request){folder.text}, &found, &unused) &&
                       strcmp(found.model_folder.text, model_folder(p, p->series, 0).text) != 0;
    shoal_dataset_free(&found);
    return holds;
}

static void drop_unfit_model(production *p)
{
    const shoal_team *team = p->call->team;
    const char *cause = !shoal_colmap_can_hold(p->series[0].views) ? "it has none for these lenses"
                        : shoal_team_any(team, team->rank == 0 && holds_other_cameras(p))
                            ? "the folder has cameras already"
                            : NULL;
    if (!cause) return;
    p->series[0].model_folder = NULL;
    shoal_warn_lines(p->input.device,
                     shoal_path_format("no COLMAP model is written, since %s; give reconstruct the cameras, "
                                       "and these pictures as --images",
                                       cause)
                         .text);
}

static shoal_status prepare(production *p, shoal_dataset *views, shoal_error *err)
{
    const shoal_render_settings *settings = p->call->settings;
    shoal_box box;
    shoal_status status = find_box(p, &box, err);
    if (status) return status;
    status = shoal_staging_complete(p->given, &box, &p->staging, err);
    if (!settings->files.path)
        shoal_orbit_circle(shoal_box_middle(&box), find_radius(p, &box), &p->staging.circle, views->cameras,
                           views->count);
    shoal_warn_lines(p->input.device, views->warning);
    if (views->count > 0) drop_unfit_model(p);
    for (size_t i = 0; !status && i < SHOAL_LEN(p->series); i++) status = list_shots(p, &p->series[i], err);
    if (!status && p->call->team->rank == 0) status = check_outputs(p, err);
    if (!status) status = shoal_mesh_input_end_startup(&p->input, err);
    return shoal_team_agree(p->call->team, status, err);
}

shoal_status shoal_render_mesh(const shoal_call *call, shoal_dataset *views, shoal_error *err)
{
    const shoal_render_settings *settings = call->settings;
    production p = {call, &settings->mesh};
    const shoal_dataset from_light = {.count = p.given->light_depth,
                                      .views = &(shoal_view){.stem = "light"},
                                      .cameras = &p.staging.from_light};
    const shoal_mesh_request request = {call->operands[0], .wants_looks = true, .texture = p.given->texture};
    p.series[0] = (series){views, "sparse/0", ".png", .gallery.wants = {true, settings->depth}};
    p.series[1] = (series){&from_light, "light", ".depth.tif", .gallery.wants = {false, true}};
    double startup_seconds = 0;

    shoal_status status = shoal_team_agree(call->team, shoal_staging_parse(p.given, &p.staging, err), err);
    p.frames = shoal_max(1, p.staging.film.frames);
    if (!status)
        status = shoal_mesh_input_open(call, request, &p.staging.film, shoal_painter_compile, &p.input, err);
    if (!status) status = prepare(&p, views, err);
    shoal_painter painter = {&p.input.body, p.staging.lighting, p.staging.film};
    if (!status) status = draw(&p, &painter, &startup_seconds, err);
    if (!status) summarise(&p, &painter, startup_seconds);
    shoal_painter_close(&painter);
    for (size_t i = 0; i < SHOAL_LEN(p.series); i++) shoal_dataset_free(&p.series[i].shots);
    shoal_mesh_free(&p.staging.cube_centres);
    shoal_mesh_input_close(&p.input);
    return status;
}
