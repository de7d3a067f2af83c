/* The columns of a localization's result. All Local. */
#ifndef SHOAL_LOCALIZE_TABLES_H
#define SHOAL_LOCALIZE_TABLES_H

#include "geometry/pose.h"
#include "io/row_reader.h"

enum {
    SHOAL_PATH_TIME,
    SHOAL_PATH_X,
    SHOAL_PATH_Y,
    SHOAL_PATH_THETA,
    SHOAL_PATH_VAR_X,
    SHOAL_PATH_VAR_Y = SHOAL_PATH_VAR_X + 3,
    SHOAL_PATH_VAR_THETA = SHOAL_PATH_VAR_X + 5,
    SHOAL_PATH_EFFECTIVE_SIZE,
    SHOAL_PATH_PARTICLES,
    SHOAL_PATH_CLUSTER_WEIGHT,
    SHOAL_PATH_TEMPERING,
    SHOAL_PATH_COLUMNS
};

/* The path is history. A run has the map, the beacons and the truth only if it was given them. */
extern const shoal_field shoal_path_fields[SHOAL_PATH_COLUMNS], shoal_cloud_fields[3], shoal_beacon_fields[2],
    shoal_truth_fields[4], shoal_map_cells_field, shoal_map_frame_field;

/* Of the time and the pose. */
shoal_row_reader shoal_path_reader(shoal_segments history);
shoal_pose shoal_path_pose(const shoal_row_reader *reader);

#endif
