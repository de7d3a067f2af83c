#include "localize/population_file.h"

#include <inttypes.h>
#include <stdlib.h>

static const shoal_field state_fields[] = {
    {"state", "x", SHOAL_FLOAT32, "m", "of each particle, from the filter's own origin"},
    {"state", "y", SHOAL_FLOAT32, "m", "of each particle, from the filter's own origin"},
    {"state", "theta", SHOAL_FLOAT32, "rad", "each particle's heading"},
    {"state", "cost", SHOAL_FLOAT32, "1", "minus the logarithm to base 2 of each particle's weight"}};

/* Between the store and the device, a piece at a time. All ranks take as many pieces. */
static shoal_status transfer(shoal_population *p, shoal_store *store, bool is_saving, shoal_error *err)
{
    const uint64_t longest = shoal_divide_up(p->total, (uint64_t)p->team->size) + SHOAL_TILE;
    const uint64_t piece = shoal_min(longest, 1 << 24);
    const shoal_range own = {(uint64_t)p->own.first, (uint64_t)p->own.count};
    float *values = calloc(piece, sizeof *values);
    shoal_status status = shoal_team_agree(
        p->team, values ? shoal_population_spell_out_costs(p, err) : SHOAL_NO_MEMORY(err, "a checkpoint"),
        err);
    for (size_t i = 0; !status && i < SHOAL_LEN(state_fields); i++) {
        shoal_buffer *column = i < SHOAL_POSE_PARTS ? p->poses[i] : p->costs;
        if (is_saving) status = shoal_store_add(store, &state_fields[i], p->total, err);
        for (uint64_t done = 0; !status && done < longest; done += piece) {
            const shoal_range rows = shoal_overlap((shoal_range){own.first + done, piece}, own);
            const uint64_t offset = done * sizeof *values, bytes = rows.count * sizeof *values;
            status = is_saving ? shoal_buffer_read(column, offset, bytes, values, err)
                               : shoal_store_read(store, &state_fields[i], rows, values, err);
            if (!status && !is_saving) status = shoal_buffer_write(column, offset, bytes, values, err);
            status = shoal_team_agree(p->team, status, err);
            if (!status && is_saving)
                shoal_store_write_block(store, &state_fields[i], (shoal_block){rows, {0, 1}}, values);
        }
    }
    free(values);
    return status;
}

shoal_status shoal_population_save(shoal_population *p, shoal_store *store, shoal_error *err)
{
    return transfer(p, store, true, err);
}

shoal_status shoal_population_restore(shoal_population *p, shoal_store *store, double least_cost,
                                      shoal_error *err)
{
    shoal_column found;
    shoal_status status = shoal_store_find(store, state_fields, &found, err);
    if (!status && (found.rows == 0 || found.rows > p->total))
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "it holds %" PRIu64 " particles, which this job cannot have",
                            found.rows);
    if ((status = shoal_team_agree(p->team, status, err))) return status;
    shoal_population_reset(p, found.rows);
    p->own.least_cost = (float)least_cost;
    return transfer(p, store, false, err);
}
