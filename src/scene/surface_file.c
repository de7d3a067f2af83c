#include "scene/surface_file.h"

#include "mpi/exchange.h"
#include "scene/surface_pieces.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const shoal_surface *surface;
    shoal_ply *ply;
    bool keeps_fragments, needs_net;
    shoal_net net;
    uint8_t *views;
    uint32_t *numbers; /* of the points in the file, unless all are kept */
    shoal_surface_point *sent, *received;
    uint64_t *sends, *receives;
} writer;

/* Floats suit every viewer, but map coordinates need more digits. */
static bool needs_doubles(const shoal_frame *frame)
{
    const double farthest = fmax(shoal_vec3_length(frame->box.low), shoal_vec3_length(frame->box.high));
    return farthest * FLT_EPSILON > 0.01 * frame->cell_size;
}

static shoal_status begin(writer *out, const char *path, uint64_t total, shoal_error *err)
{
    const shoal_team *team = out->surface->scene->team;
    out->sent = calloc(SHOAL_SURFACE_BATCH, sizeof *out->sent);
    out->received = calloc(SHOAL_SURFACE_BATCH, sizeof *out->received);
    out->sends = calloc((size_t)team->size, sizeof *out->sends);
    out->receives = calloc((size_t)team->size, sizeof *out->receives);
    if (!out->sent || !out->received || !out->sends || !out->receives)
        return SHOAL_NO_MEMORY(err, "the points");
    if (team->rank != 0) return SHOAL_OK;
    if (out->needs_net && total > INT32_MAX)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "the surface has %" PRIu64
                          " points, more than a mesh can number; give --points --fragments",
                          total);
    if (!out->keeps_fragments &&
        (!(out->views = malloc(total + 1)) || !(out->numbers = calloc(total + 1, sizeof *out->numbers))))
        return SHOAL_NO_MEMORY(err, "the mesh");
    const shoal_status status = out->needs_net ? shoal_net_open(total, &out->net, err) : SHOAL_OK;
    return status ? status : shoal_ply_open(path, out->ply, err);
}

typedef void visitor(writer *out, uint64_t index, const shoal_surface_point *point);

static void net_point(writer *out, uint64_t index, const shoal_surface_point *point)
{
    shoal_net_add(&out->net, point);
    if (out->views) out->views[index] = point->views;
}

static void write_point(writer *out, uint64_t index, const shoal_surface_point *point)
{
    if (out->numbers && out->numbers[index] == SHOAL_IN_FRAGMENT) return;
    const shoal_frame *frame = &out->surface->scene->frame;
    shoal_ply_point written = {.probability = point->probability, .views = point->views};
    for (int i = 0; i < 3; i++)
        written.position.at[i] =
            frame->origin.at[i] + frame->cell_size * (point->at[i] + (double)point->offset[i]);
    memcpy(written.normal, point->normal, sizeof written.normal);
    memcpy(written.colour, point->colour, sizeof written.colour);
    shoal_ply_add_point(out->ply, &written);
}

/* Shows rank 0 every rank's points in turn. */
static shoal_status visit_points(writer *out, visitor *visit, shoal_error *err)
{
    const shoal_team *team = out->surface->scene->team;
    uint64_t index = 0;
    for (int rank = 0; rank < team->size; rank++) {
        const uint64_t count = shoal_team_sum(team, team->rank == rank ? out->surface->count : 0);
        for (shoal_range batch = {0}; batch.first < count; batch.first += batch.count) {
            batch.count = shoal_min(SHOAL_SURFACE_BATCH, count - batch.first);
            shoal_status status =
                team->rank == rank ? shoal_surface_read(out->surface, batch, out->sent, err) : SHOAL_OK;
            if ((status = shoal_team_agree(team, status, err))) return status;
            out->sends[0] = team->rank == rank ? batch.count : 0;
            out->receives[rank] = team->rank == 0 ? batch.count : 0;
            shoal_team_exchange(team, sizeof *out->sent, out->sent, out->sends, out->received, out->receives);
            for (uint64_t i = 0; i < out->receives[rank]; i++) visit(out, index++, &out->received[i]);
        }
        out->receives[rank] = 0;
    }
    return SHOAL_OK;
}

static void write_triangles(const writer *out)
{
    uint32_t triangles[SHOAL_NET_MOST_TRIANGLES][3];
    for (uint32_t point = 0; point < out->net.count; point++) {
        if (out->numbers && out->numbers[point] == SHOAL_IN_FRAGMENT) continue;
        const size_t count = shoal_net_triangles(&out->net, point, triangles);
        for (size_t i = 0; i < count; i++) {
            for (int k = 0; out->numbers && k < 3; k++) triangles[i][k] = out->numbers[triangles[i][k]];
            shoal_ply_add_triangle(out->ply, triangles[i]);
        }
    }
}

shoal_status shoal_surface_write(const shoal_surface *surface, const char *path, shoal_surface_wish wish,
                                 shoal_ply *ply, shoal_error *err)
{
    const shoal_team *team = surface->scene->team;
    writer out = {surface, ply, wish.fragments, .needs_net = wish.faces || !wish.fragments};
    *ply = (shoal_ply){needs_doubles(&surface->scene->frame), wish.faces};
    shoal_status status =
        shoal_team_agree(team, begin(&out, path, shoal_team_sum(team, surface->count), err), err);
    if (!status && out.needs_net) status = visit_points(&out, net_point, err);
    if (!status && out.numbers) status = shoal_pieces_number(&out.net, out.views, out.numbers, err);
    if (!(status = shoal_team_agree(team, status, err))) status = visit_points(&out, write_point, err);
    if (!status && wish.faces) write_triangles(&out);
    shoal_net_free(&out.net);
    free(out.views);
    free(out.numbers);
    free(out.sent);
    free(out.received);
    free(out.sends);
    free(out.receives);
    return shoal_team_agree(team, shoal_ply_close(ply, status, err), err);
}
