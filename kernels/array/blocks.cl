/* Puts square blocks in their places along a diagonal, as far as those lie within a tile. Values are moved as
 * PARTS unsigned integers each, so that every bit is kept. */
/* Checked with: -DVALUE=uint -DPARTS=1 */
#include "array/arguments.h"

kernel void place_blocks(shoal_block_tile tile, global const VALUE *blocks, global VALUE *results)
{
    const long at = (long)get_global_id(0), line = at / tile.side, piece = line / tile.block_rows;
    const long block = piece / tile.matrices, matrix = piece % tile.matrices;
    const long row = tile.first_row + block * tile.side * tile.stride + line % tile.block_rows;
    const long column = tile.first_column + block * tile.side + at % tile.side;
    if (block >= tile.blocks || row < 0 || row >= tile.rows || column < 0 || column >= tile.columns) return;
    for (long part = 0; part < PARTS; part++)
        results[((matrix * tile.rows + row) * tile.columns + column) * PARTS + part] =
            blocks[at * PARTS + part];
}
