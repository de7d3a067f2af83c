/* Stream compaction on one device, over lists of 64-bit slots. */
#ifndef SHOAL_COMPACT_H
#define SHOAL_COMPACT_H

#include "device/buffer.h"

/* With no buffer, the list is the slots 0 to count - 1. */
typedef struct {
    shoal_buffer *slots;
    uint64_t count;
} shoal_list;

/* Local. The scratch space for up to count candidates. */
uint64_t shoal_compact_scratch_bytes(uint64_t count);
/* Collective, for its programs alone. Fills kept, which must not share the candidates' buffer, with the
 * candidates whose 64-bit key is positive, in order. */
shoal_status shoal_compact(shoal_device *device, shoal_list candidates, const shoal_buffer *keys,
                           shoal_buffer *scratch, shoal_list *kept, shoal_error *err);

#endif
