#include "track/launch.h"

#include "kernel_sources.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static shoal_status upload_programs(shoal_device_code *code, const shoal_lattice *lattices,
                                    const shoal_range *slots, shoal_error *err)
{
    enum { GPU_CACHE_BYTES = 200000 };
    uint64_t runs = 0, words = 0;
    for (uint64_t i = 0; i < code->count; i++) {
        const shoal_code *own = &lattices[i].codes[code->kind];
        const shoal_reference reference = lattices[i].reference;
        const shoal_range range = slots ? slots[i] : (shoal_range){0, 0};
        const double energy = shoal_reference_energy(reference), inverse_gamma0 = reference.mass0 / energy;
        code->programs[i] = (shoal_line_program){(long)range.first,
                                                 (long)(range.first + range.count),
                                                 (long)runs,
                                                 (long)words,
                                                 lattices[i].unit,
                                                 energy / reference.p0c,
                                                 inverse_gamma0 * inverse_gamma0};
        runs += own->runs.count;
        words += own->words.count;
        code->step_kinds |= own->kinds;
        code->samples_start = own->samples_start;
        code->most_slots = shoal_max(code->most_slots, range.count);
        code->watches_limit |= lattices[i].has_global_limit && code->kind == SHOAL_CODE_FAST;
    }
    code->overflows_cache = words * sizeof(shoal_pair) > GPU_CACHE_BYTES;
    const double bytes = (double)(words * sizeof(shoal_pair));
    shoal_status status = shoal_buffer_check_room(code->device, bytes, bytes, "the compiled lines", err);
    if (!status)
        status = SHOAL_BUFFERS_CREATE(code->device, err, {&code->runs, runs * sizeof(shoal_step_run)},
                                      {&code->words, words * sizeof(shoal_pair)},
                                      {&code->any_owing, sizeof(uint64_t)});
    for (uint64_t i = 0; !status && i < code->count; i++) {
        const shoal_code *own = &lattices[i].codes[code->kind];
        status =
            shoal_buffer_write(code->runs, (uint64_t)code->programs[i].first_run * sizeof(shoal_step_run),
                               own->runs.count * sizeof(shoal_step_run), own->runs.items, err);
        if (!status)
            status =
                shoal_buffer_write(code->words, (uint64_t)code->programs[i].first_word * sizeof(shoal_pair),
                                   own->words.count * sizeof(shoal_pair), own->words.items, err);
    }
    if (status) return status;
    return shoal_buffer_create(code->device, code->count * sizeof *code->programs, code->programs,
                               &code->lines, err);
}

shoal_status shoal_code_upload(shoal_device *device, const shoal_lattice *lattices, const shoal_range *slots,
                               uint64_t count, shoal_code_kind kind, shoal_device_code *code,
                               shoal_error *err)
{
    const shoal_team *team = shoal_device_team(device);
    *code = (shoal_device_code){device, kind, .programs = calloc(count, sizeof *code->programs),
                                .count = count, .deals_lines = slots && count > 1};
    const shoal_status status =
        code->programs ? upload_programs(code, lattices, slots, err) : SHOAL_NO_MEMORY(err, "the lines");
    /* An alarm changes how a turn is rounded, so it must not depend on which lines share a rank. */
    code->watches_limit = shoal_team_any(team, code->watches_limit);
    return shoal_team_agree(team, status, err);
}

void shoal_code_free(shoal_device_code *code)
{
    SHOAL_BUFFERS_FREE(&code->runs, &code->words, &code->lines, &code->any_owing);
    free(code->programs);
    *code = (shoal_device_code){0};
}

static bool uses(const shoal_device_code *code, shoal_step_kind kind)
{
    return code->step_kinds >> kind & 1;
}

/* Long steps gain little from sharing a fetch, need the registers, and are slow to compile. */
static unsigned largest_group(const shoal_device_code *code, bool is_gpu)
{
    if (code->kind != SHOAL_CODE_FAST || uses(code, SHOAL_STEP_CROSSING)) return 1;
    if (uses(code, SHOAL_STEP_BEAM_LENS) || uses(code, SHOAL_STEP_SPACE_CHARGE)) return is_gpu ? 2 : 1;
    return uses(code, SHOAL_STEP_SECTOR) ? 2 : 4;
}

/* With plenty of particles, one step's fetch and branch should serve several. With few, the time of a turn
 * is that of one work-item, which should then hold as little as it can. */
static shoal_track_kernel choose_shape(const shoal_device_code *code, uint64_t particles)
{
    enum { GPU_PAIRS_FROM = 400, GPU_FOURS_FROM = 1500, CPU_FOURS_FROM = 2 };
    const shoal_device_traits *device = shoal_device_get_traits(code->device);
    const uint64_t sets_a_unit = particles / ((uint64_t)device->compute_units * device->double_lanes);
    const unsigned on_gpu = sets_a_unit < GPU_PAIRS_FROM ? 1 : sets_a_unit < GPU_FOURS_FROM ? 2 : 4;
    const unsigned on_cpu = sets_a_unit < CPU_FOURS_FROM ? 1 : 4;
    const unsigned group =
        (unsigned)shoal_min(device->is_gpu ? on_gpu : on_cpu, largest_group(code, device->is_gpu));
    if (!device->is_gpu) return (shoal_track_kernel){NULL, device->double_lanes, group, 1};
    return (shoal_track_kernel){NULL, 1, group, on_gpu == 1 ? 32 : 64};
}

shoal_status shoal_code_build(const shoal_device_code *code, uint64_t particles, shoal_track_kernel *kernel,
                              shoal_error *err)
{
    /* Left to itself the compiler gives the cavity so many registers that few work-items fit at once. */
    enum { MOST_REGISTERS = 128 };
    char defines[256];
    *kernel = choose_shape(code, particles);
    snprintf(defines, sizeof defines,
             "-DLANES=%u -DGROUP=%u -DKINDS=%#" PRIx64
             "UL -DREPLAY=%d -DWATCH_LIMIT=%d -DPULL_BLOCKS=%d -DSEVERAL_LINES=%d -DSAMPLES_START=%d",
             kernel->lanes, kernel->group, code->step_kinds, code->kind == SHOAL_CODE_REPLAY,
             code->watches_limit, kernel->lanes == 1 && code->overflows_cache, code->deals_lines,
             code->samples_start);
    return shoal_program_get(code->device, (shoal_recipe){&shoal_source_track_track, defines, MOST_REGISTERS},
                             &kernel->program, err);
}

shoal_status shoal_code_launch(const shoal_device_code *code, shoal_track_kernel kernel,
                               const shoal_track_request *request, shoal_error *err)
{
    shoal_buffer *const *columns = request->columns;
    const shoal_list list = request->list;
    uint64_t items = shoal_divide_up(code->deals_lines ? shoal_min(list.count, code->most_slots) : list.count,
                                     (uint64_t)kernel.lanes * kernel.group);
    /* Each line gets whole work-groups, and enough of them for the most particles that it could have. */
    if (code->deals_lines && items) items = (items + kernel.work_group_size - 1) * code->count;
    return SHOAL_LAUNCH_GROUPS(
        kernel.program, "track", items, kernel.work_group_size, err, SHOAL_BUFFER(columns[SHOAL_X]),
        SHOAL_BUFFER(columns[SHOAL_PX]), SHOAL_BUFFER(columns[SHOAL_Y]), SHOAL_BUFFER(columns[SHOAL_PY]),
        SHOAL_BUFFER(columns[SHOAL_ZETA]), SHOAL_BUFFER(columns[SHOAL_DELTA]),
        SHOAL_BUFFER(columns[SHOAL_STATE]), SHOAL_BUFFER(columns[SHOAL_AT_TURN]),
        SHOAL_BUFFER(columns[SHOAL_AT_ELEMENT]), SHOAL_BUFFER(request->turns_owed), SHOAL_BUFFER(list.slots),
        SHOAL_VALUE(uint64_t, list.count), SHOAL_VALUE(uint64_t, request->turns), SHOAL_BUFFER(code->runs),
        SHOAL_BUFFER(code->words), SHOAL_STRUCT(code->programs[request->line]), SHOAL_BUFFER(code->lines),
        SHOAL_VALUE(uint64_t, code->count), SHOAL_BUFFER(request->samples), SHOAL_STRUCT(request->sampling),
        SHOAL_BUFFER(code->any_owing));
}
