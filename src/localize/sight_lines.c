#include "localize/sight_lines.h"

/* Between two points in the map's own frame, but for the stretch in which the beam may have found its wall.
 */
static bool meets_wall(const shoal_map *map, shoal_pose from, shoal_pose to)
{
    const double slack = 0.4 + 2 * map->resolution, stride = 0.7 * map->resolution;
    const double length = hypot(to.x - from.x, to.y - from.y);
    const int64_t strides =
        (int64_t)fmin((length - slack) / stride, 2.0 * (double)(map->width + map->height));
    for (int64_t i = 0; i < strides; i++) {
        const double share = (double)i * stride / length;
        const double column = (from.x + share * (to.x - from.x)) / map->resolution;
        const double row = (from.y + share * (to.y - from.y)) / map->resolution;
        if (column < 0 || row < 0 || column >= (double)map->width || row >= (double)map->height) return true;
        if (map->cells[(size_t)row * map->width + (size_t)column] == SHOAL_OCCUPIED_CELL) return true;
    }
    return false;
}

double shoal_share_through_walls(const shoal_world *world, const shoal_replay_step *step, shoal_pose pose)
{
    const shoal_pose robot = shoal_pose_between(world->map->origin, shoal_pose_compose(world->origin, pose));
    const shoal_pose laser = shoal_pose_compose(robot, step->laser);
    const float *end = (const float *)world->replay.readings.items + SHOAL_BEAM_FLOATS * step->readings.first;
    double blocked = 0;
    for (uint64_t i = 0; i < step->readings.count; i++, end += SHOAL_BEAM_FLOATS)
        blocked += meets_wall(world->map, laser, shoal_pose_compose(robot, (shoal_pose){end[0], end[1]}));
    return blocked / (double)step->readings.count;
}
