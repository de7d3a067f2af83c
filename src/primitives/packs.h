/* The host's side of kernels/primitives/packs.cl. */
#ifndef SHOAL_PACKS_H
#define SHOAL_PACKS_H

#include "core/numbers.h"
#include "core/value_type.h"
#include "device/program.h"

/* Local. How many values of a type, or parts of them, one load should take. */
unsigned shoal_pack_for(const shoal_device *device, shoal_value_type type);

/* Collective. Builds a source with the type, or its parts', as VALUE, and with the further defines. */
__attribute__((format(printf, 6, 7))) shoal_status
shoal_build_for(shoal_device *device, const shoal_source *source, shoal_value_type type, shoal_program **out,
                shoal_error *err, const char *defines, ...);

#endif
