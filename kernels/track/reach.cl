/* How far each sampled particle came in a stretch of turns, which says which of its samples are real. */
#include "track/arguments.h"

#define NOT_ALIVE LONG_MIN

kernel void note_start(global const long *state, global const long *at_turn, shoal_sampling sampling,
                       global long *reach)
{
    const long i = (long)get_global_id(0), slot = sampling.first_slot + i;
    if (i < sampling.slots) reach[i] = state[slot] > 0 ? at_turn[slot] : NOT_ALIVE;
}

/* The home slot of a lent particle has not moved, and so reaches nothing. */
kernel void note_end(global const long *state, global const long *at_turn, global const long *at_element,
                     shoal_sampling sampling, global long *reach)
{
    const long i = (long)get_global_id(0), slot = sampling.first_slot + i;
    if (i >= sampling.slots) return;
    const long last_element = state[slot] > 0 ? -1 : at_element[slot];
    reach[i] = reach[i] == NOT_ALIVE ? -1 : ((at_turn[slot] - reach[i]) << SHOAL_TURN_SHIFT) + last_element;
}

/* Packs one coordinate of the rows, all of which have count slots, with NaN where there is no sample. */
kernel void gather(global const long *samples, global const long *reach, long pitch,
                   global const shoal_sample_row *rows, long row_count, long count, long coordinate,
                   global long *packed)
{
    const long i = (long)get_global_id(0);
    if (i >= row_count * count) return;
    const shoal_sample_row row = rows[i / count];
    const long slot = row.first + i % count;
    packed[i] = reach[slot] >= row.place ? samples[row.start + coordinate * pitch + slot] : SHOAL_NAN_BITS;
}
