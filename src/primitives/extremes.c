#include "primitives/extremes.h"

#include "kernel_sources.h"

#include <math.h>
#include <stdlib.h>

static uint64_t count_items(const shoal_extremes *extremes)
{
    return extremes->packing.groups * extremes->packing.group;
}

static uint64_t count_bytes(const shoal_extremes *extremes)
{
    return 2 * count_items(extremes) * shoal_type(extremes->type)->bytes;
}

shoal_status shoal_extremes_create(shoal_device *device, shoal_value_type type, shoal_extremes *extremes,
                                   shoal_error *err)
{
    *extremes = (shoal_extremes){type, shoal_packing_for(device, type)};
    shoal_status status = shoal_packing_build(device, &shoal_source_primitives_extremes, type,
                                              extremes->packing, &extremes->program, err, " ");
    if (status) return status;
    status = shoal_buffer_create(device, count_bytes(extremes), NULL, &extremes->pairs, err);
    if (!status)
        status = SHOAL_LAUNCH_GROUPS(extremes->program, "reset", count_items(extremes),
                                     extremes->packing.group, err, SHOAL_BUFFER(extremes->pairs));
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_extremes_free(shoal_extremes *extremes)
{
    shoal_buffer_free(&extremes->pairs);
}

shoal_status shoal_extremes_add(shoal_extremes *extremes, const shoal_buffer *values, shoal_range range,
                                shoal_error *err)
{
    return SHOAL_LAUNCH_GROUPS(extremes->program, "widen", count_items(extremes), extremes->packing.group,
                               err, SHOAL_BUFFER(values), SHOAL_VALUE(uint64_t, range.first),
                               SHOAL_VALUE(uint64_t, range.first + range.count),
                               SHOAL_BUFFER(extremes->pairs));
}

shoal_status shoal_extremes_read(const shoal_extremes *extremes, double *low, double *high, shoal_error *err)
{
    void *pairs = malloc(count_bytes(extremes));
    const shoal_status status = pairs
                                    ? shoal_buffer_read(extremes->pairs, 0, count_bytes(extremes), pairs, err)
                                    : SHOAL_NO_MEMORY(err, "the extremes");
    *low = INFINITY;
    *high = -INFINITY;
    for (uint64_t item = 0; !status && item < count_items(extremes); item++) {
        const double least = shoal_value_as_double(extremes->type, pairs, 2 * item);
        const double greatest = shoal_value_as_double(extremes->type, pairs, 2 * item + 1);
        if (least > greatest) continue;
        *low = fmin(*low, least);
        *high = fmax(*high, greatest);
    }
    free(pairs);
    return status;
}
