#include "primitives/sample.h"

#include "kernel_sources.h"

shoal_status shoal_sample(shoal_device *device, shoal_distribution distribution, uint64_t seed,
                          uint64_t stream, shoal_range range, shoal_buffer *values, shoal_error *err)
{
    const shoal_arg args[] = {
        SHOAL_BUFFER(values),
        SHOAL_VALUE(uint64_t, range.count),
        SHOAL_VALUE(uint64_t, range.first),
        SHOAL_VALUE(uint64_t, seed),
        SHOAL_VALUE(uint64_t, stream),
        SHOAL_VALUE(int32_t, distribution.is_gaussian),
        SHOAL_VALUE(double, distribution.offset),
        SHOAL_VALUE(double, distribution.scale),
    };
    shoal_program *program;
    shoal_status status =
        shoal_program_get(device, (shoal_recipe){&shoal_source_primitives_sample}, &program, err);
    if (status) return status;
    status = shoal_program_launch(program, (shoal_launch){.kernel = "sample", .items = range.count}, args,
                                  SHOAL_LEN(args), err);
    return shoal_team_agree(shoal_device_team(device), status, err);
}
