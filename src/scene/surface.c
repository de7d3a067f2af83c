#include "scene/surface.h"

#include "kernel_sources.h"
#include "primitives/scan.h"
#include "scene/render.h"

#include <stdlib.h>

enum { SPOT_BYTES = 8, TALLY_BYTES = 32, PIXEL_BYTES = 4, FEWEST_WITNESSES = 2 };

/* A rendering on its way from rank 0 to every device. */
typedef struct {
    shoal_renderer *renderer;
    void *own_depths, *own_colours;
    shoal_buffer *depths, *colours;
} relief;

/* Pixels finer than the box's farthest cells would add nothing. */
static shoal_camera coarsen(const shoal_frame *frame, shoal_camera camera)
{
    shoal_vec3 farthest;
    for (int i = 0; i < 3; i++)
        farthest.at[i] =
            fmax(camera.centre.at[i] - frame->box.low.at[i], frame->box.high.at[i] - camera.centre.at[i]);
    const double pixels_a_cell =
        fminf(camera.lens.fx, camera.lens.fy) * frame->cell_size / shoal_vec3_length(farthest);
    camera.lens = shoal_lens_shrink(
        camera.lens, (int)fmax(1, fmin(pixels_a_cell, fmin(camera.lens.width, camera.lens.height))));
    return camera;
}

static uint64_t map_bytes(const shoal_camera *camera)
{
    return PIXEL_BYTES * (uint64_t)camera->lens.width * (uint64_t)camera->lens.height;
}

static shoal_status allocate(shoal_surface *surface, const shoal_view_list *views, relief *maps,
                             shoal_error *err)
{
    const shoal_scene *scene = surface->scene;
    uint64_t bytes = PIXEL_BYTES;
    for (size_t i = 0; i < views->count; i++) {
        const shoal_camera camera = coarsen(&scene->frame, views->cameras[i]);
        bytes = shoal_max(bytes, map_bytes(&camera));
    }
    maps->own_depths = malloc(bytes);
    maps->own_colours = malloc(bytes);
    if (!maps->own_depths || !maps->own_colours) return SHOAL_NO_MEMORY(err, "a depth map");
    return SHOAL_BUFFERS_CREATE(
        scene->device, err, {&maps->depths, bytes}, {&maps->colours, bytes},
        {&surface->spots, SPOT_BYTES * scene->vertex_count},
        {&surface->tallies, TALLY_BYTES * scene->vertex_count},
        {&surface->starts, shoal_scan_bytes(scene->cell_count + 1)},
        {&surface->batch, sizeof(shoal_surface_point) * shoal_min(SHOAL_SURFACE_BATCH, scene->cell_count)});
}

static shoal_status fuse_view(shoal_surface *surface, const relief *maps, shoal_camera camera,
                              shoal_error *err)
{
    const shoal_scene *scene = surface->scene;
    const shoal_eye eye = shoal_scene_eye(scene, &camera);
    const uint64_t bytes = map_bytes(&camera);
    const shoal_rendering wanted = {
        .camera = &camera, .wants_depth = true, .colour = maps->own_colours, .depth = maps->own_depths};
    shoal_status status = shoal_team_agree(scene->team, shoal_render(maps->renderer, &wanted, err), err);
    if (status) return status;
    shoal_team_broadcast(scene->team, maps->own_depths, bytes);
    shoal_team_broadcast(scene->team, maps->own_colours, bytes);
    status = shoal_buffer_write(maps->depths, 0, bytes, maps->own_depths, err);
    if (!status) status = shoal_buffer_write(maps->colours, 0, bytes, maps->own_colours, err);
    if (!status)
        status = SHOAL_LAUNCH(surface->program, "fuse_view", scene->vertex_count, err, SHOAL_STRUCT(eye),
                              SHOAL_VALUE(float, (float)scene->frame.cell_size), SHOAL_BUFFER(maps->depths),
                              SHOAL_BUFFER(maps->colours), SHOAL_UINT(scene->vertex_count),
                              SHOAL_BUFFER(surface->spots), SHOAL_BUFFER(surface->tallies));
    return shoal_team_agree(scene->team, status, err);
}

static shoal_status fuse_views(shoal_surface *surface, const shoal_view_list *views, shoal_error *err)
{
    shoal_scene *scene = surface->scene;
    relief maps = {0};
    shoal_status status = allocate(surface, views, &maps, err);
    if (!status)
        status = SHOAL_LAUNCH(surface->program, "place_vertices", 8 * scene->cell_count, err,
                              SHOAL_STRUCT(scene->frame.grid), SHOAL_UINT(scene->cell_count),
                              SHOAL_BUFFER(scene->links), SHOAL_BUFFER(scene->places),
                              SHOAL_BUFFER(scene->corners), SHOAL_BUFFER(surface->spots));
    if (!(status = shoal_team_agree(scene->team, status, err)))
        status = shoal_renderer_open(scene, &maps.renderer, err);
    for (size_t i = 0; !status && i < views->count; i++)
        status = fuse_view(surface, &maps, coarsen(&scene->frame, views->cameras[i]), err);
    shoal_renderer_close(&maps.renderer);
    SHOAL_BUFFERS_FREE(&maps.depths, &maps.colours, &surface->spots);
    free(maps.own_depths);
    free(maps.own_colours);
    return status;
}

shoal_status shoal_surface_find(shoal_scene *scene, const shoal_view_list *views, shoal_surface *surface,
                                shoal_error *err)
{
    *surface = (shoal_surface){scene};
    shoal_status status =
        shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_surface}, &surface->program, err);
    if (!status) status = fuse_views(surface, views, err);
    if (status) return status;
    status = SHOAL_LAUNCH(
        surface->program, "count_points", scene->cell_count + 1, err, SHOAL_STRUCT(scene->frame.grid),
        SHOAL_UINT(scene->cell_count), SHOAL_BUFFER(scene->links), SHOAL_BUFFER(scene->places),
        SHOAL_BUFFER(scene->corners), SHOAL_BUFFER(surface->tallies),
        SHOAL_VALUE(float, (float)shoal_min(FEWEST_WITNESSES, views->count)), SHOAL_BUFFER(surface->starts));
    if ((status = shoal_team_agree(scene->team, status, err))) return status;
    status =
        shoal_scan_exclusive(scene->device, surface->starts, scene->cell_count + 1, &surface->count, err);
    return shoal_team_agree(scene->team, status, err);
}

shoal_status shoal_surface_read(const shoal_surface *surface, shoal_range range, shoal_surface_point *points,
                                shoal_error *err)
{
    const shoal_scene *scene = surface->scene;
    const shoal_status status = SHOAL_LAUNCH(
        surface->program, "list_points", scene->cell_count, err, SHOAL_UINT(scene->cell_count),
        SHOAL_BUFFER(scene->places), SHOAL_BUFFER(scene->corners), SHOAL_BUFFER(scene->values),
        SHOAL_BUFFER(surface->tallies), SHOAL_BUFFER(surface->starts), SHOAL_VALUE(uint64_t, range.first),
        SHOAL_VALUE(uint64_t, range.count), SHOAL_BUFFER(surface->batch));
    return status ? status : shoal_buffer_read(surface->batch, 0, range.count * sizeof *points, points, err);
}

void shoal_surface_free(shoal_surface *surface)
{
    SHOAL_BUFFERS_FREE(&surface->spots, &surface->tallies, &surface->starts, &surface->batch);
    *surface = (shoal_surface){0};
}
