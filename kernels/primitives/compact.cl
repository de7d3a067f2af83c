/* Keeps the candidates whose key is positive, in order. Without a list, the candidates are 0, 1, 2... */
/* Checked with: -DSTRETCH=32 */

/* Each work-item takes STRETCH candidates in a row. */
static inline ulong stretch_begin(void)
{
    return get_global_id(0) * (ulong)STRETCH;
}

static inline ulong stretch_end(ulong count)
{
    return min(count, stretch_begin() + STRETCH);
}

kernel void count_kept(global const ulong *candidates, ulong count, global const long *keys,
                       global ulong *counts)
{
    if (stretch_begin() >= count) return;
    ulong kept = 0;
    for (ulong i = stretch_begin(); i < stretch_end(count); i++)
        kept += keys[candidates ? candidates[i] : i] > 0;
    counts[get_global_id(0)] = kept;
}

kernel void write_kept(global const ulong *candidates, ulong count, global const long *keys,
                       global const ulong *starts, global ulong *kept)
{
    if (stretch_begin() >= count) return;
    ulong next = starts[get_global_id(0)];
    for (ulong i = stretch_begin(); i < stretch_end(count); i++) {
        const ulong candidate = candidates ? candidates[i] : i;
        if (keys[candidate] > 0) kept[next++] = candidate;
    }
}
