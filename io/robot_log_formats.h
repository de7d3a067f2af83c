/* The readers behind robot_log.h, and what they share. */
#ifndef SHOAL_ROBOT_LOG_FORMATS_H
#define SHOAL_ROBOT_LOG_FORMATS_H

#include "io/robot_log.h"

shoal_status shoal_mrclam_read(const shoal_log_source *source, shoal_robot_log *log, shoal_error *err);
shoal_status shoal_carmen_read(const char *path, shoal_robot_log *log, shoal_error *err);
shoal_status shoal_robot_csv_read(const shoal_log_source *source, shoal_robot_log *log, shoal_error *err);
shoal_status shoal_robot_csv_read_poses(const char *path, shoal_vector *poses, shoal_error *err);

/* Each applies the limits. Messages leave the path and the line to the caller. */
shoal_status shoal_log_add_odometry(shoal_vector *rows, shoal_odometry row, shoal_error *err);
shoal_status shoal_log_add_beacon(shoal_robot_log *log, shoal_pose place, shoal_error *err);
shoal_status shoal_log_add_sighting(shoal_robot_log *log, shoal_sighting sighting, shoal_error *err);

#endif
