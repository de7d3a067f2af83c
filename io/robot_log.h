/* What a robot recorded: its odometry, and either laser scans or sightings of beacons. All Local. Messages
 * name the file and the line. */
#ifndef SHOAL_ROBOT_LOG_H
#define SHOAL_ROBOT_LOG_H

#include "core/error.h"
#include "core/vector.h"
#include "geometry/pose.h"

#include <stdint.h>

/* In metres and seconds. Larger numbers are refused. */
#define SHOAL_FARTHEST_PLACE 1e9
#define SHOAL_LONGEST_RANGE 1e5
#define SHOAL_HIGHEST_SPEED 1e3
#define SHOAL_LATEST_TIME 1e11

/* A row of odometry has either the speeds, which hold until the next row, or the pose. */
typedef struct {
    double time;
    shoal_pose pose;
    double speed, turn_rate;
} shoal_odometry;

/* The range or the bearing is NaN if it was not measured. */
typedef struct {
    double time, beacon_x, beacon_y, range, bearing;
} shoal_sighting;

typedef struct {
    uint64_t first_range, beams;
    double first_angle, angle_step;
    double reach; /* a range this long is no echo */
    shoal_pose mount;
} shoal_laser_scan;

/* Starts as all zeros. */
typedef struct {
    const char *format;
    bool has_poses;
    shoal_vector odometry;           /* in order of time, or else one for each scan */
    shoal_vector sightings, beacons; /* in order of time; shoal_pose */
    shoal_vector scans, ranges;      /* in the file's order; float */
    uint64_t unknown_beacons, other_robots, other_lines;
} shoal_robot_log;

typedef struct {
    const char *path, *beacons;
    uint64_t robot; /* 0 if it was not given */
} shoal_log_source;

/* The caller frees the log whatever this returns. */
shoal_status shoal_robot_log_read(const shoal_log_source *source, shoal_robot_log *log, shoal_error *err);
void shoal_robot_log_free(shoal_robot_log *log);

/* Fills poses with at least one shoal_odometry, in order of time, from CSV, TUM or lines of time x y theta.
 */
shoal_status shoal_pose_list_read(const char *path, shoal_vector *poses, shoal_error *err);
/* Of such a list, between its rows. Beyond its ends it is the nearer of them. */
shoal_pose shoal_pose_list_at(const shoal_vector *poses, double time);

#endif
