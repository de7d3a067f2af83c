#include "track/tracking.h"

#include "track/loss_map.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

static bool has_monitors(const shoal_tracking *tracking)
{
    return tracking->lines->monitors.count > 0;
}

static shoal_status advance(void *work, uint64_t count, shoal_error *err)
{
    shoal_tracking *tracking = work;
    shoal_status status = SHOAL_OK;
    for (const uint64_t end = tracking->turn + count; !status && tracking->turn < end;) {
        shoal_range turns = {tracking->turn, end - tracking->turn};
        bool may_have_lost = false;
        if (has_monitors(tracking)) status = shoal_monitors_begin(&tracking->monitors, &turns, err);
        if (!status)
            status =
                shoal_tracker_advance(&tracking->tracker, &tracking->beam, turns.count, &may_have_lost, err);
        if (!status && has_monitors(tracking)) status = shoal_monitors_end(&tracking->monitors, err);
        if (!status && may_have_lost) status = shoal_beam_drop_lost(&tracking->beam, err);
        tracking->turn += turns.count;
    }
    return status;
}

static shoal_status save(void *work, shoal_store *store, shoal_error *err)
{
    shoal_tracking *tracking = work;
    shoal_status status = shoal_beam_save(&tracking->beam, store, err);
    if (!status) status = shoal_loss_map_write(tracking->lines, &tracking->beam, store, err);
    if (!status && tracking->grid)
        status = shoal_grid_survey(tracking->grid, &tracking->beam, store, &tracking->aperture, err);
    if (!status && has_monitors(tracking)) status = shoal_monitors_describe(&tracking->monitors, store, err);
    return status;
}

static shoal_status restore(void *work, shoal_store *store, shoal_error *err)
{
    shoal_tracking *tracking = work;
    shoal_store_get_count(store, "step", &tracking->turn);
    shoal_status status = shoal_beam_restore(&tracking->beam, store, err);
    if (!status && tracking->grid)
        status = shoal_grid_survey(tracking->grid, &tracking->beam, NULL, &tracking->aperture, err);
    tracking->turns_at_start = tracking->beam.tally.turns;
    return status;
}

static void describe(const void *work, char *text, size_t size)
{
    snprintf(text, size, "%" PRIu64 " alive", ((const shoal_tracking *)work)->beam.live_in_all);
}

/* Released files are resumed by this text, so its form is part of the file format. */
static void write_settings(shoal_tracking *tracking, uint64_t beam_fingerprint)
{
    const shoal_lines *lines = tracking->lines;
    const shoal_monitor_plan *plan = &tracking->monitors.plan;
    const shoal_reference reference = lines->summaries[0].reference;
    uint64_t fingerprint = lines->summaries[0].fingerprint;
    unsigned columns = 0;
    for (uint64_t i = 1; i < lines->count; i++) {
        fingerprint = XXH3_64bits_withSeed(&lines->summaries[i].fingerprint, sizeof fingerprint, fingerprint);
        fingerprint = XXH3_64bits_withSeed(&lines->summaries[i].reference, sizeof reference, fingerprint);
    }
    for (size_t i = 0; i < SHOAL_COORDINATES; i++) columns |= (unsigned)plan->wants_coordinate[i] << i;
    snprintf(tracking->settings, sizeof tracking->settings,
             "line=%016" PRIx64 "\np0c=%.17g\nmass0=%.17g\nq0=%.17g\n4d=%d\ncount=%" PRIu64
             "\nparticles=%016" PRIx64 "\nmonitors=%016" PRIx64 "\nmonitor-particles=%" PRIu64 ":%" PRIu64
             "\nmonitor-columns=%#x\nstride=%" PRIu64 "\nwindow=%" PRIu64,
             fingerprint, reference.p0c, reference.mass0, reference.q0, lines->source->is_4d,
             tracking->beam.total, beam_fingerprint, lines->summaries[0].monitors_fingerprint,
             plan->chosen.first, plan->chosen.first + plan->chosen.count, columns, plan->stride,
             plan->window);
}

shoal_status shoal_tracking_open(shoal_device *device, const shoal_lines *lines, shoal_beam_source *particles,
                                 const shoal_monitor_plan *plan, uint64_t turns, shoal_tracking *tracking,
                                 shoal_job *job, shoal_error *err)
{
    const shoal_beam_plan beam_plan = {lines->count * lines->particles_each, plan->wants[SHOAL_FOR_TUNES],
                                       lines->count > 1 || plan->wants[SHOAL_FOR_TRAJECTORIES]};
    uint64_t beam_fingerprint = 0;
    *tracking = (shoal_tracking){lines, particles->kind == SHOAL_FROM_GRID ? &particles->grid : NULL};
    shoal_status status = shoal_beam_create(device, beam_plan, &tracking->beam, err);
    if (!status) status = shoal_tracker_create(lines, &tracking->beam, &tracking->tracker, err);
    if (!status && has_monitors(tracking))
        status = shoal_monitors_create(lines, &tracking->beam, *plan, &tracking->monitors, err);
    if (!status) status = shoal_beam_fill(&tracking->beam, particles, lines, &beam_fingerprint, err);
    if (status) return status;

    tracking->tracker.samples = tracking->monitors.samples.values;
    tracking->tracker.sampling = tracking->monitors.samples.sampling;
    tracking->turns_at_start = tracking->beam.tally.turns;
    write_settings(tracking, beam_fingerprint);
    *job = (shoal_job){"track",
                       tracking->settings,
                       "turn",
                       turns,
                       device,
                       tracking,
                       advance,
                       save,
                       restore,
                       describe,
                       .history = tracking->monitors.history.count ? &tracking->monitors.history : NULL};
    return SHOAL_OK;
}

void shoal_tracking_close(shoal_tracking *tracking)
{
    shoal_monitors_free(&tracking->monitors);
    shoal_beam_free(&tracking->beam);
    shoal_tracker_free(&tracking->tracker);
}
