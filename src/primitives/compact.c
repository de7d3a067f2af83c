#include "primitives/compact.h"

#include "core/numbers.h"
#include "kernel_sources.h"
#include "primitives/scan.h"

enum { STRETCH = 32 };
static const char stretch_define[] = "-DSTRETCH=32";

uint64_t shoal_compact_scratch_bytes(uint64_t count)
{
    return shoal_scan_bytes(shoal_divide_up(count, STRETCH));
}

shoal_status shoal_compact(shoal_device *device, shoal_list candidates, const shoal_buffer *keys,
                           shoal_buffer *scratch, shoal_list *kept, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(device);
    const uint64_t stretches = shoal_divide_up(candidates.count, STRETCH);
    const shoal_arg args[] = {SHOAL_BUFFER(candidates.slots), SHOAL_VALUE(uint64_t, candidates.count),
                              SHOAL_BUFFER(keys), SHOAL_BUFFER(scratch), SHOAL_BUFFER(kept->slots)};
    shoal_program *program;
    shoal_status status = shoal_program_get(
        device, (shoal_recipe){&shoal_source_primitives_compact, stretch_define}, &program, err);
    if (status) return status;
    status = shoal_program_launch(program, (shoal_launch){.kernel = "count_kept", .items = stretches}, args,
                                  SHOAL_LEN(args) - 1, err);
    if ((status = shoal_team_agree(team, status, err))) return status;
    if ((status = shoal_scan_exclusive(device, scratch, stretches, &kept->count, err))) return status;
    status = shoal_program_launch(program, (shoal_launch){.kernel = "write_kept", .items = stretches}, args,
                                  SHOAL_LEN(args), err);
    return shoal_team_agree(team, status, err);
}
