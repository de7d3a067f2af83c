kernel void gather(global ulong *column, global const ulong *slots, ulong count, global ulong *packed)
{
    const ulong i = get_global_id(0);
    if (i < count) packed[i] = column[slots[i]];
}

kernel void scatter(global ulong *column, global const ulong *slots, ulong count, global ulong *packed)
{
    const ulong i = get_global_id(0);
    if (i < count) column[slots[i]] = packed[i];
}
