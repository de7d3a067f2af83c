#include "mesh/body.h"

#include "kernel_sources.h"

#include <stdlib.h>
#include <string.h>

enum { NODE_BYTES = 64, FACET_BYTES = 48 };

static shoal_status upload(const shoal_body *body, const shoal_vector *vector, size_t item_size,
                           shoal_buffer **buffer, shoal_error *err)
{
    return vector->count
               ? shoal_buffer_create(body->device, vector->count * item_size, vector->items, buffer, err)
               : SHOAL_OK;
}

/* More ranks would be no remedy, which the device layer's message takes them for. */
static shoal_status check_room(const shoal_body *body, double total, double largest, shoal_error *err)
{
    if (!shoal_buffer_check_room(body->device, total, largest, "the mesh's buffers", err)) return SHOAL_OK;
    err->message[strcspn(err->message, ";")] = '\0';
    shoal_error_append(err, "; every rank holds the whole mesh, so raise --memory, or use a larger device");
    return SHOAL_EINPUT;
}

shoal_status shoal_body_compile(shoal_device *device, shoal_program **program, shoal_error *err)
{
    return shoal_program_get(device, (shoal_recipe){&shoal_source_mesh_pose, "-DLANES=1"}, program, err);
}

shoal_status shoal_body_open(shoal_device *device, const shoal_mesh *mesh, shoal_body *body, shoal_error *err)
{
    const double points = (double)mesh->points.count * sizeof(shoal_vec3),
                 numbers = (double)mesh->animation.numbers.count * sizeof(double);
    body->device = device;
    body->mesh = mesh;
    shoal_status status = shoal_body_compile(device, &body->posing, err);
    if (status) return status;
    status = check_room(body, points + numbers, fmax(points, numbers), err);
    if (!status) status = upload(body, &mesh->points, sizeof(shoal_vec3), &body->points, err);
    if (!status) status = upload(body, &mesh->animation.numbers, sizeof(double), &body->numbers, err);
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_body_close(shoal_body *body)
{
    shoal_tree_free(&body->tree);
    SHOAL_BUFFERS_FREE(&body->points, &body->numbers, &body->triangles, &body->order, &body->links,
                       &body->facets, &body->nodes, &body->finishes, &body->textures, &body->texels,
                       &body->neighbour_starts, &body->neighbours);
}

static shoal_status refit(const shoal_body *body, shoal_error *err)
{
    const uint32_t count = (uint32_t)body->mesh->triangles.count, *starts = body->tree.level_starts;
    shoal_status status =
        SHOAL_LAUNCH(body->posing, "place_facets", count, err, SHOAL_VALUE(uint32_t, count),
                     SHOAL_STRUCT(body->tree.frame), SHOAL_BUFFER(body->points),
                     SHOAL_BUFFER(body->triangles), SHOAL_BUFFER(body->order), SHOAL_BUFFER(body->facets));
    for (size_t level = body->tree.levels; !status && level-- > 0;) {
        const uint32_t nodes = starts[level + 1] - starts[level];
        status = SHOAL_LAUNCH(body->posing, "fit_boxes", nodes, err, SHOAL_VALUE(uint32_t, starts[level]),
                              SHOAL_VALUE(uint32_t, nodes), SHOAL_BUFFER(body->links),
                              SHOAL_BUFFER(body->facets), SHOAL_BUFFER(body->nodes));
    }
    if (status || !body->neighbours) return status;
    return SHOAL_LAUNCH(body->posing, "smooth_normals", count, err, SHOAL_VALUE(uint32_t, count),
                        SHOAL_BUFFER(body->points), SHOAL_BUFFER(body->triangles),
                        SHOAL_BUFFER(body->neighbour_starts), SHOAL_BUFFER(body->neighbours),
                        SHOAL_BUFFER(body->finishes));
}

static bool has_creases(const shoal_mesh *mesh)
{
    for (size_t i = 0; i < mesh->finishes.count; i++)
        if (((const shoal_finish *)mesh->finishes.items)[i].crease > 0) return true;
    return false;
}

static shoal_status list_neighbours(shoal_body *body, shoal_error *err)
{
    const shoal_triangle *triangles = body->mesh->triangles.items;
    const size_t points = body->mesh->points.count, corners = 3 * body->mesh->triangles.count;
    uint32_t *starts = calloc(points + 2 + corners, sizeof *starts);
    if (!starts) return SHOAL_NO_MEMORY(err, "a mesh's normals");
    uint32_t *neighbours = starts + points + 2;
    for (size_t i = 0; i < corners; i++) starts[triangles[i / 3].points[i % 3] + 2]++;
    for (size_t p = 0; p < points; p++) starts[p + 2] += starts[p + 1];
    for (size_t i = 0; i < corners; i++)
        neighbours[starts[triangles[i / 3].points[i % 3] + 1]++] = (uint32_t)(i / 3);
    shoal_status status = shoal_buffer_create(body->device, (points + 1) * sizeof *starts, starts,
                                              &body->neighbour_starts, err);
    if (!status)
        status =
            shoal_buffer_create(body->device, corners * sizeof *starts, neighbours, &body->neighbours, err);
    free(starts);
    return status;
}

shoal_status shoal_body_index(shoal_body *body, shoal_error *err)
{
    const shoal_mesh *mesh = body->mesh;

    const size_t count = mesh->triangles.count;
    const double finishes = (double)mesh->finishes.count * sizeof(shoal_finish),
                 texels = (double)mesh->texels.count * sizeof(uint32_t);
    const double each = sizeof(shoal_triangle) + sizeof(uint32_t) + FACET_BYTES + NODE_BYTES / 2.0;
    shoal_tree *tree = &body->tree;

    shoal_status status = check_room(body, each * (double)count + finishes + texels,
                                     fmax(FACET_BYTES * (double)count, fmax(finishes, texels)), err);
    if (!status && !tree->links) status = shoal_tree_build(mesh, tree, err);
    const uint64_t nodes = tree->level_starts[tree->levels];
    if (!status)
        status =
            shoal_buffer_create(body->device, nodes * sizeof *tree->links, tree->links, &body->links, err);
    if (!status)
        status =
            shoal_buffer_create(body->device, count * sizeof *tree->order, tree->order, &body->order, err);
    shoal_tree_free(tree);
    if (!status)
        status = SHOAL_BUFFERS_CREATE(body->device, err, {&body->facets, count * FACET_BYTES},
                                      {&body->nodes, nodes * NODE_BYTES});
    if (!status) status = upload(body, &mesh->triangles, sizeof(shoal_triangle), &body->triangles, err);
    if (!status) status = upload(body, &mesh->finishes, sizeof(shoal_finish), &body->finishes, err);
    if (!status) status = upload(body, &mesh->textures, sizeof(shoal_texture), &body->textures, err);
    if (!status) status = upload(body, &mesh->texels, sizeof(uint32_t), &body->texels, err);
    if (!status && has_creases(mesh)) status = list_neighbours(body, err);
    return status ? status : refit(body, err);
}

shoal_status shoal_body_pose(shoal_body *body, shoal_moment moment, shoal_error *err)
{
    const shoal_animation *animation = &body->mesh->animation;
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < animation->parts.count; i++) {
        const shoal_moving_part *part = (const shoal_moving_part *)animation->parts.items + i;
        const shoal_blend blend = shoal_animation_blend(animation, part->track, moment);
        const shoal_affine map = shoal_animation_place(animation, part->joint, moment);
        shoal_part_pose pose = {
            .weight = blend.weight, blend.from, blend.to, part->points.first, part->points.count};
        memcpy(pose.rows, map.rows, sizeof pose.rows);
        memcpy(pose.shift, &map.shift, sizeof pose.shift);
        status = SHOAL_LAUNCH(body->posing, "move_points", pose.count, err, SHOAL_STRUCT(pose),
                              SHOAL_BUFFER(body->numbers), SHOAL_BUFFER(body->points));
    }
    return status || !body->nodes ? status : refit(body, err);
}

shoal_status shoal_body_read_points(const shoal_body *body, shoal_vec3 *points, shoal_error *err)
{
    return shoal_buffer_read(body->points, 0, body->mesh->points.count * sizeof *points, points, err);
}

shoal_status shoal_body_include(const shoal_body *body, shoal_box *box, shoal_error *err)
{
    float root[3][4];
    const shoal_status status = shoal_buffer_read(body->nodes, 0, sizeof root, root, err);
    for (int k = 0; !status && k < 4; k++) {
        shoal_vec3 corner;
        for (int axis = 0; axis < 3; axis++)
            corner.at[axis] = body->tree.frame.origin[axis] + body->tree.frame.unit * root[axis][k];
        shoal_box_include(box, corner);
    }
    return status;
}

shoal_eye shoal_body_eye(const shoal_body *body, const shoal_camera *camera)
{
    const double *origin = body->tree.frame.origin;
    return shoal_camera_eye(camera, (shoal_vec3){{origin[0], origin[1], origin[2]}}, body->tree.frame.unit);
}
