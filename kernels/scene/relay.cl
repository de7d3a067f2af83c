/* Moving listed rows of 64-bit words between a column and a packed buffer, for the exchanges between ranks.
 */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void key_stretches(ulong count, uint words, global const float2 *stretches, global long *keys)
{
    const size_t row = get_global_id(0);
    if (row < count) keys[row] = stretches[row * words].x < INFINITY;
}

#define ROW_PARAMETERS                                                                                       \
    ulong count, uint words, global const ulong *rows, global ulong *column, global ulong *packed
#define WORD_OF_COLUMN(item) column[rows[(item) / words] * words + (item) % words]

kernel void pack_rows(ROW_PARAMETERS)
{
    const size_t item = get_global_id(0);
    if (item < count * words) packed[item] = WORD_OF_COLUMN(item);
}

kernel void unpack_rows(ROW_PARAMETERS)
{
    const size_t item = get_global_id(0);
    if (item < count * words) WORD_OF_COLUMN(item) = packed[item];
}

kernel void add_rows(ROW_PARAMETERS)
{
    const size_t item = get_global_id(0);
    if (item < count * words && packed[item]) atom_add(&WORD_OF_COLUMN(item), packed[item]);
}
