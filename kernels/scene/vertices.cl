/* What follows from the shape of the trees: the vertices that fitted leaves share, and where space is clear.
 */
#include "scene/grid.cl"

/* Of the fitted leaves that have a vertex as a corner, the lowest in z, then y, then x owns it. Each corner
 * is left as 8 times its owner plus its number there. */
kernel void claim_corners(FOREST_PARAMETERS, uint count, global const ushort4 *places, global uint *corners,
                          global uchar *owned, global ulong *counts)
{
    const uint cell = get_global_id(0);
    if (cell >= count) return;
    const forest trees = FOREST;
    const ushort4 place = places[cell];
    uint mask = 0;
    for (int corner = 0; links[cell] == SHOAL_FITTED_LEAF && corner < 8; corner++) {
        const int3 vertex = convert_int3(place.xyz) + (corner_offset(corner) << (int)place.w);
        uint claim = 8 * cell + corner;
        for (int other = 7; other > corner; other--) {
            const int3 at = vertex - corner_offset(other);
            if (!lies_within(at, trees.low, trees.high)) continue;
            const leaf found = find_leaf(&trees, at);
            if (found.link != SHOAL_FITTED_LEAF ||
                any(found.low + (corner_offset(other) << found.shift) != vertex))
                continue;
            claim = 8 * found.cell + other;
            break;
        }
        corners[8 * cell + corner] = claim;
        mask |= (claim / 8 == cell) << corner;
    }
    owned[cell] = mask;
    counts[cell] = popcount(mask);
}

kernel void number_corners(uint count, global const uint *links, global const uchar *owned,
                           global const ulong *starts, global uint *corners)
{
    const size_t item = get_global_id(0);
    if (item / 8 >= count || links[item / 8] != SHOAL_FITTED_LEAF) return;
    const uint owner = corners[item] / 8, earlier = (1U << corners[item] % 8) - 1;
    corners[item] = starts[owner] + popcount(owned[owner] & earlier);
}

/* Gives the place of each vertex on a face of this rank's region, as a key that is positive. */
kernel void key_border(shoal_grid grid, global const uint *links, uint count, global const ushort4 *places,
                       global const uint *corners, global long *keys)
{
    const size_t item = get_global_id(0);
    if (item / 8 >= count || links[item / 8] != SHOAL_FITTED_LEAF) return;
    const ushort4 place = places[item / 8];
    const int3 vertex = convert_int3(place.xyz) + (corner_offset((int)(item % 8)) << (int)place.w);
    if (any(vertex == AS_INT3(grid.low) || vertex == AS_INT3(grid.high)))
        keys[corners[item]] = as_long((ushort4)(convert_ushort3(vertex), 1));
}

kernel void occupy_blocks(shoal_grid grid, uint count, global const uint *links, global const ushort4 *places,
                          global uchar *clearances)
{
    const uint cell = get_global_id(0);
    const forest trees = make_forest(&grid, 0, 0, 0);
    if (cell < count && links[cell] == SHOAL_FITTED_LEAF)
        clearances[block_of(&trees, convert_int3(places[cell].xyz))] = 0;
}

/* Finds the blocks at one distance, given those that are nearer. */
kernel void widen_clearances(shoal_grid grid, uint blocks, int distance, global const uchar *nearer,
                             global uchar *clearances)
{
    const uint block = get_global_id(0);
    if (block >= blocks) return;
    const int3 size = make_forest(&grid, 0, 0, 0).blocks;
    const int3 at = (int3)((int)block % size.x, (int)block / size.x % size.y, (int)block / size.x / size.y);
    const int3 low = max(at - 1, (int3)0), high = min(at + 1, size - 1);
    int found = nearer[block];
    for (int z = low.z; found > distance && z <= high.z; z++)
        for (int y = low.y; y <= high.y; y++)
            for (int x = low.x; x <= high.x; x++)
                found = min(found, nearer[x + size.x * (y + size.y * z)] + 1);
    clearances[block] = found;
}
