#include "localize/resample.h"

#include "mpi/exchange.h"
#include "primitives/scan.h"

#include <stdlib.h>
#include <string.h>

shoal_comb shoal_comb_make(uint64_t total_mass, uint64_t slots, uint64_t luck)
{
    shoal_comb comb = {slots, 0, total_mass};
    for (; comb.total < UINT64_C(1) << 61; comb.total *= 2) comb.shift++;
    comb.offset = SHOAL_HIGH_PRODUCT(luck, comb.total);
    comb.ratio = (uint64_t)(((shoal_double_word)slots << 64) / comb.total);
    return comb;
}

typedef struct {
    shoal_population *population;
    shoal_comb comb;
    uint64_t *masses_before; /* each rank, and then all */
} drawing;

/* The caller frees masses_before whatever this returns. */
static shoal_status begin(shoal_population *p, uint64_t slots, uint64_t luck, drawing *d, shoal_error *err)
{
    const size_t ranks = (size_t)p->team->size;
    *d = (drawing){p, .masses_before = calloc(ranks + 1, sizeof(uint64_t))};
    shoal_status status =
        shoal_team_agree(p->team, d->masses_before ? SHOAL_OK : SHOAL_NO_MEMORY(err, "resampling"), err);
    if (!status && !p->masses_are_summed)
        status = shoal_scan_exclusive(p->device, p->masses,
                                      shoal_divide_up((uint64_t)p->own.count, SHOAL_TILE), NULL, err);
    if (status) return status;
    p->masses_are_summed = true;
    for (size_t rank = (size_t)p->team->rank + 1; rank <= ranks; rank++) d->masses_before[rank] = p->own_mass;
    shoal_team_sum_each(p->team, d->masses_before, ranks + 1);
    if (d->masses_before[ranks] == 0)
        return SHOAL_FAIL(err, SHOAL_ESYSTEM, "the device gave every particle no weight");
    d->comb = shoal_comb_make(d->masses_before[ranks], slots, luck);
    return SHOAL_OK;
}

/* The slots that a rank's particles fill. */
static shoal_range offspring_of(const drawing *d, int rank)
{
    const uint64_t first = shoal_comb_slots_before(d->comb, d->masses_before[rank]);
    return (shoal_range){first, shoal_comb_slots_before(d->comb, d->masses_before[rank + 1]) - first};
}

static shoal_range share_of(const drawing *d, int rank)
{
    return shoal_population_share(d->comb.slots, rank, d->population->team->size);
}

/* Local. For slots among this rank's offspring. */
static shoal_status fill(const drawing *d, shoal_range slots, shoal_buffer *const *to, uint64_t to_first,
                         uint64_t pitch, shoal_error *err)
{
    const shoal_population *p = d->population;
    if (slots.count == 0) return SHOAL_OK;
    const uint64_t groups =
        (slots.count - 1) / SHOAL_SLOTS_A_GROUP + shoal_divide_up((uint64_t)p->own.count, SHOAL_TILE);
    return SHOAL_LAUNCH_GROUPS(
        p->program, "resample", groups * p->group, p->group, err, SHOAL_BUFFER(p->poses[0]),
        SHOAL_BUFFER(p->poses[1]), SHOAL_BUFFER(p->poses[2]), SHOAL_BUFFER(p->costs), SHOAL_STRUCT(p->own),
        SHOAL_VALUE(float, p->unit_mass), SHOAL_BUFFER(p->masses),
        SHOAL_VALUE(uint64_t, d->masses_before[p->team->rank]), SHOAL_VALUE(uint64_t, p->own_mass),
        SHOAL_STRUCT(d->comb), SHOAL_VALUE(uint64_t, slots.first),
        SHOAL_VALUE(uint64_t, slots.first + slots.count), SHOAL_BUFFER(to[0]), SHOAL_BUFFER(to[1]),
        SHOAL_BUFFER(to[2]), SHOAL_VALUE(uint64_t, to_first), SHOAL_VALUE(uint64_t, pitch));
}

/* Local. Brings slots to the host, with all x first. */
static shoal_status fetch(const drawing *d, shoal_range slots, float *poses, shoal_error *err)
{
    shoal_buffer *staging = d->population->staging;
    const shoal_status status =
        fill(d, slots, (shoal_buffer *[]){staging, staging, staging}, slots.first, slots.count, err);
    return status ? status
                  : shoal_buffer_read(staging, 0, SHOAL_POSE_PARTS * slots.count * sizeof *poses, poses, err);
}

/* A round takes the next of a rank's offspring that belong to the ranks below it, or to those above. */
static shoal_range leaving(const drawing *d, int rank, bool is_above, uint64_t round)
{
    const shoal_range own = share_of(d, rank);
    const shoal_range others =
        is_above ? (shoal_range){own.first + own.count, d->comb.slots} : (shoal_range){0, own.first};
    const shoal_range all = shoal_overlap(offspring_of(d, rank), others);
    return shoal_overlap((shoal_range){all.first + round * d->population->staged, d->population->staged},
                         all);
}

/* Sets *is_done, and does no more, if no rank has anything left for that side. */
static shoal_status trade(const drawing *d, bool is_above, uint64_t round, uint64_t *counts, bool *is_done,
                          shoal_error *err)
{
    const shoal_population *p = d->population;
    const shoal_team *team = p->team;
    const shoal_range sent = leaving(d, team->rank, is_above, round), own = share_of(d, team->rank);
    uint64_t *to_send = counts, *to_receive = counts + team->size, received = 0;
    *is_done = true;
    for (int rank = 0; rank < team->size; rank++) {
        to_send[rank] = shoal_overlap(sent, share_of(d, rank)).count;
        received += to_receive[rank] = shoal_overlap(leaving(d, rank, is_above, round), own).count;
        *is_done &= leaving(d, rank, is_above, round).count == 0;
    }
    if (*is_done) return SHOAL_OK;
    float *outgoing = malloc((SHOAL_POSE_PARTS * sent.count + received + 1) * sizeof *outgoing);
    shoal_status status = shoal_team_agree(
        team, outgoing ? fetch(d, sent, outgoing, err) : SHOAL_NO_MEMORY(err, "resampling"), err);
    const bool all_are_ready = !status;
    for (size_t part = 0; all_are_ready && part < SHOAL_POSE_PARTS; part++) {
        float *incoming = outgoing + SHOAL_POSE_PARTS * sent.count;
        shoal_team_exchange(team, sizeof *incoming, outgoing + part * sent.count, to_send, incoming,
                            to_receive);
        for (int rank = 0; !status && rank < team->size; incoming += to_receive[rank++]) {
            const shoal_range slots = shoal_overlap(leaving(d, rank, is_above, round), own);
            status = shoal_buffer_write(p->spare[part], (slots.first - own.first) * sizeof *incoming,
                                        slots.count * sizeof *incoming, incoming, err);
        }
    }
    free(outgoing);
    return shoal_team_agree(team, status, err);
}

shoal_status shoal_resample(shoal_population *p, uint64_t slots, uint64_t luck, shoal_error *err)
{
    drawing d;
    uint64_t *counts = calloc(2 * (size_t)p->team->size, sizeof *counts);
    shoal_status status = begin(p, slots, luck, &d, err);
    if (status) goto done;
    const shoal_range own = share_of(&d, p->team->rank);
    status = counts
                 ? fill(&d, shoal_overlap(offspring_of(&d, p->team->rank), own), p->spare, own.first, 0, err)
                 : SHOAL_NO_MEMORY(err, "resampling");
    status = shoal_team_agree(p->team, status, err);
    for (int side = 0; side < 2; side++) {
        bool is_done = false;
        for (uint64_t round = 0; !status && !is_done; round++)
            status = trade(&d, side, round, counts, &is_done, err);
    }
    for (size_t part = 0; part < SHOAL_POSE_PARTS; part++) {
        shoal_buffer *parents = p->poses[part];
        p->poses[part] = p->spare[part];
        p->spare[part] = parents;
    }
    shoal_population_reset(p, slots);
done:
    free(counts);
    free(d.masses_before);
    return status;
}

shoal_status shoal_resample_few(shoal_population *p, uint64_t count, uint64_t luck, float *poses,
                                shoal_error *err)
{
    drawing d;
    const size_t bytes = SHOAL_POSE_PARTS * count * sizeof *poses;
    uint64_t *words = calloc(1, bytes);
    shoal_status status = begin(p, count, luck, &d, err);
    if (status) goto done;
    const shoal_range own = offspring_of(&d, p->team->rank);
    status =
        shoal_team_agree(p->team, words ? fetch(&d, own, poses, err) : SHOAL_NO_MEMORY(err, "a sample"), err);
    if (status) goto done;
    for (size_t part = 0; part < SHOAL_POSE_PARTS; part++)
        memcpy((char *)words + (part * count + own.first) * sizeof *poses, poses + part * own.count,
               own.count * sizeof *poses);
    /* Every bit is zero on all ranks but one. */
    shoal_team_sum_each(p->team, words, bytes / sizeof *words);
    memcpy(poses, words, bytes);
done:
    free(words);
    free(d.masses_before);
    return status;
}
