#include "commands/mesh_input.h"

#include "commands/warnings.h"
#include "core/quantity.h"
#include "core/tasks.h"
#include "io/dataset.h"

shoal_status shoal_film_parse(const shoal_film_options *given, shoal_film *film, shoal_error *err)
{
    const bool has_frames = given->frames != SHOAL_NOT_GIVEN;
    *film = (shoal_film){has_frames ? given->frames : given->fraction != NULL, {0, given->clock}};
    if (has_frames && given->fraction)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "give either --fraction F or --frames N");
    if (has_frames && (given->frames == 0 || given->frames > SHOAL_MOST_VIEWS))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--frames takes 1 to %d", SHOAL_MOST_VIEWS);
    if (given->fraction && !shoal_parse_real(given->fraction, &film->moment.fraction))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--fraction takes a number, such as 0.25, not '%s'",
                          given->fraction);
    if (given->clock && film->frames == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--clock goes with --fraction or --frames");
    return SHOAL_OK;
}

typedef struct {
    const shoal_mesh_request *request;
    shoal_mesh *mesh;
    shoal_tree *tree; /* to build too, or NULL */
} errand;

static shoal_status read_mesh(void *context, size_t index, shoal_error *err)
{
    const errand *e = context;
    (void)index;
    const shoal_status status = shoal_mesh_read(e->request, e->mesh, err);
    if (!status && e->tree) return shoal_tree_build(e->mesh, e->tree, err);
    if (status || !e->request->wants_animation || e->mesh->animation.parts.count > 0) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "%s has no animation: no interpolator has a ROUTE to a shape's Coordinate or Transform",
                      e->request->path);
}

shoal_status shoal_mesh_input_end_startup(shoal_mesh_input *input, shoal_error *err)
{
    const shoal_status status = shoal_device_wait(input->device, err);
    input->startup_kernel_seconds = shoal_device_get_usage(input->device).kernel_seconds;
    return status;
}

shoal_status shoal_mesh_input_open(const shoal_call *call, shoal_mesh_request request, const shoal_film *film,
                                   shoal_compilation *search, shoal_mesh_input *input, shoal_error *err)
{
    shoal_mesh *mesh = &input->mesh;
    errand job = {&request, mesh, search && film->frames == 0 ? &input->body.tree : NULL};
    shoal_program *program;
    shoal_device_wish wish;
    shoal_tasks *reading = NULL;
    shoal_error of_reading;
    request.wants_animation = film->frames > 0;
    shoal_status status = shoal_command_wish(call, true, &wish, err);
    if (!status) status = shoal_tasks_start(read_mesh, &job, 1, &reading, err);
    if (!(status = shoal_team_agree(call->team, status, err)))
        status = shoal_device_open(call->team, &wish, &input->device, err);
    if (!status) status = shoal_body_compile(input->device, &program, err);
    if (!status && search) status = search(input->device, &program, err);
    const shoal_status read = shoal_tasks_finish(&reading, &of_reading);
    if (read) *err = of_reading;
    if ((status = shoal_team_agree(call->team, read ? read : status, err))) return status;

    if (film->frames > 0 && !film->moment.is_of_clock && shoal_animation_has_drivers(&mesh->animation))
        shoal_error_append(&mesh->warning,
                           "%s retimes its animation with a ScalarInterpolator, which only --clock follows\n",
                           request.path);
    shoal_warn_lines(input->device, mesh->warning.message);
    if ((status = shoal_body_open(input->device, mesh, &input->body, err))) return status;
    if (film->frames > 0 && !(status = shoal_body_pose(&input->body, shoal_film_moment(film, 0), err)))
        status = shoal_body_read_points(&input->body, mesh->points.items, err);
    if (!status && search) status = shoal_body_index(&input->body, err);
    if (!status) status = shoal_mesh_input_end_startup(input, err);
    return shoal_team_agree(call->team, status, err);
}

void shoal_mesh_input_close(shoal_mesh_input *input)
{
    shoal_body_close(&input->body);
    shoal_mesh_free(&input->mesh);
    shoal_device_close(&input->device);
}

shoal_status shoal_mesh_input_write_store(const shoal_call *call, const shoal_mesh_input *input,
                                          const char *kind, const char *step_name, uint64_t steps,
                                          shoal_contents contents, shoal_error *err)
{
    const shoal_path output = shoal_path_follow(call->common.run.output),
                     folder = shoal_partial_folder(output.text);
    shoal_record record;
    int lock = -1;
    shoal_job_describe(&(shoal_job){kind, "", step_name, steps, input->device}, &call->common.run, &record);
    record.step = steps;
    shoal_status status = shoal_team_agree(
        call->team, call->team->rank == 0 ? shoal_partial_claim(folder.text, &lock, err) : SHOAL_OK, err);
    if (!status) status = shoal_partial_write(call->team, folder.text, &record, contents, output.text, err);
    shoal_partial_release(folder.text, &lock);
    return status;
}

void shoal_mesh_input_summarise(const shoal_call *call, const shoal_mesh_input *input, double compute_seconds,
                                json_object *summary)
{
    double times[] = {compute_seconds,
                      shoal_device_get_usage(input->device).kernel_seconds - input->startup_kernel_seconds};
    shoal_team_max(call->team, times, SHOAL_LEN(times));
    if (call->common.run.output) shoal_summary_text(summary, "output", call->common.run.output);
    shoal_summary_count(summary, "vertices", input->mesh.points.count);
    shoal_summary_count(summary, "triangles", input->mesh.triangles.count);
    shoal_summary_count(summary, "ranks", (uint64_t)call->team->size);
    shoal_summary_work(summary, input->device, times[0]);
    shoal_summary_real(summary, "device_seconds", times[1]);
    shoal_summary_finish(call, summary);
}
