/* The host's side of kernels/primitives/packs.cl. */
#ifndef SHOAL_PACKS_H
#define SHOAL_PACKS_H

#include "core/numbers.h"
#include "core/value_type.h"
#include "device/program.h"

typedef struct {
    size_t group, pack;
    uint64_t groups; /* enough to fill the device */
} shoal_packing;

shoal_packing shoal_packing_for(const shoal_device *device, shoal_value_type type);

/* Collective. Builds a source with VALUE, PACK and GROUP defined, and with the further defines. */
__attribute__((format(printf, 7, 8))) shoal_status
shoal_packing_build(shoal_device *device, const shoal_source *source, shoal_value_type type,
                    shoal_packing packing, shoal_program **out, shoal_error *err, const char *defines, ...);

#endif
