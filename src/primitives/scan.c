#include "primitives/scan.h"

#include "core/numbers.h"
#include "kernel_sources.h"

enum { MOST_LEVELS = 16 };

/* Each level holds the sums of the stretches of the one before, and follows it. The last is the total. */
static int plan_levels(uint64_t count, shoal_range *levels)
{
    int top = 0;
    levels[0] = (shoal_range){0, count};
    do {
        const shoal_range below = levels[top++];
        levels[top] = (shoal_range){below.first + below.count, shoal_divide_up(below.count, SHOAL_STRETCH)};
    } while (levels[top].count > 1);
    return top;
}

uint64_t shoal_scan_bytes(uint64_t count)
{
    shoal_range levels[MOST_LEVELS];
    const int top = plan_levels(count, levels);
    return (levels[top].first + 1) * sizeof(uint64_t);
}

static shoal_status launch(shoal_program *program, const char *kernel, shoal_buffer *values,
                           shoal_range level, shoal_error *err)
{
    const shoal_arg args[] = {SHOAL_BUFFER(values), SHOAL_VALUE(uint64_t, level.first),
                              SHOAL_VALUE(uint64_t, level.count)};
    const shoal_launch stretches = {.kernel = kernel, .items = shoal_divide_up(level.count, SHOAL_STRETCH)};
    return shoal_program_launch(program, stretches, args, SHOAL_LEN(args), err);
}

shoal_status shoal_scan_exclusive(shoal_device *device, shoal_buffer *values, uint64_t count, uint64_t *total,
                                  shoal_error *err)
{
    shoal_program *program;
    shoal_range levels[MOST_LEVELS];
    const int top = plan_levels(count, levels);
    *total = 0;
    shoal_status status = shoal_program_get(
        device, (shoal_recipe){&shoal_source_primitives_scan, SHOAL_STRETCH_DEFINE}, &program, err);
    for (int level = 0; !status && level < top; level++)
        status = launch(program, "sum_stretches", values, levels[level], err);
    for (int level = top - 1; !status && level >= 0; level--)
        status = launch(program, "scan_stretches", values, levels[level], err);
    if (!status && count > 0)
        status = shoal_buffer_read(values, levels[top].first * sizeof *total, sizeof *total, total, err);
    return shoal_team_agree(shoal_device_team(device), status, err);
}
