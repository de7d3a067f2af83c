#include "localize/population.h"

#include "kernel_sources.h"
#include "mpi/partition.h"
#include "primitives/reduce.h"
#include "primitives/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { GPU_GROUP = 128, GPU_LANES = 4, MOST_LANES = 16, SKETCH_REGISTERS = 1 << SHOAL_SKETCH_BITS };

static uint64_t own_tiles(const shoal_population *p)
{
    return shoal_divide_up((uint64_t)p->own.count, SHOAL_TILE);
}

#define LAUNCH_TILES(p, kernel, err, ...)                                                                    \
    SHOAL_LAUNCH_GROUPS((p)->program, kernel, own_tiles(p) * (p)->group, (p)->group, err, __VA_ARGS__)
#define POSES(p) SHOAL_BUFFER((p)->poses[0]), SHOAL_BUFFER((p)->poses[1]), SHOAL_BUFFER((p)->poses[2])

shoal_range shoal_population_share(uint64_t total, int rank, int ranks)
{
    const shoal_range tiles = shoal_partition_share(shoal_divide_up(total, SHOAL_TILE), rank, ranks);
    return shoal_overlap((shoal_range){tiles.first * SHOAL_TILE, tiles.count * SHOAL_TILE},
                         (shoal_range){0, total});
}

void shoal_population_reset(shoal_population *p, uint64_t total)
{
    const shoal_range own = shoal_population_share(total, p->team->rank, p->team->size);
    p->total = total;
    p->own = (shoal_portion){(long)own.first, (long)own.count, .is_even = true};
    /* The total mass must stay below 2^62. */
    p->unit_mass = ldexpf(1, 31);
    while ((double)p->unit_mass * (double)total >= 0x1p61) p->unit_mass /= 2;
}

static shoal_status allocate(shoal_population *p, shoal_error *err)
{
    const uint64_t tiles = shoal_divide_up(shoal_divide_up(p->total, SHOAL_TILE), (uint64_t)p->team->size);
    const uint64_t column = tiles * SHOAL_TILE * sizeof(float), row = tiles * sizeof(int64_t);
    const float none = INFINITY;
    char what[64];
    p->staged = shoal_min(SHOAL_STAGED_POSES, shoal_max(p->total, SHOAL_TILE));
    const shoal_buffer_wish wishes[] = {{&p->poses[0], column},
                                        {&p->poses[1], column},
                                        {&p->poses[2], column},
                                        {&p->costs, column},
                                        {&p->spare[0], column},
                                        {&p->spare[1], column},
                                        {&p->spare[2], column},
                                        {&p->rows, SHOAL_SUM_ROWS * row},
                                        {&p->sums, SHOAL_SUM_ROWS * sizeof(int64_t)},
                                        {&p->masses, shoal_scan_bytes(tiles)},
                                        {&p->staging, SHOAL_POSE_PARTS * p->staged * sizeof(float)},
                                        {&p->sketch, SKETCH_REGISTERS * sizeof(uint32_t)}};
    double bytes = 0;
    for (size_t i = 0; i < SHOAL_LEN(wishes); i++) bytes += (double)wishes[i].size;
    snprintf(what, sizeof what, "%" PRIu64 " particles", p->total);
    shoal_status status = shoal_buffer_check_room(p->device, bytes, (double)column, what, err);
    if (!status) status = shoal_buffers_create(p->device, wishes, SHOAL_LEN(wishes), err);
    if (!status) status = shoal_buffer_create(p->device, sizeof none, &none, &p->least_cost, err);
    if (!status) status = shoal_buffer_create(p->device, sizeof none, &none, &p->next_least_cost, err);
    return shoal_team_agree(p->team, status, err);
}

shoal_status shoal_population_create(shoal_device *device, const shoal_world *world, uint64_t total,
                                     shoal_dice dice, shoal_population *p, shoal_error *err)
{
    const shoal_device_traits *traits = shoal_device_get_traits(device);
    const uint64_t lanes =
        traits->is_gpu ? GPU_LANES : shoal_min(shoal_max(2ULL * traits->double_lanes, GPU_LANES), MOST_LANES);
    const uint64_t run = MOST_LANES * (1 + (uint64_t)(sqrt((double)total) / MOST_LANES));
    char defines[128];
    *p =
        (shoal_population){device, shoal_device_team(device), world, .group = traits->is_gpu ? GPU_GROUP : 1};
    shoal_population_reset(p, total);
    snprintf(defines, sizeof defines, "-DLANES=%" PRIu64 " -DGROUP=%zu -DIS_GPU=%d -DHAS_LASER=%d", lanes,
             p->group, traits->is_gpu, world->replay.has_laser);
    shoal_status status = allocate(p, err);
    if (!status)
        status = shoal_program_get(device, (shoal_recipe){&shoal_source_localize_filter, defines},
                                   &p->program, err);
    if (status) return status;
    status = LAUNCH_TILES(p, "start", err, POSES(p), SHOAL_STRUCT(p->own), SHOAL_VALUE(uint64_t, total),
                          SHOAL_VALUE(uint64_t, run), SHOAL_STRUCT(world->start), SHOAL_STRUCT(dice),
                          SHOAL_STRUCT(world->view.grid), SHOAL_BUFFER(world->cells));
    return shoal_team_agree(p->team, status ? status : shoal_device_wait(device, err), err);
}

void shoal_population_free(shoal_population *p)
{
    for (size_t i = 0; i < SHOAL_POSE_PARTS; i++) SHOAL_BUFFERS_FREE(&p->poses[i], &p->spare[i]);
    SHOAL_BUFFERS_FREE(&p->costs, &p->least_cost, &p->next_least_cost, &p->rows, &p->sums, &p->masses,
                       &p->staging, &p->sketch);
}

/* After a launch, with this status, that wrote the costs. A lone rank need not wait: its survey brings the
 * least. */
static shoal_status find_least_cost(shoal_population *p, shoal_status status, shoal_error *err)
{
    if (p->own.count) { /* else it launched nothing, and no survey will clear the other cell */
        shoal_buffer *written = p->next_least_cost;
        p->next_least_cost = p->least_cost;
        p->least_cost = written;
    }
    p->own.is_even = false;
    p->least_is_on_device = p->team->size == 1;
    if (p->least_is_on_device) return status;

    float least = INFINITY;
    if (!status && p->own.count) status = shoal_buffer_read(p->least_cost, 0, sizeof least, &least, err);
    if ((status = shoal_team_agree(p->team, status, err))) return status;
    double most = -least;
    shoal_team_max(p->team, &most, 1);
    p->own.least_cost = (float)-most;
    return SHOAL_OK;
}

shoal_status shoal_population_advance(shoal_population *p, const shoal_motion *motion, shoal_dice dice,
                                      shoal_view view, shoal_error *err)
{
    const shoal_status status = LAUNCH_TILES(
        p, "advance", err, POSES(p), SHOAL_BUFFER(p->costs), SHOAL_STRUCT(p->own), SHOAL_STRUCT(*motion),
        SHOAL_STRUCT(dice), SHOAL_STRUCT(view), SHOAL_BUFFER(p->world->readings),
        SHOAL_BUFFER(p->world->field), SHOAL_BUFFER(p->spare[0]), SHOAL_BUFFER(p->next_least_cost));
    return find_least_cost(p, status, err);
}

shoal_status shoal_population_soften(shoal_population *p, double share, shoal_error *err)
{
    const shoal_status status = LAUNCH_TILES(p, "soften", err, SHOAL_BUFFER(p->costs), SHOAL_STRUCT(p->own),
                                             SHOAL_VALUE(float, (float)share), SHOAL_BUFFER(p->spare[0]),
                                             SHOAL_BUFFER(p->next_least_cost));
    return find_least_cost(p, status, err);
}

static shoal_belief belief_of_sums(const double *sums, const float *centre)
{
    const double weight = fmax(sums[SHOAL_SUM_WEIGHT], 1e-30), *second = sums + SHOAL_SUM_SECOND;
    double mean[3];
    for (int i = 0; i < 3; i++) mean[i] = sums[SHOAL_SUM_FIRST + i] / weight;
    shoal_belief belief = {{centre[0] + mean[0], centre[1] + mean[1], shoal_wrap_angle(centre[2] + mean[2])}};
    for (int i = 0; i < 3; i++) {
        for (int j = i; j < 3; j++)
            belief.covariance[i][j] = belief.covariance[j][i] = *second++ / weight - mean[i] * mean[j];
        belief.covariance[i][i] = fmax(belief.covariance[i][i], 0);
    }
    return belief;
}

shoal_status shoal_population_survey(shoal_population *p, const shoal_gate *given, shoal_survey *survey,
                                     shoal_error *err)
{
    const shoal_gate gate = given ? *given : (shoal_gate){0};
    const bool takes_masses = gate.form[0] == 0;
    uint64_t words[SHOAL_SUM_ROWS] = {0};
    shoal_status status = LAUNCH_TILES(
        p, "survey", err, POSES(p), SHOAL_BUFFER(p->costs), SHOAL_STRUCT(p->own),
        SHOAL_VALUE(float, p->unit_mass), SHOAL_VALUE(int, given != NULL), SHOAL_STRUCT(gate),
        SHOAL_BUFFER(p->rows), SHOAL_BUFFER(takes_masses ? p->masses : NULL),
        SHOAL_BUFFER(p->least_is_on_device ? p->least_cost : NULL), SHOAL_BUFFER(p->next_least_cost));
    if ((status = shoal_team_agree(p->team, status, err))) return status;
    status =
        shoal_reduce(p->device, SHOAL_SUM_OF_INTEGERS, p->rows, SHOAL_SUM_ROWS, own_tiles(p), p->sums, err);
    if (!status && p->own.count) status = shoal_buffer_read(p->sums, 0, sizeof words, words, err);
    if ((status = shoal_team_agree(p->team, status, err))) return status;
    if (p->least_is_on_device)
        memcpy(&p->own.least_cost, &(uint32_t){(uint32_t)words[SHOAL_LEAST_ROW]}, sizeof(float));
    p->least_is_on_device = false;
    p->own_mass = words[SHOAL_MASS_ROW];
    p->masses_are_summed &= !takes_masses;
    shoal_team_sum_each(p->team, words, SHOAL_SUM_ROWS);

    double sums[SHOAL_SUMS];
    for (size_t i = 0; i < SHOAL_SUMS; i++)
        sums[i] =
            (double)(int64_t)words[2 * i] + ldexp((double)(int64_t)words[2 * i + 1], -SHOAL_FRACTION_BITS);
    const double weight = (double)words[SHOAL_MASS_ROW] / p->unit_mass;
    *survey = (shoal_survey){weight, fmin(weight * weight / sums[SHOAL_SUM_SQUARES], (double)p->total),
                             sums[SHOAL_SUM_WEIGHT]};
    survey->belief = belief_of_sums(sums, gate.centre);
    return SHOAL_OK;
}

shoal_status shoal_population_count_bins(shoal_population *p, double mean_weight, const double *bin,
                                         double *bins, shoal_error *err)
{
    uint32_t own[SKETCH_REGISTERS];
    double all[SKETCH_REGISTERS], harmonic = 0, empty = 0;
    shoal_status status = shoal_buffer_fill(p->sketch, 0, sizeof own, 0, err);
    if (!status)
        status = SHOAL_LAUNCH(p->program, "sketch_bins", (uint64_t)p->own.count, err, POSES(p),
                              SHOAL_BUFFER(p->costs), SHOAL_STRUCT(p->own),
                              SHOAL_VALUE(float, (float)mean_weight), SHOAL_VALUE(float, (float)(1 / bin[0])),
                              SHOAL_VALUE(float, (float)(1 / bin[1])), SHOAL_BUFFER(p->sketch));
    if (!status) status = shoal_buffer_read(p->sketch, 0, sizeof own, own, err);
    if ((status = shoal_team_agree(p->team, status, err))) return status;
    for (size_t i = 0; i < SKETCH_REGISTERS; i++) all[i] = own[i];
    shoal_team_max(p->team, all, SKETCH_REGISTERS);
    for (size_t i = 0; i < SKETCH_REGISTERS; i++) {
        harmonic += ldexp(1, -(int)all[i]);
        empty += all[i] == 0;
    }
    /* HyperLogLog's estimate; while registers are still empty, their number says more. */
    const double registers = SKETCH_REGISTERS, estimate = 0.72 * registers * registers / harmonic;
    *bins = empty > 0 && estimate < 2.5 * registers ? registers * log(registers / empty) : estimate;
    return SHOAL_OK;
}

shoal_status shoal_population_spell_out_costs(shoal_population *p, shoal_error *err)
{
    const uint64_t bytes = p->own.is_even ? own_tiles(p) * SHOAL_TILE * sizeof(float) : 0;
    p->own.is_even = false;
    return shoal_buffer_fill(p->costs, 0, bytes, 0, err);
}

shoal_status shoal_population_send_scouts(shoal_population *p, const shoal_scouts *scouts, shoal_dice dice,
                                          shoal_view view, shoal_error *err)
{
    const long span = scouts->stride * scouts->party_size,
               first_party = (p->own.first - scouts->first) / span;
    const shoal_world *world = p->world;
    shoal_status status = shoal_population_spell_out_costs(p, err);
    if (!status)
        status = SHOAL_LAUNCH_GROUPS(
            p->program, "send_scouts", (uint64_t)(p->own.count / span + 2), shoal_min(p->group, 32), err,
            POSES(p), SHOAL_BUFFER(p->costs), SHOAL_STRUCT(p->own), SHOAL_STRUCT(*scouts),
            SHOAL_VALUE(long, first_party), SHOAL_STRUCT(dice), SHOAL_STRUCT(view),
            SHOAL_BUFFER(world->readings), SHOAL_BUFFER(world->field), SHOAL_BUFFER(world->cells));
    return shoal_team_agree(p->team, status, err);
}
