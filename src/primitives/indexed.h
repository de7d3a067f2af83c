/* Copies between listed slots of a column of 8-byte values and a packed buffer.
 * Both are Collective, for their program alone. */
#ifndef SHOAL_INDEXED_H
#define SHOAL_INDEXED_H

#include "primitives/compact.h"

shoal_status shoal_indexed_gather(shoal_device *device, const shoal_buffer *column, shoal_list list,
                                  shoal_buffer *packed, shoal_error *err);
shoal_status shoal_indexed_scatter(shoal_device *device, shoal_buffer *column, shoal_list list,
                                   const shoal_buffer *packed, shoal_error *err);

#endif
