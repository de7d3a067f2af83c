#include "track/monitors.h"

#include "io/text_column.h"

#include <inttypes.h>
#include <stdlib.h>

shoal_status shoal_monitors_create(const shoal_lines *lines, shoal_beam *beam, shoal_monitor_plan plan,
                                   shoal_monitors *monitors, shoal_error *err)
{
    const bool *wants = plan.wants;
    shoal_samples *samples = &monitors->samples;
    plan.chosen = shoal_overlap(plan.chosen, (shoal_range){0, beam->total});
    *monitors = (shoal_monitors){plan};
    if (wants[SHOAL_FOR_TRAJECTORIES] && plan.chosen.count == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--monitor-particles starts past the last particle, which is number %" PRIu64,
                          beam->total - 1);

    const bool samples_all = wants[SHOAL_FOR_MOMENTS] || wants[SHOAL_FOR_TUNES];
    const shoal_range slots =
        samples_all ? (shoal_range){0, beam->slots} : shoal_trajectories_slots(plan.chosen, beam);
    shoal_status status = shoal_samples_create(lines, beam, slots, samples, err);
    if (!status && wants[SHOAL_FOR_MOMENTS])
        status = shoal_moments_create(samples, &monitors->history, &monitors->moments, err);
    if (!status && wants[SHOAL_FOR_TUNES])
        status = shoal_tunes_create(samples, plan.window, &monitors->tunes, err);
    if (!status && wants[SHOAL_FOR_TRAJECTORIES])
        status = shoal_trajectories_create(samples, plan.chosen, plan.wants_coordinate, &monitors->history,
                                           &monitors->trajectories, err);
    return shoal_team_agree(beam->team, status, err);
}

void shoal_monitors_free(shoal_monitors *monitors)
{
    shoal_samples_free(&monitors->samples);
    shoal_trajectories_free(&monitors->trajectories);
    shoal_moments_free(&monitors->moments);
    shoal_tunes_free(&monitors->tunes);
    shoal_history_free(&monitors->history);
    shoal_vector_free(&monitors->keys);
}

shoal_status shoal_monitors_begin(shoal_monitors *monitors, shoal_range *turns, shoal_error *err)
{
    turns->count = shoal_min(turns->count, monitors->samples.most_turns);
    turns->count = shoal_min(turns->count, shoal_tunes_turns_left(&monitors->tunes, turns->first));
    return shoal_team_agree(monitors->samples.beam->team,
                            shoal_samples_begin(&monitors->samples, *turns, err), err);
}

shoal_status shoal_monitors_end(shoal_monitors *monitors, shoal_error *err)
{
    const shoal_monitor_plan *plan = &monitors->plan;
    shoal_samples *samples = &monitors->samples;
    shoal_vector *keys = &monitors->keys;
    shoal_status status = shoal_samples_end(samples, err);
    if (!status && plan->wants[SHOAL_FOR_TUNES]) status = shoal_tunes_take(&monitors->tunes, samples, err);
    if (!status) status = shoal_samples_list(samples, SHOAL_FOR_TRAJECTORIES, plan->stride, keys, err);
    if (!status && keys->count) status = shoal_trajectories_take(&monitors->trajectories, samples, keys, err);
    if (!status) status = shoal_samples_list(samples, SHOAL_FOR_MOMENTS, plan->stride, keys, err);
    if ((status = shoal_team_agree(samples->beam->team, status, err))) return status;
    if ((status = shoal_moments_take(&monitors->moments, samples, keys, err))) return status;
    return shoal_history_reach(&monitors->history, samples->turns.first + samples->turns.count, err);
}

shoal_status shoal_monitors_describe(const shoal_monitors *monitors, shoal_store *store, shoal_error *err)
{
    const shoal_lines *lines = monitors->samples.lines;
    const uint64_t *elements = lines->monitors.items, count = lines->monitors.count;
    const shoal_range rows = {0, lines->team->rank == 0 ? count : 0};
    const char **names = calloc(count, sizeof *names);
    double *positions = calloc(count, sizeof *positions);
    shoal_status status = shoal_team_agree(
        lines->team, names && positions ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the monitors"), err);
    for (uint64_t i = 0; !status && i < count; i++) {
        names[i] = shoal_lattice_name(lines->lattices, elements[i]);
        positions[i] = shoal_lattice_site(lines->lattices, elements[i])->s;
    }
    if (!status)
        status = shoal_store_write(store, &shoal_monitor_fields[SHOAL_MONITOR_ELEMENT], count, rows, elements,
                                   err);
    if (!status)
        status =
            shoal_store_write(store, &shoal_monitor_fields[SHOAL_MONITOR_S], count, rows, positions, err);
    if (!status)
        status = shoal_text_column_write(lines->team, store, shoal_monitor_fields[SHOAL_MONITOR_NAME], count,
                                         rows, names, err);
    if (!status && monitors->plan.wants[SHOAL_FOR_TRAJECTORIES])
        status = shoal_trajectories_describe(&monitors->trajectories, monitors->samples.beam, store, err);
    free((void *)names);
    free(positions);
    return status;
}
