#include "array/stream.h"

#include "core/clock.h"
#include "core/tasks.h"
#include "mpi/partition.h"
#include "run/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OVERREAD_BYTES = 64, STAGING_BYTES = 4 << 20, MOST_READERS = 8 };

shoal_status shoal_array_run_draft(shoal_array_run *run, const shoal_shape *shape, shoal_error *err)
{
    return shoal_array_file_draft(shoal_device_team(run->device), run->draft_path.text, shape, false,
                                  &run->draft, err);
}

/* Ranks must cut an array alike, though their budgets may differ. */
static uint64_t least_over_ranks(const shoal_device *device, uint64_t own)
{
    double negated = -(double)own;
    shoal_team_max(shoal_device_team(device), &negated, 1);
    return (uint64_t)-negated;
}

uint64_t shoal_stream_room(const shoal_device *device)
{
    /* Kernels should run long beside the gaps between them. More would only delay the first. */
    const shoal_device_traits *traits = shoal_device_get_traits(device);
    const uint64_t best = traits->is_gpu ? shoal_min(UINT64_C(1600) << 20, traits->largest_buffer) : 96 << 20;
    return least_over_ranks(device, shoal_min(best, shoal_device_get_binding(device)->memory_budget / 5 * 2));
}

uint64_t shoal_stream_steady_room(const shoal_device *device)
{
    return least_over_ranks(device,
                            shoal_min(shoal_device_get_traits(device)->largest_buffer - OVERREAD_BYTES,
                                      shoal_device_get_binding(device)->memory_budget / 2));
}

uint64_t shoal_stream_tile_values(const shoal_device *device, double bytes_a_value, uint64_t values)
{
    const uint64_t share = shoal_divide_up(values, (uint64_t)shoal_device_team(device)->size);
    return shoal_max(1, shoal_min((uint64_t)((double)shoal_stream_room(device) / bytes_a_value), share));
}

shoal_tile_share shoal_tile_share_of(const shoal_team *team, shoal_tiling tiling)
{
    return (shoal_tile_share){tiling, shoal_partition_share(tiling.count, team->rank, team->size)};
}

void shoal_tile_share_plan(const void *share, shoal_stream_step *step)
{
    const shoal_tile_share *tiles = share;
    step->output = step->feeds[0] = shoal_tiling_slab(&tiles->tiling, tiles->own.first + step->index);
}

typedef struct {
    shoal_array_run *run;
    const shoal_stream *stream;
    size_t readers;
    shoal_buffer *feeds[2][SHOAL_MOST_FEEDS], *results[2]; /* steady feeds are among the first set */
    shoal_stream_step last, current, next;
    uint64_t finished;       /* steps that had results */
    shoal_buffer *unwritten; /* holds those of the last step, unless it is NULL */
} flow;

static shoal_status create_buffers(flow *f, shoal_error *err)
{
    const shoal_stream *stream = f->stream;
    shoal_device *device = f->run->device;
    shoal_status status = SHOAL_OK;
    for (uint64_t set = 0; set < shoal_min(2, stream->steps); set++) {
        for (size_t i = 0; !status && i < SHOAL_MOST_FEEDS; i++) {
            const shoal_feed feed = stream->feeds[i];
            if (!feed.source || (feed.is_steady && set > 0)) continue;
            const uint64_t size =
                feed.most_values * shoal_type(feed.source->shape.type)->bytes + OVERREAD_BYTES;
            status = feed.is_steady && shoal_device_get_traits(device)->is_gpu
                         ? shoal_buffer_create(device, size, NULL, &f->feeds[set][i], err)
                         : shoal_buffer_create_mirrored(device, size, &f->feeds[set][i], err);
        }
        if (!status && stream->most_results)
            status = shoal_buffer_create_mirrored(
                device, stream->most_results * shoal_type(shoal_array_file_shape(f->run->draft)->type)->bytes,
                &f->results[set], err);
    }
    return status;
}

/* In pieces, since a GPU's may be larger than the host's memory. */
static shoal_status load_steady(const shoal_slab_source *source, shoal_slab slab, shoal_buffer *buffer,
                                shoal_error *err)
{
    const shoal_shape part = shoal_slab_shape(&source->shape, slab);
    const shoal_tiling pieces = shoal_tiling_in_order(&part, STAGING_BYTES / shoal_type(part.type)->bytes);
    char *mirror = shoal_buffer_mirror(buffer), *staging = mirror ? NULL : malloc(STAGING_BYTES);
    shoal_status status = mirror || staging ? SHOAL_OK : SHOAL_NO_MEMORY(err, "an array");
    uint64_t done = 0;
    for (uint64_t i = 0; !status && i < pieces.count; i++) {
        shoal_slab piece = shoal_tiling_slab(&pieces, i);
        for (size_t axis = 0; axis < part.axes; axis++) piece.along[axis].first += slab.along[axis].first;
        status = shoal_source_read(source, piece, mirror ? mirror + done : staging, err);
        if (!status && staging)
            status = shoal_buffer_write(buffer, done, shoal_slab_bytes(&part, piece), staging, err);
        done += shoal_slab_bytes(&part, piece);
    }
    free(staging);
    return status || !mirror ? status : shoal_buffer_write(buffer, 0, done, mirror, err);
}

/* One of so many parts of a slab, which follow each other in memory. */
static shoal_status read_part(const shoal_slab_source *source, shoal_slab slab, size_t part, size_t parts,
                              char *values, shoal_error *err)
{
    size_t axis = 0;
    while (axis + 1 < source->shape.axes && slab.along[axis].count == 1) axis++;
    if (parts == 1 || source->shape.axes == 0)
        return part == 0 ? shoal_source_read(source, slab, values, err) : SHOAL_OK;
    const shoal_range own = shoal_partition_share(slab.along[axis].count, (int)part, (int)parts);
    slab.along[axis].count = own.first;
    values += shoal_slab_bytes(&source->shape, slab);
    slab.along[axis] = (shoal_range){slab.along[axis].first + own.first, own.count};
    return shoal_source_read(source, slab, values, err);
}

/* What cannot be shared, such as all that calls HDF5, falls to the first reader. */
static shoal_status read_next(void *shared, size_t reader, shoal_error *err)
{
    const flow *f = shared;
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && f->next.index < f->stream->steps && i < SHOAL_MOST_FEEDS; i++) {
        const shoal_feed feed = f->stream->feeds[i];
        if (!feed.source || feed.is_steady) continue;
        /* A transpose reads best in one piece. */
        const bool is_shared = feed.source->is_shareable && !shoal_source_is_transposed(feed.source);
        status = read_part(feed.source, f->next.feeds[i], reader, is_shared ? f->readers : 1,
                           shoal_buffer_mirror(f->feeds[f->next.index % 2][i]), err);
    }
    return status;
}

static shoal_status write_last(const flow *f, shoal_error *err)
{
    return f->unwritten
               ? shoal_array_file_write(f->run->draft, f->last.output, shoal_buffer_mirror(f->unwritten), err)
               : SHOAL_OK;
}

static shoal_status use_files(void *f, size_t task, shoal_error *err)
{
    return task == 0 ? write_last(f, err) : read_next(f, task - 1, err);
}

static shoal_status compute(const flow *f, shoal_buffer *results, shoal_error *err)
{
    const shoal_stream_step *step = &f->current;
    const double start = shoal_clock_seconds();
    shoal_buffer *feeds[SHOAL_MOST_FEEDS];
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < SHOAL_MOST_FEEDS; i++) {
        const shoal_feed feed = f->stream->feeds[i];
        feeds[i] = f->feeds[feed.is_steady ? 0 : step->index % 2][i];
        if (feed.source && !feed.is_steady)
            status = shoal_buffer_write(feeds[i], 0, shoal_slab_bytes(&feed.source->shape, step->feeds[i]),
                                        shoal_buffer_mirror(feeds[i]), err);
    }
    if (!status) status = f->stream->compute(f->stream->work, step, feeds, results, err);
    if (!status && results && !step->is_unfinished)
        status = shoal_buffer_read(results, 0,
                                   shoal_slab_bytes(shoal_array_file_shape(f->run->draft), step->output),
                                   shoal_buffer_mirror(results), err);
    if (!status) status = shoal_device_wait(f->run->device, err);
    f->run->compute_seconds += shoal_clock_seconds() - start;
    return status;
}

static void plan_next(flow *f, uint64_t index)
{
    f->next = (shoal_stream_step){index};
    if (index < f->stream->steps) f->stream->plan(f->stream->work, &f->next);
}

static shoal_status advance(flow *f, shoal_error *err)
{
    shoal_buffer *results = f->results[f->finished % 2];
    shoal_tasks *tasks = NULL;
    shoal_status status = SHOAL_OK;
    f->current = f->next;
    plan_next(f, f->current.index + 1);
    for (size_t i = 0; !status && i < SHOAL_MOST_FEEDS; i++) {
        const shoal_feed feed = f->stream->feeds[i];
        const shoal_slab slab = f->current.feeds[i];
        if (feed.is_steady && (f->current.index == 0 || memcmp(&slab, &f->last.feeds[i], sizeof slab) != 0))
            status = load_steady(feed.source, slab, f->feeds[0][i], err);
    }
    if (!status) status = shoal_tasks_start(use_files, f, 1 + f->readers, &tasks, err);
    if (!status) status = compute(f, results, err);
    shoal_error ignored;
    const shoal_status of_files = shoal_tasks_finish(&tasks, status ? &ignored : err);
    f->last = f->current;
    f->unwritten = f->current.is_unfinished ? NULL : results;
    f->finished += !f->current.is_unfinished;
    return status ? status : of_files;
}

static void describe(const void *team, char *text, size_t size)
{
    snprintf(text, size, "%s", ((const shoal_team *)team)->size > 1 ? "of rank 0's share" : "in one pass");
}

shoal_status shoal_stream_run(shoal_array_run *run, const shoal_stream *stream, shoal_error *err)
{
    flow f = {run, stream, shoal_min(shoal_tasks_count_cores(), MOST_READERS)};
    shoal_team team = *shoal_device_team(run->device);
    const shoal_job job = {.step_name = "tile", stream->steps, run->device, &team, .describe = describe};
    shoal_progress progress = shoal_progress_start(&job, run->is_quiet);
    const double start = shoal_clock_seconds();
    plan_next(&f, 0);
    shoal_status status = create_buffers(&f, err);
    if (!status) status = shoal_tasks_run(read_next, &f, f.readers, err);
    while (!status && f.next.index < stream->steps && !(status = advance(&f, err)))
        shoal_progress_report(&progress, f.next.index,
                              (double)f.next.index / (shoal_clock_seconds() - start));
    shoal_progress_clear(&progress);
    if (!status) status = write_last(&f, err);
    for (size_t set = 0; set < 2; set++) {
        for (size_t i = 0; i < SHOAL_MOST_FEEDS; i++) shoal_buffer_free(&f.feeds[set][i]);
        shoal_buffer_free(&f.results[set]);
    }
    return status;
}
