/* One level of an exclusive sum. The values start at first, and the sums of their stretches follow them. */
/* Checked with: -DSTRETCH=32 */
#include "primitives/stretch.cl"

kernel void sum_stretches(global ulong *levels, ulong first, ulong count)
{
    if (stretch_begin() >= count) return;
    ulong sum = 0;
    for (ulong i = stretch_begin(); i < stretch_end(count); i++) sum += levels[first + i];
    levels[first + count + get_global_id(0)] = sum;
}

/* The sums have been scanned by now, unless there is only one: that is the total. */
kernel void scan_stretches(global ulong *levels, ulong first, ulong count)
{
    if (stretch_begin() >= count) return;
    ulong sum = count > STRETCH ? levels[first + count + get_global_id(0)] : 0;
    for (ulong i = stretch_begin(); i < stretch_end(count); i++) {
        const ulong value = levels[first + i];
        levels[first + i] = sum;
        sum += value;
    }
}
