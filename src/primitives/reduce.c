#include "primitives/reduce.h"

#include "core/numbers.h"
#include "kernel_sources.h"

enum { VALUES_AN_ITEM = 32 };

shoal_status shoal_reduce(shoal_device *device, shoal_reduction reduction, shoal_buffer *values,
                          uint64_t rows, uint64_t count, shoal_buffer *results, shoal_error *err)
{
    const uint64_t pitch = count;
    shoal_program *program;
    shoal_status status =
        shoal_program_get(device, (shoal_recipe){&shoal_source_primitives_reduce}, &program, err);
    for (bool is_last = false; !status && !is_last;) {
        const uint64_t left = shoal_divide_up(count, VALUES_AN_ITEM);
        is_last = left <= 1;
        status = SHOAL_LAUNCH(
            program, "fold", rows * left, err, SHOAL_BUFFER(values), SHOAL_VALUE(uint64_t, rows),
            SHOAL_VALUE(uint64_t, pitch), SHOAL_VALUE(uint64_t, count), SHOAL_VALUE(uint64_t, left),
            SHOAL_VALUE(int32_t, reduction == SHOAL_LARGEST_OF_DOUBLES),
            SHOAL_BUFFER(is_last ? results : values), SHOAL_VALUE(uint64_t, is_last ? 1 : pitch));
        count = left;
    }
    return shoal_team_agree(shoal_device_team(device), status, err);
}
