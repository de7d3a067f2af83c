#include "primitives/sample.h"

#include "kernel_sources.h"

#include <math.h>
#include <stdlib.h>

enum { TABLE_ROWS = 3 };

static double find_greatest(shoal_distribution distribution, shoal_value_type type)
{
    const double end = distribution.offset + distribution.scale;
    if (distribution.is_gaussian || distribution.scale <= 0) return INFINITY;
    return shoal_type(type)->part == SHOAL_FLOAT32 ? nextafterf((float)end, (float)distribution.offset)
                                                   : nextafter(end, distribution.offset);
}

static shoal_status create(shoal_device *device, shoal_sampling_wish wish, unsigned pack,
                           shoal_sampler *sampler, shoal_error *err)
{
    *sampler = (shoal_sampler){wish, pack};
    shoal_status status =
        shoal_build_for(device, &shoal_source_primitives_sample, wish.type, &sampler->program, err,
                        "-DPACK=%u -DGAUSSIAN=%d", pack, wish.distributions->is_gaussian);
    if (status) return status;
    const uint64_t length = wish.distribution_count + pack;
    double *table = calloc(TABLE_ROWS * length, sizeof *table);
    for (uint64_t i = 0; table && i < length; i++) {
        const shoal_distribution distribution = wish.distributions[i % wish.distribution_count];
        table[i] = distribution.offset;
        table[length + i] = distribution.scale;
        table[2 * length + i] = find_greatest(distribution, wish.type);
    }
    status =
        table ? shoal_buffer_create(device, TABLE_ROWS * length * sizeof *table, table, &sampler->table, err)
              : SHOAL_NO_MEMORY(err, "a distribution");
    free(table);
    return shoal_team_agree(shoal_device_team(device), status, err);
}

shoal_status shoal_sampler_create(shoal_device *device, shoal_sampling_wish wish, shoal_sampler *sampler,
                                  shoal_error *err)
{
    return create(device, wish, shoal_device_get_traits(device)->is_gpu ? 1 : 16, sampler, err);
}

void shoal_sampler_free(shoal_sampler *sampler)
{
    shoal_buffer_free(&sampler->table);
}

shoal_status shoal_sampler_draw(const shoal_sampler *sampler, shoal_range range, shoal_buffer *values,
                                shoal_error *err)
{
    const uint64_t packs = shoal_divide_up(range.first % sampler->pack + range.count, sampler->pack);
    return SHOAL_LAUNCH(sampler->program, "sample", packs, err, SHOAL_BUFFER(values),
                        SHOAL_VALUE(uint64_t, range.count), SHOAL_VALUE(uint64_t, range.first),
                        SHOAL_VALUE(uint64_t, sampler->wish.seed),
                        SHOAL_VALUE(uint64_t, sampler->wish.stream), SHOAL_BUFFER(sampler->table),
                        SHOAL_VALUE(uint64_t, sampler->wish.distribution_count));
}

shoal_status shoal_sample(shoal_device *device, shoal_distribution distribution, uint64_t seed,
                          uint64_t stream, shoal_range range, shoal_buffer *values, shoal_error *err)
{
    shoal_sampler sampler;
    /* One at a time: a driver's vector logarithm may round differently, and seeded beams keep their bits. */
    shoal_status status = create(device, (shoal_sampling_wish){SHOAL_FLOAT64, &distribution, 1, seed, stream},
                                 1, &sampler, err);
    if (!status)
        status = shoal_team_agree(shoal_device_team(device), shoal_sampler_draw(&sampler, range, values, err),
                                  err);
    shoal_sampler_free(&sampler);
    return status;
}
