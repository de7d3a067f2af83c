#include "primitives/indexed.h"

#include "core/numbers.h"
#include "kernel_sources.h"

static shoal_status copy(shoal_device *device, const char *kernel, const shoal_buffer *column,
                         shoal_list list, const shoal_buffer *packed, shoal_error *err)
{
    const shoal_arg args[] = {SHOAL_BUFFER(column), SHOAL_BUFFER(list.slots),
                              SHOAL_VALUE(uint64_t, list.count), SHOAL_BUFFER(packed)};
    shoal_program *program;
    shoal_status status =
        shoal_program_get(device, (shoal_recipe){&shoal_source_primitives_indexed}, &program, err);
    if (status) return status;
    status = shoal_program_launch(program, (shoal_launch){.kernel = kernel, .items = list.count}, args,
                                  SHOAL_LEN(args), err);
    return shoal_team_agree(shoal_device_team(device), status, err);
}

shoal_status shoal_indexed_gather(shoal_device *device, const shoal_buffer *column, shoal_list list,
                                  shoal_buffer *packed, shoal_error *err)
{
    return copy(device, "gather", column, list, packed, err);
}

shoal_status shoal_indexed_scatter(shoal_device *device, shoal_buffer *column, shoal_list list,
                                   const shoal_buffer *packed, shoal_error *err)
{
    return copy(device, "scatter", column, list, packed, err);
}
