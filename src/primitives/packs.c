#include "primitives/packs.h"

#include <stdarg.h>
#include <stdio.h>

unsigned shoal_pack_for(const shoal_device *device, shoal_value_type type)
{
    return shoal_device_get_traits(device)->is_gpu ? 16 / (unsigned)shoal_type(shoal_type(type)->part)->bytes
                                                   : 16;
}

shoal_status shoal_build_for(shoal_device *device, const shoal_source *source, shoal_value_type type,
                             shoal_program **out, shoal_error *err, const char *defines, ...)
{
    char all[768];
    const int used = snprintf(all, sizeof all, "-DVALUE=%s ", shoal_type(type)->opencl_name);
    va_list args;
    va_start(args, defines);
    vsnprintf(all + used, sizeof all - (size_t)used, defines, args);
    va_end(args);
    return shoal_program_get(device, (shoal_recipe){source, all}, out, err);
}
