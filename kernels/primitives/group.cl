/* Sums over a work-group of GROUP work-items, which is a power of two, in a fixed order. Define SUM first. */
#ifndef SHOAL_GROUP_CL
#define SHOAL_GROUP_CL

enum { RAKE = GROUP < 16 ? GROUP : 16, RAKES = GROUP / RAKE };

/* The extra entry keeps the rakes in different banks, and holds each one's total. */
typedef struct {
    SUM rakes[RAKES][RAKE + 1];
} group_scratch;

/* Every work-item calls it, and gets the sum of the values before its own. A barrier must come before the
 * scratch is used again. */
static inline SUM group_scan(local group_scratch *scratch, SUM value, SUM *total)
{
    const uint id = (uint)get_local_id(0);
    scratch->rakes[id / RAKE][id % RAKE] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < RAKES) {
        SUM sum = 0;
#pragma unroll
        for (uint i = 0; i < RAKE; i++) {
            const SUM next = scratch->rakes[id][i];
            scratch->rakes[id][i] = sum;
            sum += next;
        }
        scratch->rakes[id][RAKE] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    SUM before = 0, sum = 0;
#pragma unroll
    for (uint rake = 0; rake < RAKES; rake++) {
        if (rake == id / RAKE) before = sum;
        sum += scratch->rakes[rake][RAKE];
    }
    *total = sum;
    return before + scratch->rakes[id / RAKE][id % RAKE];
}

#endif
