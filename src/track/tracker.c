#include "track/tracker.h"

#include "kernel_sources.h"

#include <math.h>
#include <stdio.h>

static shoal_status upload(shoal_device *device, const shoal_code *code, shoal_device_code *uploaded,
                           shoal_error *err)
{
    const shoal_status status = shoal_buffer_create(device, code->runs.count * sizeof(shoal_step_run),
                                                    code->runs.items, &uploaded->runs, err);
    if (status) return status;
    return shoal_buffer_create(device, code->words.count * sizeof(shoal_pair), code->words.items,
                               &uploaded->words, err);
}

shoal_status shoal_tracker_create(shoal_device *device, const shoal_lattice *lattice, shoal_tracker *tracker,
                                  shoal_error *err)
{
    *tracker = (shoal_tracker){.device = device, .lattice = lattice};
    shoal_status status = upload(device, &lattice->fast, &tracker->fast, err);
    if (!status) status = upload(device, &lattice->replay, &tracker->replay, err);
    if (!status) status = shoal_buffer_create(device, sizeof(uint64_t), NULL, &tracker->any_owing, err);
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_tracker_free(shoal_tracker *tracker)
{
    shoal_buffer_free(&tracker->fast.runs);
    shoal_buffer_free(&tracker->fast.words);
    shoal_buffer_free(&tracker->replay.runs);
    shoal_buffer_free(&tracker->replay.words);
    shoal_buffer_free(&tracker->any_owing);
}

/* How particles are dealt out. It changes the speed, and never the result. */
typedef struct {
    unsigned lanes, group; /* a work-item holds group sets of lanes */
    size_t work_group_size;
} shape;

/* With plenty of particles, one step's fetch and branch should serve several. With few, the time of a turn
 * is that of one work-item, which should then hold as little as it can. */
static shape choose_shape(const shoal_device_traits *device, uint64_t count, bool is_replay)
{
    enum { GPU_PAIRS_FROM = 400, GPU_FOURS_FROM = 1500, CPU_FOURS_FROM = 2 };
    const uint64_t sets_a_unit =
        is_replay ? 0 : count / ((uint64_t)device->compute_units * device->double_lanes);
    if (!device->is_gpu) return (shape){device->double_lanes, sets_a_unit >= CPU_FOURS_FROM ? 4 : 1, 1};
    if (sets_a_unit < GPU_PAIRS_FROM) return (shape){1, 1, 32};
    return (shape){1, sets_a_unit < GPU_FOURS_FROM ? 2 : 4, 64};
}

static shoal_status get_program(const shoal_tracker *tracker, shape dealt, bool is_replay,
                                shoal_program **program, shoal_error *err)
{
    /* Left to itself the compiler gives the cavity so many registers that few work-items fit at once. */
    enum { MOST_REGISTERS = 128, GPU_CACHE_BYTES = 200000 };
    const shoal_lattice *lattice = tracker->lattice;
    const shoal_code *code = is_replay ? &lattice->replay : &lattice->fast;
    const bool overflows_cache = dealt.lanes == 1 && code->words.count * sizeof(shoal_pair) > GPU_CACHE_BYTES;
    char defines[256];
    snprintf(defines, sizeof defines,
             "-DLANES=%u -DGROUP=%u -DKINDS=%#xU -DREPLAY=%d -DWATCH_LIMIT=%d -DPULL_BLOCKS=%d", dealt.lanes,
             dealt.group, code->kinds, is_replay, lattice->has_global_limit && !is_replay, overflows_cache);
    return shoal_program_get(
        tracker->device, (shoal_recipe){&shoal_source_track_track, defines, MOST_REGISTERS}, program, err);
}

static shoal_status launch(shoal_tracker *tracker, shoal_beam *beam, shoal_list list, uint64_t turns,
                           bool is_replay, shoal_error *err)
{
    const shoal_lattice *lattice = tracker->lattice;
    const shoal_device_code *code = is_replay ? &tracker->replay : &tracker->fast;
    const shape dealt = choose_shape(shoal_device_get_traits(tracker->device), list.count, is_replay);
    shoal_program *program;
    const shoal_status status = get_program(tracker, dealt, is_replay, &program, err);
    if (status) return status;

    const double p0c = lattice->reference.p0c, mass = lattice->reference.mass0, energy = hypot(p0c, mass);
    const shoal_arg args[] = {
        SHOAL_BUFFER(beam->columns[SHOAL_X]),
        SHOAL_BUFFER(beam->columns[SHOAL_PX]),
        SHOAL_BUFFER(beam->columns[SHOAL_Y]),
        SHOAL_BUFFER(beam->columns[SHOAL_PY]),
        SHOAL_BUFFER(beam->columns[SHOAL_ZETA]),
        SHOAL_BUFFER(beam->columns[SHOAL_DELTA]),
        SHOAL_BUFFER(beam->columns[SHOAL_STATE]),
        SHOAL_BUFFER(beam->columns[SHOAL_AT_TURN]),
        SHOAL_BUFFER(beam->columns[SHOAL_AT_ELEMENT]),
        SHOAL_BUFFER(beam->turns_owed),
        SHOAL_BUFFER(list.slots),
        SHOAL_VALUE(uint64_t, list.count),
        SHOAL_VALUE(uint64_t, turns),
        SHOAL_BUFFER(code->runs),
        SHOAL_BUFFER(code->words),
        SHOAL_VALUE(double, lattice->unit),
        SHOAL_VALUE(double, energy / p0c),
        SHOAL_VALUE(double, (mass / energy) * (mass / energy)),
        SHOAL_BUFFER(tracker->any_owing),
    };
    const uint64_t items = shoal_divide_up(list.count, (uint64_t)dealt.lanes * dealt.group);
    return shoal_program_launch(program, (shoal_launch){"track", items, dealt.work_group_size}, args,
                                SHOAL_LEN(args), err);
}

/* Tracks the list, and finds whether a particle on any rank stopped short of the turns that it owes. */
static shoal_status track(shoal_tracker *tracker, shoal_beam *beam, shoal_list list, uint64_t turns,
                          bool is_replay, bool *any_owing, shoal_error *err)
{
    uint64_t flag = 0;
    shoal_status status = launch(tracker, beam, list, turns, is_replay, err);
    if (!status) status = shoal_buffer_read(tracker->any_owing, 0, sizeof flag, &flag, err);
    if (!status && flag) status = shoal_buffer_fill(tracker->any_owing, 0, sizeof flag, 0, err);
    *any_owing = shoal_team_any(beam->team, flag != 0);
    return shoal_team_agree(beam->team, status, err);
}

shoal_status shoal_tracker_advance(shoal_tracker *tracker, shoal_beam *beam, uint64_t turns, shoal_error *err)
{
    bool any_owing;
    shoal_list list = beam->live;
    shoal_status status = track(tracker, beam, list, turns, false, &any_owing, err);
    if (status || !any_owing) return status;

    /* Particles that raised an alarm replay that turn. Any that survive it go back to the fast program. */
    for (size_t round = 0; any_owing; round++) {
        const shoal_list candidates = list;
        list.slots = beam->spare[round % 2];
        status =
            shoal_compact(tracker->device, candidates, beam->turns_owed, beam->compact_scratch, &list, err);
        if (status || (status = track(tracker, beam, list, 0, round % 2 == 0, &any_owing, err)))
            return status;
    }
    return shoal_beam_drop_lost(beam, err);
}
