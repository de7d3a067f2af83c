#include "localize/localization.h"

#include "localize/population_file.h"
#include "localize/resample.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

enum { MOST_CLOUD_POSES = 10000 };

static const shoal_field memory_field = {"state", "filter", SHOAL_FLOAT64, "",
                                         "what the filter carries between steps"};
static const shoal_range memory_rows = {0, sizeof(shoal_filter_memory) / sizeof(double)};

static void record_rows(shoal_localization *l)
{
    const shoal_replay *replay = &l->world.replay;
    const shoal_filter_memory *memory = &l->filter.memory;
    const shoal_range rows = ((const shoal_replay_step *)replay->steps.items)[l->step].rows;
    for (uint64_t i = 0; i < rows.count; i++) {
        const shoal_replay_row *row = (const shoal_replay_row *)replay->rows.items + rows.first + i;
        const shoal_belief at = shoal_belief_compose(&memory->estimate, &row->since_step);
        const shoal_cell cells[SHOAL_PATH_COLUMNS] = {{row->time},
                                                      {l->world.origin.x + at.mean.x},
                                                      {l->world.origin.y + at.mean.y},
                                                      {at.mean.theta},
                                                      {at.covariance[0][0]},
                                                      {at.covariance[0][1]},
                                                      {at.covariance[0][2]},
                                                      {at.covariance[1][1]},
                                                      {at.covariance[1][2]},
                                                      {at.covariance[2][2]},
                                                      {memory->effective_size},
                                                      {.integer = (int64_t)memory->particles},
                                                      {memory->cluster_weight},
                                                      {memory->tempering}};
        for (size_t k = 0; k < SHOAL_PATH_COLUMNS; k++)
            shoal_series_append(&l->history.series[k], &cells[k], 1);
    }
}

static shoal_status advance(void *work, uint64_t count, shoal_error *err)
{
    shoal_localization *l = work;
    for (const uint64_t end = l->step + count; l->step < end; l->step++) {
        const shoal_status status = shoal_filter_step(&l->filter, l->step, err);
        if (status) return status;
        record_rows(l);
    }
    return shoal_history_reach(&l->history, l->step, err);
}

/* Rank 0's share of a column is all of it. */
static shoal_range rows_to_write(const shoal_localization *l, uint64_t count)
{
    return (shoal_range){0, l->filter.population.team->rank == 0 ? count : 0};
}

/* Columns from rows of doubles, of which they are the first. */
static shoal_status write_table(const shoal_localization *l, shoal_store *store, const shoal_field *fields,
                                size_t columns, const shoal_vector *rows, size_t row_size, shoal_error *err)
{
    double *values = calloc(rows->count + 1, sizeof *values);
    shoal_status status =
        shoal_team_agree(l->filter.population.team,
                         values && !rows->out_of_memory ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a table"), err);
    for (size_t k = 0; !status && rows->count && k < columns; k++) {
        for (size_t i = 0; i < rows->count; i++)
            values[i] = ((const double *)rows->items)[i * (row_size / sizeof *values) + k];
        status =
            shoal_store_write(store, &fields[k], rows->count, rows_to_write(l, rows->count), values, err);
    }
    free(values);
    return status;
}

static shoal_status write_cloud(shoal_localization *l, shoal_store *store, shoal_error *err)
{
    shoal_population *population = &l->filter.population;
    const uint64_t count = 2 * shoal_max(1, shoal_min(population->total, MOST_CLOUD_POSES) / 2);
    float poses[SHOAL_POSE_PARTS * MOST_CLOUD_POSES];
    shoal_vector cloud = {0};
    shoal_survey survey;
    shoal_status status = shoal_population_survey(population, NULL, &survey, err);
    if (status || (status = shoal_resample_few(population, count, UINT64_MAX / 2, poses, err))) return status;
    for (uint64_t i = 0; i < count; i++) {
        const shoal_pose pose = {l->world.origin.x + poses[i], l->world.origin.y + poses[count + i],
                                 poses[2 * count + i]};
        SHOAL_VECTOR_PUSH(&cloud, &pose);
    }
    status = write_table(l, store, shoal_cloud_fields, SHOAL_LEN(shoal_cloud_fields), &cloud,
                         sizeof(shoal_pose), err);
    shoal_vector_free(&cloud);
    return status;
}

static shoal_status write_map(const shoal_localization *l, shoal_store *store, shoal_error *err)
{
    const shoal_map *map = &l->inputs->map;
    const double frame[] = {map->origin.x, map->origin.y, map->origin.theta, map->resolution};
    shoal_field cells = shoal_map_cells_field;
    cells.width = map->width;
    const shoal_status status =
        shoal_store_write(store, &cells, map->height, rows_to_write(l, map->height), map->cells, err);
    return status ? status
                  : shoal_store_write(store, &shoal_map_frame_field, SHOAL_LEN(frame),
                                      rows_to_write(l, SHOAL_LEN(frame)), frame, err);
}

/* Nothing goes on from the end of a log, so a result holds only a sample of the particles. */
static shoal_status save(void *work, shoal_store *store, shoal_error *err)
{
    shoal_localization *l = work;
    const shoal_localize_inputs *inputs = l->inputs;
    shoal_status status = shoal_store_write(store, &memory_field, memory_rows.count,
                                            rows_to_write(l, memory_rows.count), &l->filter.memory, err);
    if (!status && l->step < l->world.replay.steps.count)
        status = shoal_population_save(&l->filter.population, store, err);
    if (!status) status = write_cloud(l, store, err);
    if (!status && inputs->map.cells) status = write_map(l, store, err);
    if (!status)
        status = write_table(l, store, shoal_beacon_fields, SHOAL_LEN(shoal_beacon_fields),
                             &inputs->log.beacons, sizeof(shoal_pose), err);
    return status ? status
                  : write_table(l, store, shoal_truth_fields, SHOAL_LEN(shoal_truth_fields), &inputs->truth,
                                sizeof(shoal_odometry), err);
}

static shoal_status restore(void *work, shoal_store *store, shoal_error *err)
{
    shoal_localization *l = work;
    shoal_filter *filter = &l->filter;
    shoal_store_get_count(store, "step", &l->step);
    const shoal_status status =
        shoal_team_agree(filter->population.team,
                         shoal_store_read(store, &memory_field, memory_rows, &filter->memory, err), err);
    if (status || l->step >= l->world.replay.steps.count) return status;
    return shoal_population_restore(&filter->population, store, filter->memory.least_cost, err);
}

shoal_pose shoal_localization_pose(const shoal_localization *l)
{
    return shoal_pose_compose(l->world.origin, l->filter.memory.estimate.mean);
}

static void describe(const void *work, char *text, size_t size)
{
    const shoal_localization *l = work;
    const shoal_pose at = shoal_localization_pose(l);
    snprintf(text, size, "at %.2f, %.2f with %.0f particles", at.x, at.y, l->filter.memory.particles);
}

static uint64_t hash_vector(const shoal_vector *vector, size_t item_size, uint64_t before)
{
    return XXH3_64bits_withSeed(vector->items, vector->count * item_size, before);
}

/* Released files are resumed by this text, so its form is part of the file format. */
static void write_settings(shoal_localization *l)
{
    const shoal_robot_log *log = &l->inputs->log;
    const shoal_map *map = &l->inputs->map;
    const double frame[] = {map->origin.x, map->origin.y, map->origin.theta, map->resolution,
                            (double)map->width};
    uint64_t hash = hash_vector(&log->odometry, sizeof(shoal_odometry), log->has_poses);
    hash = hash_vector(&log->sightings, sizeof(shoal_sighting),
                       hash_vector(&log->beacons, sizeof(shoal_pose), hash));
    hash = hash_vector(&log->scans, sizeof(shoal_laser_scan), hash_vector(&log->ranges, sizeof(float), hash));
    snprintf(l->settings, sizeof l->settings, "log=%016" PRIx64 "\nmap=%016" PRIx64 "\n%s", hash,
             XXH3_64bits_withSeed(map->cells, map->width * map->height, XXH3_64bits(frame, sizeof frame)),
             l->inputs->options);
}

shoal_status shoal_localization_open(shoal_device *device, const shoal_localize_inputs *inputs,
                                     shoal_localization *l, shoal_job *job, shoal_error *err)
{
    l->inputs = inputs;
    shoal_status status = shoal_world_load(device, &inputs->model, &l->world, err);
    if (status || (status = shoal_filter_create(device, &inputs->model, &l->world, &l->filter, err)))
        return status;
    for (size_t k = 0; k < SHOAL_PATH_COLUMNS; k++)
        shoal_history_add(&l->history, shoal_path_fields[k], rows_to_write(l, 1));
    write_settings(l);
    *job = (shoal_job){"localize", l->settings, "step",   l->world.replay.steps.count, device, l, advance,
                       save,       restore,     describe, .history = &l->history};
    return SHOAL_OK;
}

void shoal_localization_close(shoal_localization *l)
{
    shoal_population_free(&l->filter.population);
    shoal_world_free(&l->world);
    shoal_history_free(&l->history);
}
