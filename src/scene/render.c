#include "scene/render.h"

#include "kernel_sources.h"
#include "mpi/exchange.h"
#include "mpi/partition.h"
#include "scene/relay.h"

#include <stdlib.h>

enum { COLOUR, CHANGE, DEPTH, SPREAD, MAPS };
/* Each map has four bytes a pixel, as has the photograph. */
enum { PIXEL = 4, RAYS_AT_ONCE = 1 << 19 };

struct shoal_renderer {
    shoal_scene *scene;
    shoal_program *program;
    shoal_relay relay;
    shoal_buffer *maps[MAPS], *photograph;
    void *own_pixels;
    uint64_t *sends, *receives;
};

static shoal_status allocate(shoal_renderer *r, uint64_t capacity, shoal_error *err)
{
    const uint64_t bytes = PIXEL * capacity;
    r->own_pixels = malloc(bytes);
    r->sends = calloc((size_t)r->scene->team->size, sizeof *r->sends);
    r->receives = calloc((size_t)r->scene->team->size, sizeof *r->receives);
    if (!r->own_pixels || !r->sends || !r->receives) return SHOAL_NO_MEMORY(err, "a picture");
    return SHOAL_BUFFERS_CREATE(r->scene->device, err, {&r->maps[COLOUR], bytes}, {&r->maps[CHANGE], bytes},
                                {&r->maps[DEPTH], bytes}, {&r->maps[SPREAD], bytes}, {&r->photograph, bytes});
}

shoal_status shoal_renderer_open(shoal_scene *scene, shoal_renderer **renderer, shoal_error *err)
{
    const uint64_t capacity = shoal_relay_capacity(scene, RAYS_AT_ONCE);
    shoal_renderer *r = *renderer = calloc(1, sizeof *r);
    if (r) r->scene = scene;
    shoal_status status = shoal_team_agree(
        scene->team, r ? allocate(r, capacity, err) : SHOAL_NO_MEMORY(err, "a renderer"), err);
    if (!status) status = shoal_relay_open(scene, capacity, &r->relay, err);
    return status ? status
                  : shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_render}, &r->program,
                                      err);
}

void shoal_renderer_close(shoal_renderer **renderer)
{
    shoal_renderer *r = *renderer;
    if (!r) return;
    shoal_relay_close(&r->relay);
    SHOAL_BUFFERS_FREE(&r->maps[COLOUR], &r->maps[CHANGE], &r->maps[DEPTH], &r->maps[SPREAD], &r->photograph);
    free(r->own_pixels);
    free(r->sends);
    free(r->receives);
    free(r);
    *renderer = NULL;
}

static uint64_t bytes_before(const shoal_sheet *sheet)
{
    return PIXEL * (uint64_t)sheet->first_row * (uint64_t)sheet->columns;
}

/* Brings each rank's share of a sheet into the receiver's map. */
static shoal_status deliver(shoal_renderer *r, shoal_status status, const shoal_sheet *sheet, int map,
                            int receiver, void *pixels, shoal_error *err)
{
    const shoal_team *team = r->scene->team;
    const uint64_t rays = shoal_sheet_rays(sheet), own = shoal_relay_share(team, rays).count;
    const bool is_wanted = team->rank == receiver && pixels;
    void *target = is_wanted ? (char *)pixels + bytes_before(sheet) : NULL;
    if (team->size == 1)
        return status || !target ? status : shoal_buffer_read(r->maps[map], 0, PIXEL * own, target, err);
    if (!status) status = shoal_buffer_read(r->maps[map], 0, PIXEL * own, r->own_pixels, err);
    if ((status = shoal_team_agree(team, status, err)) || !shoal_team_any(team, is_wanted)) return status;
    for (int rank = 0; rank < team->size; rank++) {
        r->sends[rank] = rank == receiver ? own : 0;
        r->receives[rank] = is_wanted ? shoal_partition_share(rays, rank, team->size).count : 0;
    }
    shoal_team_exchange(team, PIXEL, r->own_pixels, r->sends, target, r->receives);
    return SHOAL_OK;
}

static shoal_status draw_colour(shoal_renderer *r, const shoal_sheet *sheet, const shoal_rendering *wanted,
                                shoal_error *err)
{
    const shoal_scene *scene = r->scene;
    const uint64_t rays = shoal_sheet_rays(sheet);
    const shoal_share share = shoal_relay_share(scene->team, rays);
    shoal_buffer *photograph = wanted->photograph ? r->photograph : NULL;
    shoal_status status = photograph ? shoal_buffer_write(photograph, 0, PIXEL * rays,
                                                          wanted->photograph + bytes_before(sheet), err)
                                     : SHOAL_OK;
    if (!status)
        status = SHOAL_LAUNCH_GROUPS(
            r->program, "trace_colour", shoal_sheet_items(sheet), SHOAL_RAY_GROUP, err, SHOAL_FOREST(scene),
            SHOAL_BUFFER(scene->corners), SHOAL_BUFFER(scene->values), SHOAL_STRUCT(*sheet),
            SHOAL_BUFFER(scene->appearances), SHOAL_BUFFER(photograph), SHOAL_BUFFER(r->relay.stretches));
    if ((status = shoal_relay_collect(&r->relay, status, rays, 8, err))) return status;
    status =
        SHOAL_LAUNCH(r->program, "blend", share.count, err, SHOAL_STRUCT(share), SHOAL_BUFFER(r->relay.inbox),
                     SHOAL_BUFFER(r->relay.outbox), SHOAL_STRUCT(*sheet), SHOAL_BUFFER(scene->sky),
                     SHOAL_BUFFER(photograph), SHOAL_BUFFER(r->maps[COLOUR]), SHOAL_BUFFER(r->maps[CHANGE]));
    status = deliver(r, status, sheet, COLOUR, wanted->receiver, wanted->colour, err);
    return photograph ? deliver(r, status, sheet, CHANGE, wanted->receiver, wanted->change, err) : status;
}

/* Follows draw_colour, which has worked out what is left of each ray where each stretch starts. */
static shoal_status draw_depth(shoal_renderer *r, const shoal_sheet *sheet, const shoal_rendering *wanted,
                               shoal_error *err)
{
    const shoal_scene *scene = r->scene;
    const shoal_share share = shoal_relay_share(scene->team, shoal_sheet_rays(sheet));
    shoal_status status = shoal_relay_reply(&r->relay, SHOAL_OK, err);
    if (status) return status;
    status = SHOAL_LAUNCH_GROUPS(r->program, "trace_depth", shoal_sheet_items(sheet), SHOAL_RAY_GROUP, err,
                                 SHOAL_FOREST(scene), SHOAL_BUFFER(scene->corners),
                                 SHOAL_BUFFER(scene->values), SHOAL_STRUCT(*sheet),
                                 SHOAL_BUFFER(r->relay.replies), SHOAL_BUFFER(r->relay.stretches));
    if ((status = shoal_relay_collect(&r->relay, status, shoal_sheet_rays(sheet), 8, err))) return status;
    status = SHOAL_LAUNCH(r->program, "settle_depth", share.count, err, SHOAL_STRUCT(share),
                          SHOAL_BUFFER(r->relay.inbox), SHOAL_VALUE(float, (float)scene->frame.cell_size),
                          SHOAL_BUFFER(r->maps[DEPTH]), SHOAL_BUFFER(r->maps[SPREAD]));
    status = deliver(r, status, sheet, DEPTH, wanted->receiver, wanted->depth, err);
    return deliver(r, status, sheet, SPREAD, wanted->receiver, wanted->spread, err);
}

shoal_status shoal_render(shoal_renderer *renderer, const shoal_rendering *rendering, shoal_error *err)
{
    shoal_sheet sheet = {shoal_viewpoint_make(renderer->scene, rendering->camera), .stride = 1};
    shoal_status status = SHOAL_OK;
    while (!status && shoal_sheet_advance(&sheet, &renderer->relay)) {
        status = draw_colour(renderer, &sheet, rendering, err);
        if (!status && rendering->wants_depth) status = draw_depth(renderer, &sheet, rendering, err);
    }
    return status;
}
