/* Joins the points of a surface into triangles: two for each edge of a leaf that the surface cuts, between
 * the points of the four leaves round that edge. It keeps 16 bytes a point. All Local. */
#ifndef SHOAL_SURFACE_NET_H
#define SHOAL_SURFACE_NET_H

#include "core/error.h"
#include "kernels/scene/surface_point.h"

#include <stddef.h>
#include <stdint.h>

enum { SHOAL_NET_MOST_TRIANGLES = 24 }; /* from one point */

typedef struct {
    uint64_t *leaves; /* each point's leaf and solid corners, packed */
    uint32_t *slots;  /* a hash table of one more than their indices */
    uint64_t count, slot_count;
    int largest_shift;
} shoal_net;

/* For at most INT32_MAX points. Free the net whatever this returns. */
shoal_status shoal_net_open(uint64_t points, shoal_net *net, shoal_error *err);
void shoal_net_free(shoal_net *net);
/* Points are numbered in the order in which they are added. */
void shoal_net_add(shoal_net *net, const shoal_surface_point *point);
/* Once all are added, the triangles that this point answers for: anticlockwise from outside. */
size_t shoal_net_triangles(const shoal_net *net, uint32_t point,
                           uint32_t triangles[SHOAL_NET_MOST_TRIANGLES][3]);

#endif
