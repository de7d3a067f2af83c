/* Where the robot may be and what it senses there, as the kernels take them. */
#ifndef SHOAL_WORLD_H
#define SHOAL_WORLD_H

#include "device/buffer.h"
#include "io/ros_map.h"
#include "localize/replay.h"

/* Starts as all zeros. */
typedef struct {
    const shoal_map *map;
    shoal_pose origin; /* of the kernels' places; it is not turned */
    shoal_replay replay;
    shoal_pose_source start, anywhere;
    shoal_vector free_cells; /* uint32_t, those of the start first */
    double free_area;
    shoal_view view; /* but for its readings */
    shoal_buffer *readings, *field, *cells;
} shoal_world;

/* Local. Borrows the map, which may have no cells, and refuses a start outside it. Free the world whatever
 * this returns. */
shoal_status shoal_world_plan(const shoal_robot_log *log, const shoal_map *map,
                              const shoal_localize_model *model, shoal_world *world, shoal_error *err);
/* Collective. Fills its buffers. */
shoal_status shoal_world_load(shoal_device *device, const shoal_localize_model *model, shoal_world *world,
                              shoal_error *err);
void shoal_world_free(shoal_world *world);

#endif
