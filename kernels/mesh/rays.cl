/* Casts LANES rays from one origin through a body's tree, together. None slips between two triangles. */
#ifndef SHOAL_MESH_RAYS_CL
#define SHOAL_MESH_RAYS_CL

#include "mesh/tree.cl"

/* Use flags only with && || ! ?: and any_ray, where scalars and vectors agree. */
#if LANES == 1
typedef float floats;
typedef int ints;
typedef bool flags;
#define any_ray(lanes) (lanes)
#define to_floats convert_float
#define to_ints convert_int
#else
typedef WIDEN(float, LANES) floats;
typedef WIDEN(int, LANES) ints;
typedef ints flags;
#if defined(__clang_major__) && __clang_major__ >= 14
#define any_ray(lanes) (__builtin_reduce_or(lanes) != 0) /* PoCL's any looks at one lane at a time */
#else
#define any_ray any
#endif
#define to_floats WIDEN(convert_float, LANES)
#define to_ints WIDEN(convert_int, LANES)
#endif

#define FUSE(a, b, c) fma((floats)(a), (floats)(b), (floats)(c))
/* Of a variable. */
#define LANE(type, lanes, lane) ((type *)&(lanes))[lane] // NOLINT(bugprone-macro-parentheses)
#define FOR_LANES for (int lane = 0; lane < LANES; lane++)

typedef struct {
    floats x, y, z;
} vectors;

INLINE vectors spread(float3 v)
{
    return (vectors){(floats)v.x, (floats)v.y, (floats)v.z};
}

INLINE floats along(vectors a, vectors b)
{
    return DOT(a, b);
}

INLINE vectors scaled(vectors v, floats factor)
{
    return (vectors){v.x * factor, v.y * factor, v.z * factor};
}

/* a + factor b */
INLINE vectors stepped(vectors a, floats factor, vectors b)
{
    return (vectors){fma(factor, b.x, a.x), fma(factor, b.y, a.y), fma(factor, b.z, a.z)};
}

/* Zero stays zero. */
INLINE vectors unit(vectors v)
{
    return scaled(v, 1 / sqrt(max(along(v, v), (floats)FLT_MIN)));
}

INLINE float3 lane_of(const vectors *v, int lane)
{
    return (float3)(LANE(const float, v->x, lane), LANE(const float, v->y, lane),
                    LANE(const float, v->z, lane));
}

INLINE void set_lane(vectors *v, int lane, float3 value)
{
    LANE(float, v->x, lane) = value.x;
    LANE(float, v->y, lane) = value.y;
    LANE(float, v->z, lane) = value.z;
}

typedef struct {
    floats distance; /* or the reach, where nothing was hit */
    floats u, v;     /* the weights of the second and third corners */
    ints facet;      /* or -1 */
} hits;

/* Along one axis, a plane at p is met at p * inverse + offset. The two offsets widen every box a little. */
typedef struct {
    floats inverse, low_offset, high_offset;
} slab;

INLINE slab make_slab(float origin, float margin, floats direction)
{
    const floats inverse = 1 / (fabs(direction) < 1e-18F ? (floats)1e-18F : direction);
    return (slab){inverse, -(origin + margin) * inverse, -(origin - margin) * inverse};
}

INLINE flags enters(slab x, slab y, slab z, float2 xs, float2 ys, float2 zs, floats reach, floats *entry)
{
    const floats x0 = FUSE(xs.s0, x.inverse, x.low_offset), x1 = FUSE(xs.s1, x.inverse, x.high_offset);
    const floats y0 = FUSE(ys.s0, y.inverse, y.low_offset), y1 = FUSE(ys.s1, y.inverse, y.high_offset);
    const floats z0 = FUSE(zs.s0, z.inverse, z.low_offset), z1 = FUSE(zs.s1, z.inverse, z.high_offset);
    *entry = max(max(min(x0, x1), min(y0, y1)), max(min(z0, z1), (floats)0));
    return *entry <= min(min(max(x0, x1), max(y0, y1)), min(max(z0, z1), reach));
}

/* Each corner is projected along the ray by itself, so that it lands in one place for all its triangles.
 * Rounding can make an edge's side zero, which counts as inside, but cannot flip it (after Woop, Benthin and
 * Wald, 2013). */
INLINE void meet(facet f, int index, float3 origin, vectors direction, vectors across, vectors down,
                 hits *found)
{
    const vectors a = spread(f.a.xyz - origin), b = spread(f.b.xyz - origin), c = spread(f.c.xyz - origin);
    const floats ax = along(a, across), ay = along(a, down), bx = along(b, across), by = along(b, down),
                 cx = along(c, across), cy = along(c, down);
    const floats w = bx * cy - by * cx, u = cx * ay - cy * ax, v = ax * by - ay * bx;
    const flags is_inside = min(min(u, v), w) >= 0 || max(max(u, v), w) <= 0;
    if (!any_ray(is_inside)) return;
    const floats share = 1 / (u + v + w);
    const floats distance =
        fma(w, along(a, direction), fma(u, along(b, direction), v * along(c, direction))) * share;
    const flags is_nearer = is_inside && distance > 0 && distance < found->distance;
    found->distance = is_nearer ? distance : found->distance;
    found->u = is_nearer ? u * share : found->u;
    found->v = is_nearer ? v * share : found->v;
    found->facet = is_nearer ? (ints)index : found->facet;
}

/* Directions have unit length. A ray with a negative reach is idle. If any hit will do, only facet is set. */
INLINE hits cast(global const tree_node *nodes, global const facet *facets, float3 origin, vectors direction,
                 floats reach, bool any_will_do)
{
    const float margin = SLACK * largest_size(origin);
    const slab x = make_slab(origin.x, margin, direction.x), y = make_slab(origin.y, margin, direction.y),
               z = make_slab(origin.z, margin, direction.z);
    const floats sign = direction.z < 0 ? (floats)-1 : (floats)1, bend = -1 / (sign + direction.z),
                 twist = direction.x * direction.y * bend;
    const vectors across = {FUSE(sign * direction.x * direction.x, bend, 1), sign * twist,
                            -sign * direction.x},
                  down = {twist, fma(direction.y * direction.y, bend, sign), -direction.y};
    hits found = {reach, (floats)0, (floats)0, (ints)-1};
    int stack[SHOAL_TREE_DEPTH], height = 1, link = 0;
    stack[0] = NO_LINK;
    while (link != NO_LINK) {
        while ((uint)link < NO_LINK) {
            const tree_node node = nodes[link];
            floats first, second;
            const flags in_first = enters(x, y, z, node.x.lo, node.y.lo, node.z.lo, found.distance, &first),
                        in_second = enters(x, y, z, node.x.hi, node.y.hi, node.z.hi, found.distance, &second);
            const bool takes_first = any_ray(in_first), takes_second = any_ray(in_second);
            if (takes_first && takes_second) {
                const bool swaps = any_ray(in_first && in_second && second < first);
                link = swaps ? node.links.y : node.links.x;
                stack[height++] = swaps ? node.links.x : node.links.y;
            } else {
                link = takes_first ? node.links.x : takes_second ? node.links.y : stack[--height];
            }
        }
        if (link == NO_LINK) break;
        for (int i = first_facet(link); i < end_facet(link); i++)
            meet(facets[i], i, origin, direction, across, down, &found);
        if (any_will_do) found.distance = found.facet >= 0 ? (floats)-1 : found.distance;
        link = any_will_do && !any_ray(found.distance >= 0) ? NO_LINK : stack[--height];
    }
    return found;
}

/* Whether something lies between the origin and each of the points for which it is asked. */
INLINE flags is_hidden(global const tree_node *nodes, global const facet *facets, float3 origin,
                       vectors points, flags is_asked)
{
    const vectors way = stepped(points, (floats)-1, spread(origin));
    const floats length = sqrt(along(way, way));
    return cast(nodes, facets, origin, scaled(way, 1 / length), is_asked && length > 0 ? length : (floats)-1,
                true)
               .facet >= 0;
}

/* Far enough from a surface that rounding cannot put a point behind it, for rays between these origins and
 * it. */
INLINE floats clearance(float3 one, float3 other, floats distance)
{
    return 2 * SLACK * (distance + (largest_size(one) + largest_size(other)));
}

#endif
