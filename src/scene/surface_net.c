#include "scene/surface_net.h"

#include <stdbool.h>
#include <stdlib.h>

/* From the lowest bit: 8 of solid corners, 8 of shift, and 16 for each coordinate. */
enum { SHIFT_BIT = 8, PLACE_BIT = 16 };

typedef struct {
    int at[3], shift;
    unsigned solid;
} leaf;

static uint64_t pack(const leaf *cell)
{
    uint64_t packed = cell->solid | (uint64_t)cell->shift << SHIFT_BIT;
    for (int axis = 0; axis < 3; axis++)
        packed |= (uint64_t)(uint16_t)cell->at[axis] << (PLACE_BIT + 16 * axis);
    return packed;
}

static leaf unpack(uint64_t packed)
{
    leaf cell = {.shift = (uint8_t)(packed >> SHIFT_BIT), .solid = (uint8_t)packed};
    for (int axis = 0; axis < 3; axis++) cell.at[axis] = (uint16_t)(packed >> (PLACE_BIT + 16 * axis));
    return cell;
}

/* The slot that holds this leaf, or else the empty one where it belongs. */
static uint32_t *find_slot(const shoal_net *net, uint64_t packed)
{
    const uint64_t key = packed >> SHIFT_BIT;
    uint64_t slot = (key * 0x9E3779B97F4A7C15U >> 32) * net->slot_count >> 32;
    while (net->slots[slot] && net->leaves[net->slots[slot] - 1] >> SHIFT_BIT != key)
        if (++slot == net->slot_count) slot = 0;
    return &net->slots[slot];
}

shoal_status shoal_net_open(uint64_t points, shoal_net *net, shoal_error *err)
{
    *net = (shoal_net){.slot_count = 2 * points + 1};
    net->leaves = calloc(points + 1, sizeof *net->leaves);
    net->slots = calloc(net->slot_count, sizeof *net->slots);
    return net->leaves && net->slots ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the mesh");
}

void shoal_net_free(shoal_net *net)
{
    free(net->leaves);
    free(net->slots);
    *net = (shoal_net){0};
}

void shoal_net_add(shoal_net *net, const shoal_surface_point *point)
{
    const uint64_t packed =
        pack(&(leaf){{point->at[0], point->at[1], point->at[2]}, point->shift, point->solid});
    net->leaves[net->count++] = packed;
    *find_slot(net, packed) = (uint32_t)net->count;
    if (point->shift > net->largest_shift) net->largest_shift = point->shift;
}

/* The point of this leaf or of a larger one round it. Leaves the shift as that one's. */
static bool find_point(const shoal_net *net, leaf *cell, uint32_t *point)
{
    for (; cell->shift <= net->largest_shift; cell->shift++) {
        for (int axis = 0; axis < 3; axis++) cell->at[axis] &= -(1 << cell->shift);
        const uint32_t found = *find_slot(net, pack(cell));
        *point = found - 1;
        if (found) return true;
    }
    return false;
}

/* The points round the edge that leaves a corner along an axis, anticlockwise. False if one is missing, or
 * if another answers for the edge: that is the first of the smallest leaves. */
static bool find_ring(const shoal_net *net, uint32_t point, const leaf *own, int corner, int axis,
                      uint32_t ring[4])
{
    static const int steps[4][2] = {{-1, -1}, {0, -1}, {0, 0}, {-1, 0}};
    bool has_met_own = false;
    for (int i = 0; i < 4; i++) {
        leaf other = *own;
        for (int k = 0; k < 2; k++) {
            const int across = (axis + 1 + k) % 3;
            other.at[across] += ((corner >> across & 1) + steps[i][k]) * (1 << own->shift);
        }
        if (!find_point(net, &other, &ring[i])) return false;
        has_met_own |= ring[i] == point;
        if (!has_met_own && other.shift == own->shift) return false;
    }
    return true;
}

size_t shoal_net_triangles(const shoal_net *net, uint32_t point,
                           uint32_t triangles[SHOAL_NET_MOST_TRIANGLES][3])
{
    const leaf own = unpack(net->leaves[point]);
    size_t count = 0;
    for (int corner = 0; corner < 8; corner++) {
        const unsigned is_solid = own.solid >> corner & 1;
        for (int axis = 0; axis < 3; axis++) {
            uint32_t ring[4];
            if (is_solid == (own.solid >> (corner | 1 << axis) & 1) ||
                !find_ring(net, point, &own, corner, axis, ring))
                continue;
            for (int i = 1; i < 3; i++) {
                if (ring[0] == ring[i] || ring[i] == ring[i + 1] || ring[i + 1] == ring[0]) continue;
                triangles[count][0] = ring[0];
                triangles[count][1] = ring[is_solid ? i : i + 1];
                triangles[count++][2] = ring[is_solid ? i + 1 : i];
            }
        }
    }
    return count;
}
