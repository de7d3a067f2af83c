/* FAST corners. Marking sets a bit, and a score, for each corner among the rows wanted. A scan of the bits'
 * counts then gives each its place in a list, in the order of the pixels. */
/* clang-format off */
/* Checked with: -DIN=uchar -DOUT=float -DLANES=1 -DGROUP=128 -DSPAN=128 -DKEPT=120 -DDEPTH=30 -DCHANNELS=1 -DBORDER=0 */
/* clang-format on */
#include "image/block.cl"

enum { RADIUS = 3, RING = 16, WORD = 32 };

/* Whether a ring of bits has so many in a row, from 9 to 16. */
INLINE ints has_arc(ints bits, int arc)
{
    bits |= bits << RING;
    bits &= bits >> 1;
    bits &= bits >> 2;
    bits &= bits >> 4;
    return (bits & bits >> (arc - 8) & 0xFFFF) != 0;
}

/* 0 for no corner. */
INLINE floats score(SHARED const float *centre, shoal_corner_rule rule)
{
    const int across[RING] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
    const floats high = LOAD(centre) + rule.threshold, low = LOAD(centre) - rule.threshold;
    floats ring[RING];
    UNROLLED
    for (int i = 0; i < RING; i += 4) ring[i] = LOAD(centre + across[(i + 4) % RING] * PITCH + across[i]);
    /* Every arc takes in one of any two opposite pixels. */
    if (!ANY((((ring[0] > high) | (ring[8] > high)) & ((ring[4] > high) | (ring[12] > high))) |
             (((ring[0] < low) | (ring[8] < low)) & ((ring[4] < low) | (ring[12] < low)))))
        return 0;
    floats brighter = 0, darker = 0; /* bits, which a GPU adds up faster as floats */
    UNROLLED
    for (int i = 0; i < RING; i++) {
        ring[i] = LOAD(centre + across[(i + 4) % RING] * PITCH + across[i]);
        brighter = fma(ring[i] > high ? (floats)1 : 0, (floats)(1 << i), brighter);
        darker = fma(ring[i] < low ? (floats)1 : 0, (floats)(1 << i), darker);
    }
    const ints is_corner =
        has_arc(CONVERT(int, brighter), rule.arc) | has_arc(CONVERT(int, darker), rule.arc);
    if (!ANY(is_corner)) return 0;
    floats above = 0, below = 0;
    UNROLLED
    for (int i = 0; i < RING; i++) {
        above += positive_part(ring[i] - high);
        below += positive_part(low - ring[i]);
    }
    return is_corner ? (above > below ? above : below) : 0;
}

INLINE ints is_highest(SHARED const float *centre)
{
    ints wins = LOAD(centre) > 0;
    UNROLLED
    for (int i = 0; i < 9; i++)
        if (i != 4) wins &= LOAD(centre) > LOAD(centre + (i / 3 - 1) * PITCH + i % 3 - 1);
    return wins;
}

kernel void mark(global const IN *in, shoal_window from, shoal_window wanted, shoal_corner_rule rule,
                 global uint *bits, global float *marked_scores)
{
    SHARED float block[(DEPTH + 2 * SHOAL_CORNER_REACH) * PITCH], scores[(DEPTH + 2) * PITCH];
    const int2 start = find_block(from.width, wanted.first_row);
    const int rows = min(DEPTH, wanted.first_row + wanted.rows - start.y);
    copy_block(in, from, start.x - SHOAL_CORNER_REACH, start.y - SHOAL_CORNER_REACH,
               DEPTH + 2 * SHOAL_CORNER_REACH, from.width - start.x + SHOAL_CORNER_REACH, block);
    MEET();
    for (int row = 0; row < rows + 2; row++)
        for (int step = 0; step < STEPS; step++) {
            const int place = row * PITCH + place_of(step), y = start.y - 1 + row;
            const ints x = lane_numbers() + start.x - 1 + place_of(step);
            const ints counts = x >= rule.edge && x < min(from.width - rule.edge, start.x + KEPT + 1);
            const bool is_needed = y >= rule.edge && y < from.height - rule.edge && ANY(counts);
            const floats found = is_needed ? score(block + place + RADIUS * PITCH + RADIUS, rule) : 0;
            STORE(counts ? found : 0, scores + place);
        }
    MEET();
    for (int y = max(start.y, rule.before); y < min(start.y + rows, from.height - rule.after); y++)
        for (int step = 0; step < STEPS; step++) {
            SHARED const float *centre = scores + (y - start.y + 1) * PITCH + place_of(step) + 1;
            const int left = start.x + place_of(step);
            const ints x = lane_numbers() + left;
            ints wins =
                x >= rule.before && x < min(from.width - rule.after, start.x + KEPT) && LOAD(centre) > 0;
            if (!ANY(wins)) continue;
            int each[LANES];
            STORE(rule.suppresses ? wins & is_highest(centre) : wins, each);
            uint winners = 0;
            UNROLLED
            for (int lane = 0; lane < LANES; lane++) winners |= (each[lane] & 1) << lane;
            for (; winners; winners &= winners - 1) {
                const int lane = (int)popcount((winners - 1) & ~winners),
                          pixel = (y - wanted.first_row) * from.width + left + lane;
                atomic_or(bits + pixel / WORD, 1U << pixel % WORD);
                marked_scores[pixel] = centre[lane];
            }
        }
}

kernel void count(global const uint *bits, ulong stretches, global ulong *counts)
{
    const size_t stretch = get_global_id(0);
    if (stretch >= stretches) return;
    uint sum = 0;
    for (int i = 0; i < SHOAL_WORDS_A_STRETCH; i++)
        sum += popcount(bits[stretch * SHOAL_WORDS_A_STRETCH + i]);
    counts[stretch] = sum;
}

/* Clears the bits for the next tile. */
kernel void list(global uint *bits, ulong stretches, global const ulong *places,
                 global const float *marked_scores, shoal_window wanted, global shoal_corner *corners)
{
    const uint stretch = (uint)get_global_id(0), width = wanted.width;
    if (stretch >= stretches) return;
    corners += places[stretch];
    for (uint word = stretch * SHOAL_WORDS_A_STRETCH; word < (stretch + 1) * SHOAL_WORDS_A_STRETCH; word++) {
        for (uint left = bits[word]; left; left &= left - 1) {
            const uint pixel = word * WORD + popcount((left - 1) & ~left);
            *corners++ =
                (shoal_corner){pixel % width, wanted.first_row + pixel / width, marked_scores[pixel]};
        }
        bits[word] = 0;
    }
}
