/* Moves a body's points, and brings its facets, boxes and normals after them. */
/* Checked with: -DLANES=1 */
#include "geometry/finish.h"
#include "mesh/tree.cl"

kernel void move_points(shoal_part_pose pose, global const double *numbers, global double *points)
{
    const size_t i = get_global_id(0);
    if (i >= pose.count) return;
    const double3 from = vload3(i, numbers + pose.from), to = vload3(i, numbers + pose.to);
    const double3 local_point = fma(to - from, (double3)pose.weight, from);
    const double3 x = vload3(0, pose.rows), y = vload3(1, pose.rows), z = vload3(2, pose.rows);
    vstore3((double3)(DOT(x, local_point), DOT(y, local_point), DOT(z, local_point)) + vload3(0, pose.shift),
            pose.first + i, points);
}

kernel void place_facets(uint count, shoal_body_frame frame, global const double *points,
                         global const uint4 *triangles, global const uint *order, global facet *facets)
{
    const size_t i = get_global_id(0);
    if (i >= count) return;
    const uint4 corners = triangles[order[i]];
    facets[i] = (facet){(float4)(to_body(frame, vload3(corners.x, points)), as_float(order[i] + NORMAL_BIT)),
                        (float4)(to_body(frame, vload3(corners.y, points)), 0),
                        (float4)(to_body(frame, vload3(corners.z, points)), 0)};
}

typedef struct {
    float3 low, high;
} bounds;

INLINE bounds bound(int link, global const facet *facets, global const tree_node *nodes)
{
    if (link >= 0) {
        const tree_node n = nodes[link];
        return (bounds){min((float3)(n.x.s0, n.y.s0, n.z.s0), (float3)(n.x.s2, n.y.s2, n.z.s2)),
                        max((float3)(n.x.s1, n.y.s1, n.z.s1), (float3)(n.x.s3, n.y.s3, n.z.s3))};
    }
    float3 low = FLT_MAX, high = -FLT_MAX;
    for (int i = first_facet(link); i < end_facet(link); i++) {
        low = min(min(low, facets[i].a.xyz), min(facets[i].b.xyz, facets[i].c.xyz));
        high = max(max(high, facets[i].a.xyz), max(facets[i].b.xyz, facets[i].c.xyz));
    }
    const float margin = SLACK * max(largest_size(low), largest_size(high));
    return (bounds){low - margin, high + margin};
}

/* One level of the tree, after those below it. */
kernel void fit_boxes(uint first, uint count, global const int2 *links, global const facet *facets,
                      global tree_node *nodes)
{
    const size_t i = first + get_global_id(0);
    if (get_global_id(0) >= count) return;
    const bounds a = bound(links[i].x, facets, nodes), b = bound(links[i].y, facets, nodes);
    nodes[i] = (tree_node){(float4)(a.low.x, a.high.x, b.low.x, b.high.x),
                           (float4)(a.low.y, a.high.y, b.low.y, b.high.y),
                           (float4)(a.low.z, a.high.z, b.low.z, b.high.z), links[i], (int2)0};
}

/* Twice its area long. */
INLINE double3 normal_of(uint4 corners, global const double *points)
{
    const double3 a = vload3(corners.x, points), b = vload3(corners.y, points) - a,
                  c = vload3(corners.z, points) - a;
    return CROSS(b, c);
}

/* The triangles round point p are neighbours[starts[p]] and on, up to those of the next. */
kernel void smooth_normals(uint count, global const double *points, global const uint4 *triangles,
                           global const uint *starts, global const uint *neighbours,
                           global shoal_finish *finishes)
{
    enum { MOST_NEIGHBOURS = 256 }; /* the hub of a larger fan stays flat */
    const size_t i = get_global_id(0);
    if (i >= count || !(finishes[i].crease > 0)) return;
    const double least = finishes[i].crease < M_PI_F ? cos(finishes[i].crease) : -2;
    const double3 own = normal_of(triangles[i], points);
    for (int k = 0; k < 3; k++) {
        const uint point = ((global const uint *)&triangles[i])[k], first = starts[point],
                   end = starts[point + 1];
        double3 sum = end - first > MOST_NEIGHBOURS ? own : 0;
        for (uint n = first; n < end && end - first <= MOST_NEIGHBOURS; n++) {
            const double3 other = normal_of(triangles[neighbours[n]], points);
            if (neighbours[n] == i ||
                DOT(own, other) >= least * sqrt(DOT(own, own)) * sqrt(DOT(other, other)))
                sum += other;
        }
        vstore3(convert_float3(sum * rsqrt(max(DOT(sum, sum), DBL_MIN))), 0, finishes[i].normals[k]);
    }
}
