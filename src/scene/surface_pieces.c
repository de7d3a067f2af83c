#include "scene/surface_pieces.h"

#include "core/numbers.h"

#include <stdbool.h>
#include <stdlib.h>

/* A point is well seen by this many views, or by as many as the median point is. */
enum { ENOUGH_VIEWS = 4 };
/* A sound piece has this many such points, or a thousandth of the surface; and they make a quarter of it. */
enum { ENOUGH_POINTS = 256 };

typedef struct {
    uint32_t points, well_seen;
} piece;

static uint32_t find_root(uint32_t *parents, uint32_t point)
{
    while (parents[point] != point) point = parents[point] = parents[parents[point]];
    return point;
}

/* Leaves each point with the first point of its piece. */
static void find_pieces(const shoal_net *net, uint32_t *parents)
{
    uint32_t triangles[SHOAL_NET_MOST_TRIANGLES][3];
    for (uint32_t point = 0; point < net->count; point++) parents[point] = point;
    for (uint32_t point = 0; point < net->count; point++) {
        const size_t count = shoal_net_triangles(net, point, triangles);
        for (size_t i = 0; i < 3 * count; i++) {
            const uint32_t one = find_root(parents, point),
                           other = find_root(parents, triangles[i / 3][i % 3]);
            parents[shoal_max(one, other)] = (uint32_t)shoal_min(one, other);
        }
    }
    for (uint32_t point = 0; point < net->count; point++) parents[point] = parents[parents[point]];
}

static unsigned find_enough_views(const uint8_t *views, uint64_t count)
{
    uint64_t points_with[ENOUGH_VIEWS + 1] = {0};
    for (uint64_t point = 0; point < count; point++) points_with[shoal_min(views[point], ENOUGH_VIEWS)]++;
    unsigned enough = ENOUGH_VIEWS;
    for (uint64_t reached = points_with[enough]; 2 * reached < count;) reached += points_with[--enough];
    return enough;
}

shoal_status shoal_pieces_number(const shoal_net *net, const uint8_t *views, uint32_t *numbers,
                                 shoal_error *err)
{
    piece *pieces = calloc(net->count + 1, sizeof *pieces);
    if (!pieces) return SHOAL_NO_MEMORY(err, "the mesh");
    const unsigned enough_views = find_enough_views(views, net->count);
    const uint64_t enough_points = shoal_min(ENOUGH_POINTS, net->count / 1000);
    find_pieces(net, numbers);
    for (uint32_t point = 0; point < net->count; point++) {
        pieces[numbers[point]].points++;
        pieces[numbers[point]].well_seen += views[point] >= enough_views;
    }
    for (uint32_t point = 0, kept = 0; point < net->count; point++) {
        const piece own = pieces[numbers[point]];
        const bool is_sound = own.well_seen >= enough_points && 4 * (uint64_t)own.well_seen >= own.points;
        numbers[point] = is_sound ? kept++ : SHOAL_IN_FRAGMENT;
    }
    free(pieces);
    return SHOAL_OK;
}
