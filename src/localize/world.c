#include "localize/world.h"

#include "device/program.h"
#include "kernel_sources.h"

/* A float is good to 8 mm this far out. */
static const double farthest_from_origin = 1e5;

enum { WIDEST_MARGIN = 256 };

typedef struct {
    double left, bottom, right, top;
} bounds;

static bounds bound_beacons(const shoal_robot_log *log)
{
    const shoal_pose *beacons = log->beacons.items;
    bounds all = log->beacons.count ? (bounds){beacons->x, beacons->y, beacons->x, beacons->y} : (bounds){0};
    for (size_t i = 0; i < log->beacons.count; i++)
        all = (bounds){fmin(all.left, beacons[i].x), fmin(all.bottom, beacons[i].y),
                       fmax(all.right, beacons[i].x), fmax(all.top, beacons[i].y)};
    return all;
}

/* The robot was within its first range of some beacon. Bearings alone say only that it is not far off. */
static bounds bound_robot(const shoal_robot_log *log)
{
    const shoal_sighting *seen = log->sightings.items;
    const bounds all = bound_beacons(log);
    double margin = NAN;
    for (size_t i = 0; i < log->sightings.count && isnan(margin); i++) margin = seen[i].range;
    margin = 1 + (isnan(margin) ? fmax(all.right - all.left, all.top - all.bottom) / 2 : margin);
    return (bounds){all.left - margin, all.bottom - margin, all.right + margin, all.top + margin};
}

static shoal_pose_source source_of_box(bounds box, shoal_pose origin)
{
    return (shoal_pose_source){
        0,
        SHOAL_FROM_BOX,
        {(float)((box.left + box.right) / 2 - origin.x), (float)((box.bottom + box.top) / 2 - origin.y)},
        {(float)((box.right - box.left) / 2), (float)((box.top - box.bottom) / 2)}};
}

static bool is_in_box(const shoal_map *map, size_t column, size_t row, const double *box)
{
    if (isnan(box[0])) return true;
    const shoal_pose place = shoal_map_place(map, (double)column + 0.5, (double)row + 0.5);
    return place.x >= box[0] && place.y >= box[1] && place.x <= box[2] && place.y <= box[3];
}

/* Up each column of a band of rows in turn, so that neighbours in the list lie close together. */
static void list_free_cells(const shoal_map *map, const double *box, bool wants_inside, shoal_vector *cells)
{
    enum { BAND = 12 };
    for (size_t band = 0; band < map->height; band += BAND)
        for (size_t column = 0; column < map->width; column++)
            for (size_t row = band; row < shoal_min(band + BAND, map->height); row++) {
                const uint32_t cell = (uint32_t)(row * map->width + column);
                if (map->cells[cell] == SHOAL_FREE_CELL && is_in_box(map, column, row, box) == wants_inside)
                    SHOAL_VECTOR_PUSH(cells, &cell);
            }
}

static shoal_status plan_on_map(const shoal_map *map, const shoal_localize_model *model, shoal_world *world,
                                shoal_error *err)
{
    const double width = (double)map->width * map->resolution, height = (double)map->height * map->resolution;
    const shoal_pose start = shoal_pose_between(map->origin, (shoal_pose){model->start[0], model->start[1]});
    if (start.x < 0 || start.y < 0 || start.x > width || start.y > height)
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "--start %.10g,%.10g is outside the map, which reaches %g m by %g m from its origin at "
            "%.10g,%.10g,%g",
            model->start[0], model->start[1], width, height, map->origin.x, map->origin.y, map->origin.theta);
    world->origin = shoal_map_place(map, (double)map->width / 2, (double)map->height / 2);
    world->view.grid = (shoal_grid_frame){(float)(map->origin.x - world->origin.x),
                                          (float)(map->origin.y - world->origin.y),
                                          (float)cos(map->origin.theta),
                                          (float)sin(map->origin.theta),
                                          (float)(1 / map->resolution),
                                          (int)map->width,
                                          (int)map->height};
    list_free_cells(map, model->box, true, &world->free_cells);
    world->start = (shoal_pose_source){(long)world->free_cells.count, SHOAL_FROM_CELLS};
    list_free_cells(map, model->box, false, &world->free_cells);
    world->anywhere = (shoal_pose_source){(long)world->free_cells.count, SHOAL_FROM_CELLS};
    world->free_area = (double)world->free_cells.count * map->resolution * map->resolution;
    if (world->free_cells.out_of_memory) return SHOAL_NO_MEMORY(err, "the map's free cells");
    if (world->anywhere.cells == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: the map has no free cell; check negate and free_thresh",
                          map->picture.text);
    if (world->start.cells == 0) return SHOAL_FAIL(err, SHOAL_EINPUT, "--box holds no free cell of the map");
    return SHOAL_OK;
}

static shoal_status plan_among_beacons(const shoal_robot_log *log, const shoal_localize_model *model,
                                       shoal_world *world, shoal_error *err)
{
    const double *box = model->box;
    const bounds near = bound_robot(log),
                 first = isnan(box[0]) ? near : (bounds){box[0], box[1], box[2], box[3]};
    world->origin = isnan(model->start[0])
                        ? (shoal_pose){(first.left + first.right) / 2, (first.bottom + first.top) / 2}
                        : (shoal_pose){model->start[0], model->start[1]};
    world->start = source_of_box(first, world->origin);
    world->anywhere = source_of_box(near, world->origin);
    const shoal_pose_source *all = &world->anywhere;
    if (!log->beacons.count || fmaxf(fabsf(all->centre[0]), fabsf(all->centre[1])) <= farthest_from_origin)
        return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "the start is further from the beacons than the limit of %g km; give both in one frame",
                      farthest_from_origin / 1000);
}

shoal_status shoal_world_plan(const shoal_robot_log *log, const shoal_map *map,
                              const shoal_localize_model *model, shoal_world *world, shoal_error *err)
{
    shoal_status status =
        map->cells ? plan_on_map(map, model, world, err) : plan_among_beacons(log, model, world, err);
    world->map = map;
    world->origin.theta = 0;
    if (!isnan(model->start[0]))
        world->start = (shoal_pose_source){
            0,
            SHOAL_FROM_GAUSSIAN,
            {(float)(model->start[0] - world->origin.x), (float)(model->start[1] - world->origin.y),
             (float)shoal_wrap_angle(model->start[2])},
            {(float)model->spread[0], (float)model->spread[0], (float)model->spread[1]}};
    if (!status) status = shoal_replay_plan(log, model, world->origin, &world->replay, err);
    world->view.outlier = (float)model->outliers;
    world->view.mount_x = (float)world->replay.mount.x;
    world->view.mount_y = (float)world->replay.mount.y;
    return status;
}

static shoal_status build_field(shoal_device *device, const shoal_map *map, const shoal_localize_model *model,
                                shoal_world *world, shoal_error *err)
{
    shoal_grid_frame *grid = &world->view.grid;
    /* No beam can be told from its neighbour in the same cell. */
    const double sigma = fmax(model->hit_noise / map->resolution, 0.5), faintest = model->outliers / 256;
    const int reach = (int)fmin(INT16_MAX, 1 + sigma * sqrt(-2 * log(faintest)));
    /* A map may be cropped to its walls, and a beam that ends just behind one must not cost more than one
     * just before. */
    grid->margin = reach < WIDEST_MARGIN ? reach : WIDEST_MARGIN;
    const uint64_t margins = 2 * (uint64_t)grid->margin, cells = (map->width + margins) * map->height;
    const uint64_t padded = (map->width + margins + 1) * (map->height + margins + 1);
    shoal_buffer *occupancy = NULL, *gaps = NULL;
    shoal_program *program;
    shoal_status status =
        shoal_program_get(device, (shoal_recipe){&shoal_source_localize_field}, &program, err);
    if (!status) status = shoal_buffer_create(device, map->width * map->height, map->cells, &occupancy, err);
    if (!status)
        status =
            SHOAL_BUFFERS_CREATE(device, err, {&gaps, cells * sizeof(uint16_t)},
                                 {&world->field, padded + ((map->height + margins + 1) << SHOAL_STRIP_BITS)});
    if (!status)
        status = SHOAL_LAUNCH(program, "measure_rows", cells, err, SHOAL_BUFFER(occupancy),
                              SHOAL_VALUE(uint8_t, SHOAL_OCCUPIED_CELL), SHOAL_STRUCT(*grid),
                              SHOAL_VALUE(int, reach), SHOAL_BUFFER(gaps));
    if (!status)
        status =
            SHOAL_LAUNCH(program, "price_cells", padded, err, SHOAL_BUFFER(gaps), SHOAL_STRUCT(*grid),
                         SHOAL_VALUE(int, reach), SHOAL_VALUE(float, (float)(M_LOG2E / 2 / sigma / sigma)),
                         SHOAL_VALUE(float, world->view.outlier), SHOAL_BUFFER(world->field));
    if (!status) status = shoal_device_wait(device, err);
    SHOAL_BUFFERS_FREE(&occupancy, &gaps);
    return status;
}

shoal_status shoal_world_load(shoal_device *device, const shoal_localize_model *model, shoal_world *world,
                              shoal_error *err)
{
    const shoal_replay *replay = &world->replay;
    const size_t reading_bytes =
        replay->has_laser ? SHOAL_BEAM_FLOATS * sizeof(float) : sizeof(shoal_beacon_reading);
    shoal_status status = replay->has_laser ? build_field(device, world->map, model, world, err) : SHOAL_OK;
    if (!status)
        status = shoal_buffer_create(device, replay->readings.count * reading_bytes, replay->readings.items,
                                     &world->readings, err);
    if (!status)
        status = shoal_buffer_create(device, world->free_cells.count * sizeof(uint32_t),
                                     world->free_cells.items, &world->cells, err);
    shoal_vector_free(&world->free_cells);
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_world_free(shoal_world *world)
{
    SHOAL_BUFFERS_FREE(&world->readings, &world->field, &world->cells);
    shoal_vector_free(&world->free_cells);
    shoal_replay_free(&world->replay);
}
