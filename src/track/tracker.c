#include "track/tracker.h"

#include <stdlib.h>

shoal_status shoal_tracker_create(const shoal_lines *lines, const shoal_beam *beam, shoal_tracker *tracker,
                                  shoal_error *err)
{
    shoal_range *slots = calloc(lines->own.count, sizeof *slots);
    *tracker = (shoal_tracker){0};
    shoal_status status =
        shoal_team_agree(beam->team, slots ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the lines"), err);
    for (uint64_t i = 0; !status && i < lines->own.count; i++)
        slots[i] = shoal_lines_slots(lines, lines->own.first + i, beam->home);
    if (!status)
        status = shoal_code_upload(beam->device, lines->lattices, slots, lines->own.count, SHOAL_CODE_FAST,
                                   &tracker->fast, err);
    if (!status)
        status = shoal_code_upload(beam->device, lines->lattices, slots, lines->own.count, SHOAL_CODE_REPLAY,
                                   &tracker->replay, err);
    free(slots);
    return status;
}

void shoal_tracker_free(shoal_tracker *tracker)
{
    shoal_code_free(&tracker->fast);
    shoal_code_free(&tracker->replay);
}

/* Tracks the list, and finds whether a particle on any rank stopped short of the turns that it owes. */
static shoal_status track(const shoal_device_code *code, const shoal_track_request *request, bool *any_owing,
                          shoal_error *err)
{
    const shoal_team *team = shoal_device_team(code->device);
    uint64_t flag = 0;
    shoal_track_kernel kernel;
    shoal_status status = shoal_code_build(code, request->list.count, &kernel, err);
    if (!status) status = shoal_code_launch(code, kernel, request, err);
    if (!status) status = shoal_buffer_read(code->any_owing, 0, sizeof flag, &flag, err);
    if (!status && flag) status = shoal_buffer_fill(code->any_owing, 0, sizeof flag, 0, err);
    *any_owing = shoal_team_any(team, flag != 0);
    return shoal_team_agree(team, status, err);
}

shoal_status shoal_tracker_advance(shoal_tracker *tracker, shoal_beam *beam, uint64_t turns,
                                   bool *may_have_lost, shoal_error *err)
{
    shoal_track_request request = {beam->columns,    beam->turns_owed, beam->live, turns, 0,
                                   tracker->samples, tracker->sampling};
    request.sampling.turns = (long)turns;
    shoal_status status = track(&tracker->fast, &request, may_have_lost, err);

    /* Particles that raised an alarm replay that turn. Any that survive it go back to the fast program. */
    request.turns = 0;
    bool any_owing = *may_have_lost;
    for (size_t round = 0; !status && any_owing; round++) {
        const shoal_list candidates = request.list;
        request.list.slots = beam->spare[round % 2];
        status = shoal_compact(beam->device, candidates, beam->turns_owed, beam->compact_scratch,
                               &request.list, err);
        if (!status)
            status = track(round % 2 == 0 ? &tracker->replay : &tracker->fast, &request, &any_owing, err);
    }
    return status;
}
