#include "track/samples.h"

#include "kernel_sources.h"

#include <inttypes.h>
#include <stdio.h>

enum { CELL = sizeof(shoal_cell), ROWS_A_STRETCH = 1 << 14 };

/* Long stretches hide the waits between them, and the loading and storing of the particles. */
static uint64_t choose_turns(const shoal_samples *samples, uint64_t bytes_a_turn, uint64_t rows_a_turn)
{
    const shoal_device *device = samples->beam->device;
    const uint64_t wanted = shoal_device_get_traits(device)->is_gpu ? UINT64_C(4) << 30 : 1 << 28;
    const uint64_t budget = shoal_min(wanted, shoal_device_get_binding(device)->memory_budget / 16);
    double fewest =
        -(double)shoal_max(1, shoal_min(budget / shoal_max(1, bytes_a_turn), ROWS_A_STRETCH / rows_a_turn));
    shoal_team_max(samples->beam->team, &fewest, 1);
    return (uint64_t)-fewest;
}

shoal_status shoal_samples_create(const shoal_lines *lines, shoal_beam *beam, shoal_range slots,
                                  shoal_samples *samples, shoal_error *err)
{
    enum { ALIGNED_SLOTS = 16 };
    const uint64_t pitch = shoal_divide_up(slots.count, ALIGNED_SLOTS) * ALIGNED_SLOTS,
                   monitors = lines->monitors.count;
    const uint64_t bytes_a_turn = monitors * SHOAL_COORDINATES * pitch * CELL;
    *samples =
        (shoal_samples){lines, beam, {(long)slots.first, (long)slots.count, (long)pitch, 0, (long)monitors}};
    samples->most_turns = choose_turns(samples, bytes_a_turn, monitors * lines->count);
    samples->most_rows = samples->most_turns * monitors * lines->count;
    snprintf(samples->defines, sizeof samples->defines, "-DLANES=%u",
             shoal_device_get_traits(beam->device)->is_gpu
                 ? 1
                 : shoal_device_get_traits(beam->device)->double_lanes);
    shoal_status status =
        shoal_program_get(beam->device, (shoal_recipe){&shoal_source_track_reach}, &samples->program, err);
    if (status) return status;

    char what[96];
    const double bytes =
        (double)samples->most_turns * (double)monitors * SHOAL_COORDINATES * (double)pitch * CELL;
    snprintf(what, sizeof what, "%" PRIu64 " particles at %" PRIu64 " monitors", slots.count, monitors);
    status = shoal_buffer_check_room(beam->device, bytes + (double)pitch * CELL, bytes, what, err);
    if (!status)
        status = SHOAL_BUFFERS_CREATE(
            beam->device, err, {&samples->values, samples->most_turns * bytes_a_turn},
            {&samples->reach, pitch * CELL}, {&samples->rows, samples->most_rows * sizeof(shoal_sample_row)});
    return shoal_team_agree(beam->team, status, err);
}

void shoal_samples_free(shoal_samples *samples)
{
    SHOAL_BUFFERS_FREE(&samples->values, &samples->reach, &samples->rows);
}

shoal_status shoal_samples_begin(shoal_samples *samples, shoal_range turns, shoal_error *err)
{
    shoal_buffer *const *columns = samples->beam->columns;
    samples->turns = turns;
    return SHOAL_LAUNCH(samples->program, "note_start", (uint64_t)samples->sampling.slots, err,
                        SHOAL_BUFFER(columns[SHOAL_STATE]), SHOAL_BUFFER(columns[SHOAL_AT_TURN]),
                        SHOAL_STRUCT(samples->sampling), SHOAL_BUFFER(samples->reach));
}

shoal_status shoal_samples_end(shoal_samples *samples, shoal_error *err)
{
    shoal_buffer *const *columns = samples->beam->columns;
    return SHOAL_LAUNCH(samples->program, "note_end", (uint64_t)samples->sampling.slots, err,
                        SHOAL_BUFFER(columns[SHOAL_STATE]), SHOAL_BUFFER(columns[SHOAL_AT_TURN]),
                        SHOAL_BUFFER(columns[SHOAL_AT_ELEMENT]), SHOAL_STRUCT(samples->sampling),
                        SHOAL_BUFFER(samples->reach));
}

shoal_sample_row shoal_samples_row(const shoal_samples *samples, uint64_t turn, uint64_t monitor,
                                   shoal_range slots)
{
    const shoal_sampling *sampling = &samples->sampling;
    const long within = (long)(turn - samples->turns.first),
               first = slots.count ? (long)slots.first - sampling->first_slot : 0;
    const long element = (long)((const uint64_t *)samples->lines->monitors.items)[monitor];
    return (shoal_sample_row){(within * sampling->monitors + (long)monitor) * SHOAL_COORDINATES *
                                  sampling->pitch,
                              (within << SHOAL_TURN_SHIFT) + element, first, first + (long)slots.count};
}

shoal_range shoal_samples_line_slots(const shoal_samples *samples, uint64_t line)
{
    const shoal_beam *beam = samples->beam;
    return beam->stays_home ? shoal_lines_slots(samples->lines, line, beam->home)
                            : (shoal_range){0, beam->home.count + beam->guests};
}

shoal_status shoal_samples_list(const shoal_samples *samples, unsigned purpose, uint64_t stride,
                                shoal_vector *keys, shoal_error *err)
{
    const uint8_t *purposes = samples->lines->purposes.items;
    const shoal_range turns = samples->turns;
    keys->count = 0;
    for (uint64_t turn = shoal_divide_up(turns.first, stride) * stride; turn < turns.first + turns.count;
         turn += stride)
        for (uint64_t monitor = 0; monitor < samples->lines->monitors.count; monitor++)
            if (purposes[monitor] >> purpose & 1)
                SHOAL_VECTOR_PUSH(keys, (&(shoal_sample_key){turn, monitor}));
    return keys->out_of_memory ? SHOAL_NO_MEMORY(err, "the monitors") : SHOAL_OK;
}
