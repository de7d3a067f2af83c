#include "core/vector.h"
#include "kernel_sources.h"
#include "mpi/exchange.h"
#include "scene/relay.h"
#include "scene/vertices.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t key, vertex;
} keyed_vertex;

static int compare_keys(const void *a, const void *b)
{
    const uint64_t left = ((const keyed_vertex *)a)->key, right = ((const keyed_vertex *)b)->key;
    return (left > right) - (left < right);
}

static bool touches(const shoal_region *region, int depth, uint64_t key)
{
    shoal_place place;
    memcpy(&place, &key, sizeof place);
    for (int axis = 0; axis < 3; axis++)
        if (place.at[axis] < region->low[axis] << depth || place.at[axis] > region->high[axis] << depth)
            return false;
    return true;
}

/* For each other rank in turn, the vertices that touch its region, sorted by key. */
static shoal_status list_offers(const shoal_scene *scene, const shoal_buffer *keys, shoal_vector *offers,
                                uint64_t *counts, shoal_error *err)
{
    shoal_vector on_faces = {0};
    uint64_t *all = calloc(scene->vertex_count + 1, sizeof *all);
    shoal_status status = all ? shoal_buffer_read(keys, 0, 8 * scene->vertex_count, all, err)
                              : SHOAL_NO_MEMORY(err, "a border");
    for (uint64_t vertex = 0; !status && vertex < scene->vertex_count; vertex++)
        if (all[vertex]) SHOAL_VECTOR_PUSH(&on_faces, (&(keyed_vertex){all[vertex], vertex}));
    const keyed_vertex *sorted = on_faces.items;
    if (sorted) qsort(on_faces.items, on_faces.count, sizeof *sorted, compare_keys);
    for (int rank = 0; sorted && rank < scene->team->size; rank++) {
        const size_t before = offers->count;
        for (size_t i = 0; rank != scene->team->rank && i < on_faces.count; i++)
            if (touches(&scene->regions[rank], scene->frame.grid.depth, sorted[i].key))
                SHOAL_VECTOR_PUSH(offers, &sorted[i]);
        counts[rank] = offers->count - before;
    }
    if (on_faces.out_of_memory || offers->out_of_memory) status = SHOAL_NO_MEMORY(err, "a border");
    shoal_vector_free(&on_faces);
    free(all);
    return status;
}

/* Keeps the offers that were mutual. Both sides are left with the same order. */
static shoal_status keep_shared(shoal_scene *scene, const keyed_vertex *own, const keyed_vertex *theirs,
                                const uint64_t *their_counts, shoal_error *err)
{
    shoal_border *border = &scene->border;
    shoal_vector shared = {0};
    for (int rank = 0; own && rank < scene->team->size; rank++) {
        const size_t before = shared.count;
        for (uint64_t i = 0; i < border->counts[rank]; i++, own++)
            if (bsearch(own, theirs, their_counts[rank], sizeof *theirs, compare_keys))
                SHOAL_VECTOR_PUSH(&shared, &own->vertex);
        theirs += their_counts[rank];
        border->counts[rank] = shared.count - before;
    }
    border->count = shared.count;
    border->outgoing = calloc(shared.count + 1, SHOAL_VERTEX_BYTES);
    border->incoming = calloc(shared.count + 1, SHOAL_VERTEX_BYTES);
    shoal_status status = border->outgoing && border->incoming && !shared.out_of_memory
                              ? SHOAL_OK
                              : SHOAL_NO_MEMORY(err, "a border");
    if (!status)
        status = shoal_buffer_create(scene->device, 8 * shared.count, shared.items, &border->vertices, err);
    if (!status)
        status =
            shoal_buffer_create(scene->device, SHOAL_VERTEX_BYTES * shared.count, NULL, &border->rows, err);
    shoal_vector_free(&shared);
    return status;
}

shoal_status shoal_border_match(shoal_scene *scene, const shoal_buffer *keys, shoal_error *err)
{
    const shoal_team *team = scene->team;
    shoal_border *border = &scene->border;
    shoal_vector offers = {0};
    keyed_vertex *theirs = NULL;
    uint64_t *their_counts = calloc((size_t)team->size, sizeof *their_counts), arriving = 0;
    border->counts = calloc((size_t)team->size, sizeof *border->counts);
    shoal_status status = their_counts && border->counts
                              ? list_offers(scene, keys, &offers, border->counts, err)
                              : SHOAL_NO_MEMORY(err, "a border");
    if ((status = shoal_team_agree(team, status, err))) goto done;
    shoal_team_announce(team, border->counts, their_counts);
    for (int rank = 0; rank < team->size; rank++) arriving += their_counts[rank];
    theirs = calloc(arriving + 1, sizeof *theirs);
    if ((status = shoal_team_agree(team, theirs ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a border"), err)))
        goto done;
    shoal_team_exchange(team, sizeof *theirs, offers.items, border->counts, theirs, their_counts);
    if ((status = shoal_team_agree(team, keep_shared(scene, offers.items, theirs, their_counts, err), err)))
        goto done;
    status =
        shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_relay}, &border->program, err);
done:
    shoal_vector_free(&offers);
    free(theirs);
    free(their_counts);
    return status;
}

shoal_status shoal_border_sum(shoal_scene *scene, shoal_error *err)
{
    shoal_border *border = &scene->border;
    const uint64_t bytes = SHOAL_VERTEX_BYTES * border->count;
    if (scene->team->size == 1) return SHOAL_OK;
    const shoal_listed_rows rows = {border->program,  border->count, SHOAL_VERTEX_BYTES,
                                    border->vertices, scene->sums,   border->rows};
    shoal_status status = shoal_rows_move(rows, "pack_rows", err);
    if (!status) status = shoal_buffer_read(border->rows, 0, bytes, border->outgoing, err);
    if ((status = shoal_team_agree(scene->team, status, err))) return status;
    shoal_team_exchange(scene->team, SHOAL_VERTEX_BYTES, border->outgoing, border->counts, border->incoming,
                        border->counts);
    scene->bytes_sent += bytes;
    status = shoal_buffer_write(border->rows, 0, bytes, border->incoming, err);
    return shoal_team_agree(scene->team, status ? status : shoal_rows_move(rows, "add_rows", err), err);
}

void shoal_border_free(shoal_border *border)
{
    SHOAL_BUFFERS_FREE(&border->vertices, &border->rows);
    free(border->counts);
    free(border->outgoing);
    free(border->incoming);
    *border = (shoal_border){0};
}
