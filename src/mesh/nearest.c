#include "mesh/nearest.h"

#include "kernel_sources.h"
#include "mpi/exchange.h"
#include "mpi/partition.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_AT_ONCE = 1 << 20,
    GROUP = 64,
    CELLS_A_SIDE = 64,
    CELLS = CELLS_A_SIDE * CELLS_A_SIDE * CELLS_A_SIDE
};

typedef struct {
    const shoal_body *body;
    size_t answer_bytes;
    double radius;
    shoal_buffer *eyes; /* NULL to find contacts */
    uint32_t eye_count, enough;
    shoal_program *program;
    shoal_buffer *points, *order, *answers;
} inquiry;

shoal_status shoal_nearest_compile(shoal_device *device, shoal_program **program, shoal_error *err)
{
    return shoal_program_get(device, (shoal_recipe){&shoal_source_mesh_nearest, "-DLANES=1"}, program, err);
}

/* Lists the points cell by cell along a Z curve, so that neighbouring work-items walk the same branches. The
 * scratch space is for a cell of each point and a count of each cell. */
static void order_points(const shoal_vec3 *points, uint32_t count, uint32_t *order, uint32_t *scratch)
{
    uint32_t *cells = scratch, *starts = scratch + count, spread[CELLS_A_SIDE] = {0};
    shoal_box box = SHOAL_EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) shoal_box_include(&box, points[i]);
    const shoal_vec3 sides = shoal_vec3_minus(box.high, box.low);
    const double scale =
        (CELLS_A_SIDE - 0.5) / fmax(fmax(sides.at[0], sides.at[1]), fmax(sides.at[2], 1e-300));
    for (uint32_t i = 1; i < CELLS_A_SIDE; i++) spread[i] = spread[i / 2] << 3 | (i & 1);
    memset(starts, 0, (CELLS + 1) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        cells[i] = 0;
        for (int axis = 0; axis < 3; axis++)
            cells[i] |= spread[(int)((points[i].at[axis] - box.low.at[axis]) * scale)] << axis;
        starts[cells[i] + 1]++;
    }
    for (uint32_t cell = 0; cell < CELLS; cell++) starts[cell + 1] += starts[cell];
    for (uint32_t i = 0; i < count; i++) order[starts[cells[i]]++] = i;
}

static shoal_status launch(const inquiry *q, uint32_t count, shoal_error *err)
{
    if (q->eyes)
        return SHOAL_LAUNCH_GROUPS(q->program, "count_views", count, GROUP, err, SHOAL_BODY(q->body),
                                   SHOAL_STRUCT(count), SHOAL_BUFFER(q->order), SHOAL_BUFFER(q->points),
                                   SHOAL_BUFFER(q->eyes), SHOAL_STRUCT(q->eye_count), SHOAL_STRUCT(q->enough),
                                   SHOAL_BUFFER(q->answers));
    const shoal_status status = SHOAL_LAUNCH_GROUPS(
        q->program, "find_contacts", count, GROUP, err, SHOAL_BODY(q->body), SHOAL_STRUCT(count),
        SHOAL_BUFFER(q->order), SHOAL_BUFFER(q->points), SHOAL_BUFFER(q->answers));
    if (status || q->radius == 0) return status;
    return SHOAL_LAUNCH_GROUPS(q->program, "free_spheres", count, GROUP, err, SHOAL_BODY(q->body),
                               SHOAL_STRUCT(count), SHOAL_BUFFER(q->order), SHOAL_BUFFER(q->points),
                               SHOAL_STRUCT(q->radius), SHOAL_BUFFER(q->answers));
}

static shoal_status answer_share(inquiry *q, const shoal_vec3 *points, uint64_t count, char *answers,
                                 shoal_error *err)
{
    shoal_device *device = q->body->device;
    const uint64_t room =
        shoal_device_get_binding(device)->memory_budget / 8 / (sizeof *points + q->answer_bytes);
    const uint64_t batch = shoal_max(1, shoal_min(shoal_min(count, room), MOST_AT_ONCE));
    uint32_t *order = calloc(2 * batch + CELLS + 1, sizeof *order);
    if (!order) return SHOAL_NO_MEMORY(err, "the distances");
    shoal_status status =
        SHOAL_BUFFERS_CREATE(device, err, {&q->order, batch * sizeof *order},
                             {&q->points, batch * sizeof *points}, {&q->answers, batch * q->answer_bytes});
    for (uint64_t done = 0; !status && done < count; done += batch) {
        const uint64_t next = shoal_min(batch, count - done);
        order_points(points + done, (uint32_t)next, order, order + batch);
        status = shoal_buffer_write(q->order, 0, next * sizeof *order, order, err);
        if (!status) status = shoal_buffer_write(q->points, 0, next * sizeof *points, points + done, err);
        if (!status) status = launch(q, (uint32_t)next, err);
        if (!status)
            status = shoal_buffer_read(q->answers, 0, next * q->answer_bytes,
                                       answers + done * q->answer_bytes, err);
    }
    free(order);
    SHOAL_BUFFERS_FREE(&q->points, &q->order, &q->answers);
    return status;
}

/* Rank 0's share comes first, and stays where it is. */
static shoal_status ask(inquiry *q, shoal_queries queries, void **out, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(q->body->device);
    const shoal_range own = shoal_partition_share(queries.count, team->rank, team->size);
    const uint64_t room = (team->rank == 0 ? queries.count : own.count) + 1,
                   bytes = own.count * q->answer_bytes;
    *out = calloc(room, q->answer_bytes);
    shoal_vector all = {*out, bytes, room * q->answer_bytes};
    shoal_status status = shoal_nearest_compile(q->body->device, &q->program, err);
    if (!status)
        status = all.items ? answer_share(q, queries.points + own.first, own.count, all.items, err)
                           : SHOAL_NO_MEMORY(err, "the distances");
    if (!(status = shoal_team_agree(team, status, err)))
        status = shoal_team_collect(team, all.items, team->rank == 0 ? 0 : bytes, &all, err);
    *out = all.items;
    return status;
}

shoal_status shoal_nearest_contacts(const shoal_body *body, shoal_queries queries, double radius,
                                    shoal_contact **contacts, shoal_error *err)
{
    return ask(&(inquiry){body, sizeof **contacts, radius}, queries, (void **)contacts, err);
}

shoal_status shoal_nearest_views(const shoal_body *body, shoal_queries queries, const shoal_camera *cameras,
                                 size_t camera_count, uint32_t enough, uint32_t **views, shoal_error *err)
{
    inquiry q = {body, sizeof **views, .eye_count = (uint32_t)camera_count, .enough = enough};
    shoal_eye *eyes = calloc(camera_count, sizeof *eyes);
    for (size_t i = 0; eyes && i < camera_count; i++) eyes[i] = shoal_body_eye(body, &cameras[i]);
    shoal_status status =
        eyes ? shoal_buffer_create(body->device, camera_count * sizeof *eyes, eyes, &q.eyes, err)
             : SHOAL_NO_MEMORY(err, "the cameras");
    *views = NULL;
    if (!(status = shoal_team_agree(shoal_device_team(body->device), status, err)))
        status = ask(&q, queries, (void **)views, err);
    shoal_buffer_free(&q.eyes);
    free(eyes);
    return status;
}
