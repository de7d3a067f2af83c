#include "commands/mesh_input.h"
#include "core/clock.h"
#include "io/dataset.h"
#include "io/folders.h"
#include "io/store_array.h"

#include <stdlib.h>
#include <string.h>

static const shoal_film_options defaults = {.frames = SHOAL_NOT_GIVEN};
static const shoal_option options[] = {SHOAL_FILM_OPTIONS(0), {0}};

typedef struct {
    const shoal_call *call;
    shoal_film film;
    shoal_mesh_input input;
    uint64_t frame; /* that the mesh's points on the host are of */
    double seconds;
} playing;

static shoal_status go_to(playing *p, uint64_t frame, shoal_error *err)
{
    if (frame == p->frame) return SHOAL_OK;
    const double start = shoal_clock_seconds();
    shoal_status status = shoal_body_pose(&p->input.body, shoal_film_moment(&p->film, p->frame = frame), err);
    if (!status) status = shoal_body_read_points(&p->input.body, p->input.mesh.points.items, err);
    p->seconds += shoal_clock_seconds() - start;
    return status;
}

static shoal_status read_vertices(const shoal_slab_source *self, shoal_slab slab, void *values,
                                  shoal_error *err)
{
    playing *p = (playing *)self->context;
    const shoal_vec3 *points = p->input.mesh.points.items;
    const shoal_range frames = slab.along[0], rows = slab.along[1], axes = slab.along[2];
    shoal_status status = SHOAL_OK;
    for (uint64_t frame = frames.first;
         frame < frames.first + frames.count && !(status = go_to(p, frame, err)); frame++)
        for (uint64_t row = rows.first; row < rows.first + rows.count; row++)
            values = mempcpy(values, points[row].at + axes.first, axes.count * sizeof(double));
    return status;
}

static shoal_status write_store(void *source, shoal_store *store, shoal_error *err)
{
    static const shoal_field fraction = {"frames", "fraction", SHOAL_FLOAT64, "1",
                                         "on the scale of the keys"},
                             corners = {
                                 "mesh", "triangles", SHOAL_UINT32, "1", "three vertices, counted from 0", 3};
    const playing *p = source;
    const shoal_team *team = p->call->team;
    const shoal_mesh *mesh = &p->input.mesh;
    const shoal_range frames = {0, team->rank == 0 ? p->film.frames : 0},
                      triangles = {0, team->rank == 0 ? mesh->triangles.count : 0};
    const shoal_shape shape = {SHOAL_FLOAT64, 3, {p->film.frames, mesh->points.count, 3}};
    double *fractions = calloc(frames.count + 1, sizeof *fractions);
    uint32_t(*indices)[3] = calloc(triangles.count + 1, sizeof *indices);
    shoal_status status =
        shoal_team_agree(team, fractions && indices ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the frames"), err);
    for (uint64_t i = 0; !status && i < frames.count; i++)
        fractions[i] = shoal_film_moment(&p->film, i).fraction;
    for (uint64_t i = 0; !status && i < triangles.count; i++)
        memcpy(indices[i], ((const shoal_triangle *)mesh->triangles.items)[i].points, sizeof *indices);
    if (!status) status = shoal_store_write(store, &fraction, p->film.frames, frames, fractions, err);
    if (!status) status = shoal_store_write(store, &corners, mesh->triangles.count, triangles, indices, err);
    if (!status)
        status = shoal_store_put_array(store, "/frames/vertices", p->call->common.run.command,
                                       &(shoal_slab_source){shape, read_vertices, p}, err);
    free(fractions);
    free(indices);
    return status;
}

static bool is_store(const char *output)
{
    return shoal_file_has_extension(output, ".h5") || shoal_file_has_extension(output, ".hdf5");
}

/* With --frames, OUT.obj stands for OUT-0000.obj and on. */
static shoal_path name_frame(const playing *p, uint64_t frame)
{
    const char *output = p->call->common.run.output, *extension = shoal_path_extension(output);
    if (is_store(output) || ((const shoal_film_options *)p->call->settings)->fraction)
        return shoal_path_format("%s", output);
    const shoal_path stem = shoal_path_format("%.*s", (int)(extension - output), output);
    return shoal_path_format("%s%s", shoal_numbered_stem(stem.text, frame, p->film.frames).text, extension);
}

static shoal_status check_outputs(const playing *p, shoal_error *err)
{
    const char *output = p->call->common.run.output;
    if (p->film.frames == 0) return SHOAL_FAIL(err, SHOAL_EINPUT, "give either --fraction F or --frames N");
    if (!is_store(output) && !shoal_file_has_extension(output, ".obj") &&
        !shoal_file_has_extension(output, ".ply"))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s: the format follows the extension, which must be .obj, .ply or .h5", output);
    shoal_status status = SHOAL_OK;
    for (uint64_t frame = 0;
         !status && p->call->team->rank == 0 && frame < (is_store(output) ? 1 : p->film.frames); frame++) {
        const shoal_path name = name_frame(p, frame);
        shoal_call one = *p->call;
        one.common.run.output = name.text;
        status = shoal_command_check_output(&one, err);
    }
    return status;
}

static shoal_status write_files(playing *p, shoal_error *err)
{
    const shoal_team *team = p->call->team;
    shoal_status status = SHOAL_OK;
    for (uint64_t frame = (uint64_t)team->rank; !status && frame < p->film.frames;
         frame += (uint64_t)team->size)
        if (!(status = go_to(p, frame, err)))
            status = shoal_mesh_write(name_frame(p, frame).text, &p->input.mesh, err);
    return shoal_team_agree(team, status, err);
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    playing p = {call};
    shoal_status status = shoal_film_parse(call->settings, &p.film, err);
    if (!status) status = check_outputs(&p, err);
    if ((status = shoal_team_agree(call->team, status, err))) return status;
    status = shoal_mesh_input_open(call, (shoal_mesh_request){call->operands[0], .accepts_bare_points = true},
                                   &p.film, NULL, &p.input, err);
    if (!status)
        status = is_store(call->common.run.output)
                     ? shoal_mesh_input_write_store(call, &p.input, "animate", "frame", p.film.frames,
                                                    (shoal_contents){write_store, &p}, err)
                     : write_files(&p, err);
    if (!status) {
        json_object *summary = json_object_new_object();
        shoal_summary_count(summary, "frames", p.film.frames);
        shoal_mesh_input_summarise(call, &p.input, p.seconds, summary);
    }
    shoal_mesh_input_close(&p.input);
    return status;
}

const shoal_command shoal_animate_command = {
    .name = "animate",
    .usage = "MODEL -o OUT.obj|OUT.ply|OUT.h5 (--fraction F | --frames N)",
    .summary = "Work out the keyframe animation of an X3D or VRML model.\n"
               "With --frames, OUT.obj stands for OUT-0000.obj and on, and OUT.h5 holds every frame.",
    .example = "shoal animate worm.x3dv --frames 100 -o worm.h5",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_USES_DEVICE,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
