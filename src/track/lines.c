#include "track/lines.h"

#include "mpi/partition.h"
#include "track/places.h"

#include <stdlib.h>
#include <xxhash.h>

/* Replaces the monitors by those of this line. */
static shoal_status place_monitors(shoal_lines *lines, const shoal_line *line, uint64_t *fingerprint,
                                   shoal_error *err)
{
    uint8_t *marks = calloc(line->elements.count, 1);
    if (!marks) return SHOAL_NO_MEMORY(err, "the monitors");
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < SHOAL_PURPOSES; i++) {
        const uint8_t bit = (uint8_t)(1U << i);
        if (lines->source->monitors_start[i]) marks[0] |= bit;
        if (lines->source->monitors[i])
            status = shoal_places_mark(line, lines->source->monitors[i], bit, marks, err);
    }
    lines->monitors.count = lines->purposes.count = *fingerprint = 0;
    for (uint64_t i = 0; i < line->elements.count; i++) {
        if (!marks[i]) continue;
        SHOAL_VECTOR_PUSH(&lines->monitors, &i);
        SHOAL_VECTOR_PUSH(&lines->purposes, &marks[i]);
        *fingerprint = XXH3_64bits_withSeed((uint64_t[]){i, marks[i]}, 2 * sizeof i, *fingerprint);
    }
    free(marks);
    return lines->monitors.out_of_memory || lines->purposes.out_of_memory
               ? SHOAL_NO_MEMORY(err, "the monitors")
               : status;
}

static shoal_status load_line(shoal_lines *lines, uint64_t index, shoal_line_summary *summary,
                              shoal_error *err)
{
    const shoal_lines_source *source = lines->source;
    shoal_lattice *lattice = &lines->lattices[index - lines->own.first];
    shoal_line line;
    shoal_status status = shoal_lattice_read(
        &(shoal_lattice_source){source->paths[index], source->line_name, source->reference}, &line, err);
    if (!status) status = place_monitors(lines, &line, &summary->monitors_fingerprint, err);
    const shoal_lattice_wish wish = {true,
                                     source->needs_optics,
                                     {false, source->is_4d, lines->monitors.items, lines->monitors.count},
                                     source->is_for_cpu};
    if (!status) status = shoal_lattice_compile(&line, wish, lattice, err);
    *summary = (shoal_line_summary){line.fingerprint,    summary->monitors_fingerprint,
                                    line.elements.count, lattice->codes[SHOAL_CODE_FAST].step_count,
                                    line.length,         line.reference};
    if (status) shoal_error_prefix(err, "%s", source->paths[index]);
    shoal_line_free(&line);
    return status;
}

/* A rank with no particles reads the first line all the same: it may be lent some, and needs the monitors. */
static void choose_lines(shoal_lines *lines)
{
    const uint64_t each = lines->particles_each;
    const shoal_range home = shoal_partition_share(lines->count * each, lines->team->rank, lines->team->size);
    const uint64_t end = shoal_divide_up(home.first + home.count, each),
                   first_led = shoal_divide_up(home.first, each);
    lines->own = home.count ? (shoal_range){home.first / each, end - home.first / each} : (shoal_range){0, 1};
    lines->led = (shoal_range){first_led, end - first_led};
}

static shoal_status compare_summaries(const shoal_lines *lines, const shoal_line_summary *own,
                                      shoal_error *err)
{
    for (uint64_t i = 0; i < lines->own.count; i++) {
        const char *path = lines->source->paths[lines->own.first + i];
        if (own[i].fingerprint != lines->summaries[lines->own.first + i].fingerprint)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: the ranks see different files by this name", path);
        if (own[i].monitors_fingerprint != lines->summaries[0].monitors_fingerprint)
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "%s: its monitored elements are not at the same places in the "
                              "line as those of %s; track it in a run of its own",
                              path, lines->source->paths[0]);
    }
    return SHOAL_OK;
}

shoal_status shoal_lines_load(const shoal_team *team, const shoal_lines_source *source,
                              uint64_t particles_each, shoal_lines *lines, shoal_error *err)
{
    *lines = (shoal_lines){team, source, source->count, particles_each};
    choose_lines(lines);
    shoal_line_summary *own = calloc(lines->own.count, sizeof *own);
    lines->summaries = calloc(lines->count, sizeof *lines->summaries);
    lines->lattices = calloc(lines->own.count, sizeof *lines->lattices);
    lines->optics = calloc(lines->own.count, sizeof *lines->optics);
    shoal_status status = own && lines->summaries && lines->lattices && lines->optics
                              ? SHOAL_OK
                              : SHOAL_NO_MEMORY(err, "the lines");
    for (uint64_t i = 0; !status && i < lines->own.count; i++)
        status = load_line(lines, lines->own.first + i, &own[i], err);
    if ((status = shoal_team_agree(team, status, err))) goto done;

    /* The others hold zeros, so a sum hands each leader's bits to all. */
    for (uint64_t i = lines->led.first; i < lines->led.first + lines->led.count; i++)
        lines->summaries[i] = own[i - lines->own.first];
    shoal_team_sum_each(team, (uint64_t *)lines->summaries, lines->count * sizeof *own / sizeof(uint64_t));
    status = shoal_team_agree(team, compare_summaries(lines, own, err), err);
done:
    free(own);
    return status;
}

shoal_status shoal_lines_find_optics(shoal_lines *lines, shoal_device *device, shoal_error *err)
{
    if (!lines->source->needs_optics) return SHOAL_OK;
    shoal_prober prober;
    shoal_status status = shoal_prober_create(device, lines->lattices, lines->own.count, &prober, err);
    for (uint64_t i = 0; !status && i < lines->own.count; i++)
        if ((status = shoal_optics_find(&prober, i, &lines->optics[i], NULL, err)))
            shoal_error_prefix(err, "%s", lines->source->paths[lines->own.first + i]);
    shoal_prober_free(&prober);
    return shoal_team_agree(lines->team, status, err);
}

void shoal_lines_free(shoal_lines *lines)
{
    for (uint64_t i = 0; lines->lattices && i < lines->own.count; i++)
        shoal_lattice_free(&lines->lattices[i]);
    free(lines->lattices);
    free(lines->optics);
    free(lines->summaries);
    shoal_vector_free(&lines->monitors);
    shoal_vector_free(&lines->purposes);
}

shoal_range shoal_lines_slots(const shoal_lines *lines, uint64_t line, shoal_range particles)
{
    const shoal_range shared =
        shoal_overlap((shoal_range){line * lines->particles_each, lines->particles_each}, particles);
    return (shoal_range){shared.first - particles.first, shared.count};
}
