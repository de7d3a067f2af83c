/* The nearest points of a body's surface, the moves that free spheres from it, and what cameras see of it. */
/* Checked with: -DLANES=1 */
#include "mesh/rays.cl"

typedef struct {
    shoal_body_frame frame;
    global const tree_node *nodes;
    global const facet *facets;
    global const uint4 *triangles;
    global const double *points;
} body;

typedef struct {
    double3 point, normal; /* the second is the triangle's, of any length */
    double distance;
    uint face;
} touch;

/* This and the next give the point that is nearest to the origin. */
INLINE double3 on_edge(double3 from, double3 to, double3 best)
{
    const double3 edge = to - from;
    const double3 point = from + edge * clamp(-DOT(from, edge) / max(DOT(edge, edge), DBL_MIN), 0.0, 1.0);
    return DOT(point, point) < DOT(best, best) ? point : best;
}

INLINE double3 on_triangle(double3 a, double3 b, double3 c, double3 normal)
{
    const double3 ab = b - a, bc = c - b, ca = a - c;
    const double square = DOT(normal, normal);
    /* The normal of a sliver is mostly rounding, and its edges are all there is to it. */
    if (square > 1e-20 * DOT(ab, ab) * DOT(ca, ca) && DOT(normal, CROSS(a, ab)) >= 0 &&
        DOT(normal, CROSS(b, bc)) >= 0 && DOT(normal, CROSS(c, ca)) >= 0)
        return normal * (DOT(normal, a) / square);
    return on_edge(a, b, on_edge(b, c, on_edge(c, a, a)));
}

INLINE float square_to_box(float3 low, float3 high, float3 point)
{
    const float3 gap = max(max(low - point, point - high), 0.0F);
    return DOT(gap, gap);
}

/* Floats prune the tree, with room for their rounding, and doubles measure. */
static touch find_nearest(body b, double3 point)
{
    const float3 rough = to_body(b.frame, point);
    const float margin = SLACK * largest_size(rough);
    touch best = {.distance = INFINITY};
    float bound = INFINITY, squares[SHOAL_TREE_DEPTH];
    int stack[SHOAL_TREE_DEPTH], height = 0;
    for (int link = 0; link != NO_LINK;) {
        while ((uint)link < NO_LINK) {
            const tree_node n = b.nodes[link];
            const float first = square_to_box((float3)(n.x.s0, n.y.s0, n.z.s0),
                                              (float3)(n.x.s1, n.y.s1, n.z.s1), rough),
                        second = square_to_box((float3)(n.x.s2, n.y.s2, n.z.s2),
                                               (float3)(n.x.s3, n.y.s3, n.z.s3), rough);
            stack[height] = second < first ? n.links.x : n.links.y;
            squares[height] = max(first, second);
            height += squares[height] <= bound;
            link = min(first, second) > bound ? NO_LINK : second < first ? n.links.y : n.links.x;
        }
        for (int i = first_facet(link); link < 0 && i < end_facet(link); i++) {
            const uint4 corners = b.triangles[triangle_of(b.facets[i].a.w)];
            const double3 p = vload3(corners.x, b.points), q = vload3(corners.y, b.points),
                          r = vload3(corners.z, b.points);
            const double3 one = q - p, other = r - p, normal = CROSS(one, other);
            const double3 offset = on_triangle(p - point, q - point, r - point, normal);
            const double distance = sqrt(DOT(offset, offset));
            if (!(distance < best.distance || (distance == best.distance && corners.w < best.face))) continue;
            best = (touch){point + offset, normal, distance, corners.w};
            const float reach = (float)(distance / b.frame.unit) * (1 + SLACK) + margin;
            bound = reach * reach;
        }
        while (height > 0 && squares[height - 1] > bound) height--;
        link = height > 0 ? stack[--height] : NO_LINK;
    }
    return best;
}

/* A move m is on the free side of a wall w if dot(w.xyz, m) >= w.w. */
enum { WALLS = 4 };

/* The shortest move that ends on all of one, two or three walls. It is not finite if they have no point in
 * common. */
INLINE double3 onto_walls(const double4 *walls, int count)
{
    const double4 a = walls[0], b = walls[count > 1];
    if (count == 1) return a.xyz * a.w;
    const double3 ab = CROSS(a.xyz, b.xyz);
    const double4 c = count == 3 ? walls[2] : (double4)(ab, 0);
    return (a.w * CROSS(b.xyz, c.xyz) + b.w * CROSS(c.xyz, a.xyz) + c.w * ab) / DOT(ab, c);
}

/* Adds a wall that the move breaks, and finds the shortest that breaks none. Keeps the walls that it rests
 * on. */
INLINE bool add_wall(double4 *walls, int *count, double4 wall, double tolerance, double3 *move)
{
    double4 kept[WALLS];
    double least = INFINITY;
    int kept_count = 0;
    for (int subset = 0; subset < 1 << *count && subset < 7; subset++) {
        double4 chosen[WALLS] = {wall};
        int chosen_count = 1;
        for (int i = 0; i < *count; i++)
            if (subset >> i & 1) chosen[chosen_count++] = walls[i];
        const double3 tried = onto_walls(chosen, chosen_count);
        bool is_best = DOT(tried, tried) < least && DOT(wall, tried) >= wall.w - tolerance;
        for (int i = 0; i < *count; i++) is_best &= DOT(walls[i], tried) >= walls[i].w - tolerance;
        if (!is_best) continue;
        least = DOT(tried, tried);
        *move = tried;
        for (kept_count = 0; kept_count < chosen_count; kept_count++) kept[kept_count] = chosen[kept_count];
    }
    for (*count = 0; *count < kept_count; ++*count) walls[*count] = kept[*count];
    return kept_count > 0;
}

/* The shortest of 26 straight ways out, through the surface if need be. */
static double3 escape(body b, double3 centre, double radius)
{
    double3 best = 0;
    double least = INFINITY;
    for (int i = 0; i < 27; i++) {
        const double3 way = convert_double3((int3)(i % 3, i / 3 % 3, i / 9) - 1),
                      direction = way / sqrt(DOT(way, way));
        for (double length = radius / 8; i != 13 && length < least;) {
            const double overlap = radius - find_nearest(b, centre + length * direction).distance;
            if (!(overlap > 0)) best = (least = length) * direction;
            length += max(overlap, length / 16);
        }
    }
    return best;
}

/* Each contact in turn becomes a wall, so that a sphere leaves a corner in as many steps as that has sides.
 */
static double3 free_sphere(body b, double3 centre, double radius, touch contact)
{
    const double tolerance = fma(1e-15, fabs(centre.x) + fabs(centre.y) + fabs(centre.z), 1e-10 * radius);
    double4 walls[WALLS];
    double3 move = 0;
    for (int round = 0, count = 0; round < 48; round++) {
        const double3 away = contact.distance > tolerance ? centre + move - contact.point : contact.normal;
        const double3 normal = away / sqrt(DOT(away, away));
        if (!add_wall(walls, &count,
                      (double4)(normal, radius + 2 * tolerance + DOT(normal, contact.point - centre)),
                      tolerance, &move))
            break;
        contact = find_nearest(b, centre + move);
        if (contact.distance < radius) continue;
        if (DOT(move, move) <= 16 * radius * radius) return move;
        /* Walls that are nearly parallel meet far away. */
        const double3 straight = escape(b, centre, radius);
        return DOT(straight, straight) < DOT(move, move) ? straight : move;
    }
    return escape(b, centre, radius);
}

kernel void find_contacts(BODY, uint count, global const uint *order, global const double *queries,
                          global shoal_contact *contacts)
{
    if (get_global_id(0) >= count) return;
    const size_t i = order[get_global_id(0)];
    const touch nearest = find_nearest((body){frame, nodes, facets, triangles, points}, vload3(i, queries));
    contacts[i] = (shoal_contact){
        {nearest.point.x, nearest.point.y, nearest.point.z}, nearest.distance, {0}, nearest.face};
}

kernel void free_spheres(BODY, uint count, global const uint *order, global const double *queries,
                         double radius, global shoal_contact *contacts)
{
    if (get_global_id(0) >= count) return;
    const size_t i = order[get_global_id(0)];
    if (contacts[i].distance >= radius) return;
    const body b = {frame, nodes, facets, triangles, points};
    vstore3(free_sphere(b, vload3(i, queries), radius, find_nearest(b, vload3(i, queries))), 0,
            contacts[i].move);
}

/* For points on the surface, counts the eyes that see each, up to enough. */
kernel void count_views(BODY, uint count, global const uint *order, global const double *queries,
                        global const shoal_eye *eyes, uint eye_count, uint enough, global uint *views)
{
    if (get_global_id(0) >= count) return;
    const size_t i = order[get_global_id(0)];
    const float3 point = to_body(frame, vload3(i, queries));
    const double3 normal =
        find_nearest((body){frame, nodes, facets, triangles, points}, vload3(i, queries)).normal;
    const float3 flat = convert_float3(normal * rsqrt(DOT(normal, normal)));
    const float place[3] = {point.x, point.y, point.z};
    uint seen = 0;
    for (uint e = 0; e < eye_count && seen < enough; e++) {
        const shoal_eye eye = eyes[e];
        const float3 origin = vload3(0, eye.centre), back = origin - point;
        float pixel[2];
        if (!shoal_eye_project(&eye, place, pixel) || pixel[0] < 0 || pixel[1] < 0 ||
            pixel[0] > (float)eye.lens.width || pixel[1] > (float)eye.lens.height)
            continue;
        const float lift = copysign(clearance(origin, point, largest_size(back)), DOT(flat, back));
        seen += !is_hidden(nodes, facets, origin, spread(point + lift * flat), true);
    }
    views[i] = seen;
}
