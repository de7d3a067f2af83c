/* For kernels that are built for any type of VALUE, and take PACK of them at a time, which may be 1. */
#ifndef SHOAL_PACKS_CL
#define SHOAL_PACKS_CL

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT OFF

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

#if PACK > 1
#define PACK_OF(type) JOIN(type, PACK)
#define LOAD_PACK(from) JOIN(vload, PACK)(0, from)
#define STORE_PACK(pack, to) JOIN(vstore, PACK)(pack, 0, to)
#else
#define PACK_OF(type) type
#define LOAD_PACK(from) (*(from))
#define STORE_PACK(pack, to) (*(to) = (pack))
#endif
#define CONVERT_PACK(type, pack) JOIN(convert_, PACK_OF(type))(pack)

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#endif
