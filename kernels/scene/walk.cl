/* The one traversal, which inference, the fit and rendering share. */
#ifndef SHOAL_WALK_CL
#define SHOAL_WALK_CL

#include "scene/grid.cl"

typedef struct {
    float3 origin, direction;
    float near, far;
} ray;

/* A pixel that has no ray gets one of no length. */
INLINE ray ray_through(const shoal_viewpoint *from, int2 pixel, float *axial)
{
    float direction[3];
    const bool exists =
        shoal_eye_ray(&from->eye, (float)pixel.x + 0.5F, (float)pixel.y + 0.5F, direction, axial);
    const ray made = {AS_FLOAT3(from->eye.centre), AS_FLOAT3(direction), from->near, exists ? from->far : 0};
    return made;
}

/* Work-items cover a sheet in tiles of 8 by 4, whose rays keep together. False past its edge. */
INLINE bool take_from_sheet(const shoal_sheet *sheet, uint *index)
{
    const int tile = (int)(get_global_id(0) / 32), lane = (int)(get_global_id(0) % 32),
              across = (sheet->columns + 7) / 8;
    const int column = tile % across * 8 + lane % 8, row = tile / across * 4 + lane / 8;
    *index = row * sheet->columns + column;
    return column < sheet->columns && row < sheet->rows;
}

INLINE int2 spot_on_sheet(const shoal_sheet *sheet, uint index)
{
    return (int2)((int)index % sheet->columns, sheet->first_row + (int)index / sheet->columns);
}

INLINE int2 pixel_of_sheet(const shoal_sheet *sheet, uint index)
{
    return spot_on_sheet(sheet, index) * sheet->stride + sheet->stride / 2;
}

typedef struct {
    float3 origin, direction, inverse;
    int3 at; /* the finest cell that the ray enters at t */
    float t, end;
} walk;

typedef struct {
    leaf in; /* or a cube of clear blocks */
    int side;
    float3 reaches; /* where the ray meets the planes of its far faces */
    float near, far;
} crossing;

INLINE float lesser(float a, float b)
{
    return a < b ? a : b;
}

INLINE float greater(float a, float b)
{
    return a > b ? a : b;
}

INLINE float3 off_the_axes(float3 direction)
{
    return fabs(direction) < 1e-12F ? (float3)1e-12F : direction;
}

/* Where a ray enters and leaves a box. It misses unless the first is the lesser. */
INLINE float2 span_in_box(ray along, int3 low, int3 high)
{
    const float3 inverse = 1 / off_the_axes(along.direction);
    const float3 to_low = (convert_float3(low) - along.origin) * inverse,
                 to_high = (convert_float3(high) - along.origin) * inverse;
    const float3 enters = min(to_low, to_high), leaves = max(to_low, to_high);
    return (float2)(greater(greater(enters.x, enters.y), greater(enters.z, along.near)),
                    lesser(lesser(leaves.x, leaves.y), lesser(leaves.z, along.far)));
}

INLINE walk start_walk(const forest *trees, ray along)
{
    const float2 span = span_in_box(along, trees->low, trees->high);
    walk path = {along.origin, off_the_axes(along.direction), 1 / off_the_axes(along.direction), .t = span.x,
                 .end = span.y};
    path.at = clamp(convert_int3_sat(path.origin + path.t * path.direction), trees->low, trees->high - 1);
    if (trees->blocks.x == 0) path.end = path.t;
    return path;
}

INLINE int3 far_faces(const walk *path, const crossing *across)
{
    return path->direction > 0 ? across->in.low + across->side : across->in.low;
}

/* Finds what the ray is entering. False unless that is a leaf of the wanted kind, crossed over some length.
 */
INLINE bool find_crossing(const forest *trees, const walk *path, bool fitted_only, crossing *across)
{
    const int clearance = fitted_only ? trees->clearances[block_of(trees, path->at)] : 0;
    const int block_side = 1 << trees->depth;
    const leaf clear = {0, SHOAL_EMPTY_LEAF, (path->at & -block_side) - (clearance - 1) * block_side, 0};
    across->in = clearance ? clear : find_leaf(trees, path->at);
    across->side = clearance ? (2 * clearance - 1) * block_side : 1 << across->in.shift;

    across->reaches = (convert_float3(far_faces(path, across)) - path->origin) * path->inverse;
    across->near = path->t;
    across->far = lesser(lesser(across->reaches.x, across->reaches.y), lesser(across->reaches.z, path->end));
    return across->far > across->near && (!fitted_only || across->in.link == SHOAL_FITTED_LEAF);
}

/* No coordinate ever goes back, so rounding cannot trap the ray. */
INLINE void step_out(walk *path, const crossing *across)
{
    const int3 rising = path->direction > 0, face = far_faces(path, across);
    const int3 point = convert_int3(path->origin + across->far * path->direction);
    const int3 inside = min(max(point, rising ? path->at : face), rising ? face - 1 : path->at);
    path->at = across->reaches == across->far ? (rising ? face : face - 1) : inside;
    path->t = greater(across->far, path->t);
}

/* Visits the leaves, or the fitted leaves, on this rank's stretch of a ray, for as long as goes_on holds. It
 * is one flat loop, so that rays which are skipping space do not hold up those beside them on a GPU. */
#define FOR_EACH_CROSSING(across, trees, path, fitted_only, goes_on)                                         \
    for (crossing across;                                                                                    \
         (goes_on) && (path).t < (path).end && lies_within((path).at, (trees).low, (trees).high);            \
         step_out(&(path), &(across)))                                                                       \
        if (find_crossing(&(trees), &(path), fitted_only, &(across)))

/* A ray is followed until this little of it is left. */
#define LEAST_VISIBILITY 1e-3F

/* Exact for thin cells too, where 1 - exp(-x) would round to nothing. */
INLINE float chance_to_stop(float thickness)
{
    return thickness < 0.03F ? thickness * (1 - thickness * (0.5F - thickness * (1.0F / 6)))
                             : 1 - native_exp(-thickness);
}

/* A stretch is one rank's summary of a ray. Its first number is where it starts, or infinity if it is void.
 * This moves *rank, which starts at -1, to the next stretch along the ray. False if there is none. */
INLINE bool next_stretch(global const float *starts, size_t stride, int ranks, int *rank)
{
    const float last = *rank < 0 ? -INFINITY : starts[*rank * stride];
    const int last_rank = *rank;
    float nearest = INFINITY;
    for (int other = 0; other < ranks; other++) {
        const float start = starts[other * stride];
        if ((start > last || (start == last && other > last_rank)) && start < nearest) {
            nearest = start;
            *rank = other;
        }
    }
    return nearest < INFINITY;
}

#define FOR_EACH_STRETCH(rank, inbox, share, own)                                                            \
    for (int(rank) = -1; next_stretch((global const float *)((inbox) + (own)),                               \
                                      (share).count * (sizeof *(inbox) / 4), (share).ranks, &(rank));)

#endif
