/* An occupancy grid as ROS's map_server saves it: YAML that names a picture. All Local. */
#ifndef SHOAL_ROS_MAP_H
#define SHOAL_ROS_MAP_H

#include "geometry/pose.h"
#include "io/files.h"

enum { SHOAL_FREE_CELL, SHOAL_OCCUPIED_CELL, SHOAL_UNKNOWN_CELL };

typedef struct {
    uint8_t *cells; /* rows from the bottom; NULL for no map */
    size_t width, height;
    double resolution;
    shoal_pose origin; /* the outer corner of the first cell, and the direction of a row */
    shoal_path picture;
} shoal_map;

/* The caller frees the cells whatever this returns. Messages name the file. */
shoal_status shoal_map_read(const char *path, shoal_map *map, shoal_error *err);

/* Of a point that is given in cells from the origin. */
static inline shoal_pose shoal_map_place(const shoal_map *map, double column, double row)
{
    return shoal_pose_compose(map->origin, (shoal_pose){column * map->resolution, row * map->resolution});
}

#endif
