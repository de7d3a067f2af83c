/* Streams of VALUE, which a work-item takes PACK at a time, in work-groups of GROUP. On a CPU a group is one
 * work-item, and a pack fills its vector registers. */
#ifndef SHOAL_PACKS_CL
#define SHOAL_PACKS_CL

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT OFF

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define PACK_OF(type) JOIN(type, PACK)
#define CONVERT_PACK(type, pack) JOIN(convert_, PACK_OF(type))(pack)
#define LOAD_PACK(from) JOIN(vload, PACK)(0, from)
#define STORE_PACK(pack, to) JOIN(vstore, PACK)(pack, 0, to)

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The packs of [first, end) that this work-item takes, in steps of GROUP. Each group has a stretch of them.
 */
typedef struct {
    ulong first, end;
} pack_share;

ALWAYS_INLINE pack_share share_packs(ulong first, ulong end)
{
    const ulong rounds = (end - first + get_global_size(0) - 1) / get_global_size(0);
    const ulong start = first + get_group_id(0) * rounds * GROUP;
    return (pack_share){start + get_local_id(0), min(end, start + rounds * GROUP)};
}

#endif
