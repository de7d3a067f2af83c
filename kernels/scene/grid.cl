/* Finding cells in the blocks that a rank owns. */
#ifndef SHOAL_GRID_CL
#define SHOAL_GRID_CL

#include "geometry/lens.h"
#include "scene/arguments.h"
#include "scene/layout.h"

#define INLINE static inline __attribute__((always_inline))
#define AS_INT3(array) ((int3)((array)[0], (array)[1], (array)[2]))
#define AS_FLOAT3(array) ((float3)((array)[0], (array)[1], (array)[2]))

typedef struct {
    int3 low, high, blocks, box_low, box_high;
    int depth;
    global const uint *roots, *links;
    global const uchar *clearances;
} forest;

/* The first parameters of a kernel that looks cells up, and the forest that they make. */
#define FOREST_PARAMETERS                                                                                    \
    shoal_grid grid, global const uint *roots, global const uint *links, global const uchar *clearances
#define FOREST make_forest(&grid, roots, links, clearances)

INLINE forest make_forest(const shoal_grid *grid, global const uint *roots, global const uint *links,
                          global const uchar *clearances)
{
    const int3 low = AS_INT3(grid->low), high = AS_INT3(grid->high);
    const forest made = {low,
                         high,
                         (high - low) >> grid->depth,
                         AS_INT3(grid->box_low),
                         AS_INT3(grid->box_high),
                         grid->depth,
                         roots,
                         links,
                         clearances};
    return made;
}

INLINE bool is_leaf(uint link)
{
    return link == SHOAL_EMPTY_LEAF || link == SHOAL_FITTED_LEAF;
}

INLINE bool lies_within(int3 at, int3 low, int3 high)
{
    return at.x >= low.x && at.y >= low.y && at.z >= low.z && at.x < high.x && at.y < high.y && at.z < high.z;
}

INLINE bool touches_box(const forest *trees, int3 low, int shift)
{
    return lies_within(low, trees->box_low - (1 << shift) + 1, trees->box_high);
}

INLINE int3 corner_offset(int corner)
{
    return (int3)(corner, corner >> 1, corner >> 2) & 1;
}

INLINE uint block_of(const forest *trees, int3 at)
{
    const int3 block = (at - trees->low) >> trees->depth;
    return block.x + trees->blocks.x * (block.y + trees->blocks.y * block.z);
}

typedef struct {
    uint cell, link;
    int3 low;
    int shift;
} leaf;

/* The leaf that holds a finest cell of this rank's. */
INLINE leaf find_leaf(const forest *trees, int3 at)
{
    leaf found;
    found.cell = trees->roots[block_of(trees, at)];
    found.shift = trees->depth;
    while (!is_leaf(found.link = trees->links[found.cell])) {
        const int shift = --found.shift;
        found.cell = found.link + (at.x >> shift & 1) + 2 * (at.y >> shift & 1) + 4 * (at.z >> shift & 1);
    }
    found.low = at & -(1 << found.shift);
    return found;
}

INLINE float side_of(int shift)
{
    return (float)(1 << shift);
}

INLINE float3 centre_of(ushort4 place)
{
    return convert_float3(place.xyz) + 0.5F * side_of(place.w);
}

/* Where a point lands, if that is inside the picture. */
INLINE bool lands_in_picture(const shoal_eye *eye, float3 point, float2 *pixel)
{
    const float world[3] = {point.x, point.y, point.z};
    float landed[2] = {-1, -1};
    const bool lands = shoal_eye_project(eye, world, landed);
    *pixel = (float2)(landed[0], landed[1]);
    return lands && landed[0] >= 0 && landed[1] >= 0 && landed[0] < (float)eye->lens.width &&
           landed[1] < (float)eye->lens.height;
}

#endif
