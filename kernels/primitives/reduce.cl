/* One round of reducing each row of 8-byte values: entry j takes in those that lie a multiple of left on. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void fold(global const ulong *values, ulong rows, ulong pitch, ulong count, ulong left,
                 int takes_largest, global ulong *results, ulong result_pitch)
{
    const ulong row = get_global_id(0) / left, j = get_global_id(0) % left;
    if (row >= rows) return;
    ulong result = values[row * pitch + j];
    for (ulong i = j + left; i < count; i += left) {
        const ulong value = values[row * pitch + i];
        result = takes_largest ? as_ulong(fmax(as_double(result), as_double(value))) : result + value;
    }
    results[row * result_pitch + j] = result;
}
