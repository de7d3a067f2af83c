/* A body's tree of boxes, and the triangles in its leaves. */
#ifndef SHOAL_MESH_TREE_CL
#define SHOAL_MESH_TREE_CL

#include "device/lanes.cl"
#include "mesh/layout.h"

/* Each vector holds one axis of the two children's boxes: the first's low and high, and then the second's. */
typedef struct {
    float4 x, y, z;
    int2 links, unused;
} tree_node;

/* A triangle in the order of the leaves. The bits of a.w are its index in the mesh plus NORMAL_BIT. */
typedef struct {
    float4 a, b, c;
} facet;

/* As SHOAL_BODY passes it. */
#define BODY                                                                                                 \
    shoal_body_frame frame, global const tree_node *restrict nodes, global const facet *restrict facets,     \
        global const uint4 *restrict triangles, global const double *restrict points

#define NO_LINK INT_MAX

/* Covers the rounding of a coordinate, and of what is worked out from it. */
#define SLACK 0x1p-20F

/* Without it the index would be a denormal float, which slows a CPU even in a lane that is thrown away. */
#define NORMAL_BIT 0x40000000U

INLINE uint triangle_of(float tag)
{
    return as_uint(tag) - NORMAL_BIT;
}

INLINE int first_facet(int link)
{
    return (int)((uint)~link / SHOAL_LEAF_BASE);
}

INLINE int end_facet(int link)
{
    return first_facet(link) + (~link & (SHOAL_LEAF_BASE - 1));
}

INLINE float largest_size(float3 v)
{
    return max(max(fabs(v.x), fabs(v.y)), fabs(v.z));
}

/* The built-in ones may be fused, or not, as the compiler sees fit. */
#define DOT(a, b) fma((a).x, (b).x, fma((a).y, (b).y, (a).z *(b).z))
#define CROSS(a, b) ((a).yzx * (b).zxy - (a).zxy * (b).yzx)

INLINE float3 to_body(shoal_body_frame frame, double3 point)
{
    return convert_float3((point - vload3(0, frame.origin)) * (1 / frame.unit));
}

#endif
