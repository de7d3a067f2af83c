#include "primitives/packs.h"

#include <stdarg.h>
#include <stdio.h>

shoal_packing shoal_packing_for(const shoal_device *device, shoal_value_type type)
{
    const shoal_device_traits *traits = shoal_device_get_traits(device);
    const size_t bytes = shoal_type(shoal_type(type)->part)->bytes;
    if (traits->is_gpu) return (shoal_packing){256, 16 / bytes, UINT64_C(8) * traits->compute_units};
    return (shoal_packing){1, 16, UINT64_C(4) * traits->compute_units};
}

shoal_status shoal_packing_build(shoal_device *device, const shoal_source *source, shoal_value_type type,
                                 shoal_packing packing, shoal_program **out, shoal_error *err,
                                 const char *defines, ...)
{
    char all[768];
    const int used = snprintf(all, sizeof all, "-DVALUE=%s -DPACK=%zu -DGROUP=%zu ",
                              shoal_type(type)->opencl_name, packing.pack, packing.group);
    va_list args;
    va_start(args, defines);
    vsnprintf(all + used, sizeof all - (size_t)used, defines, args);
    va_end(args);
    return shoal_program_get(device, (shoal_recipe){source, all}, out, err);
}
