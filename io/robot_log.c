#include "io/robot_log_formats.h"

#include "core/percentile.h"
#include "io/folders.h"
#include "io/words.h"

#include <inttypes.h>
#include <string.h>

static shoal_status check_size(const char *what, double value, double limit, const char *unit,
                               shoal_error *err)
{
    if (!(fabs(value) > limit)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s of %.10g is beyond the limit of %g; give it in %s", what, value,
                      limit, unit);
}

static shoal_status check_place(shoal_pose place, shoal_error *err)
{
    return check_size("a coordinate", fmax(fabs(place.x), fabs(place.y)), SHOAL_FARTHEST_PLACE, "metres",
                      err);
}

shoal_status shoal_log_add_odometry(shoal_vector *rows, shoal_odometry row, shoal_error *err)
{
    row.pose.theta = shoal_wrap_angle(row.pose.theta);
    SHOAL_VECTOR_PUSH(rows, &row);
    shoal_status status = check_size("a time", row.time, SHOAL_LATEST_TIME, "seconds", err);
    if (!status) status = check_size("a speed", row.speed, SHOAL_HIGHEST_SPEED, "metres a second", err);
    if (!status)
        status = check_size("a turn rate", row.turn_rate, SHOAL_HIGHEST_SPEED, "radians a second", err);
    return status ? status : check_place(row.pose, err);
}

shoal_status shoal_log_add_beacon(shoal_robot_log *log, shoal_pose place, shoal_error *err)
{
    SHOAL_VECTOR_PUSH(&log->beacons, &place);
    return check_place(place, err);
}

shoal_status shoal_log_add_sighting(shoal_robot_log *log, shoal_sighting sighting, shoal_error *err)
{
    if (sighting.range < 0) return SHOAL_FAIL(err, SHOAL_EINPUT, "the range %g is negative", sighting.range);
    SHOAL_VECTOR_PUSH(&log->sightings, &sighting);
    shoal_status status = check_size("a time", sighting.time, SHOAL_LATEST_TIME, "seconds", err);
    if (!status) status = check_size("a bearing", sighting.bearing, 7, "radians", err);
    return status ? status : check_size("a range", sighting.range, SHOAL_LONGEST_RANGE, "metres", err);
}

static int compare_times(const void *a, const void *b)
{
    const double *one = *(const double *const *)a, *other = *(const double *const *)b;
    const int order = shoal_compare_reals(one, other);
    return order ? order : (one > other) - (one < other);
}

/* Of rows that begin with their time. Those of one time keep their order. */
static shoal_status sort_by_time(shoal_vector *rows, size_t row_size, shoal_error *err)
{
    shoal_vector sorted = {0};
    const char **order = calloc(rows->count + 1, sizeof *order);
    if (!order) return SHOAL_NO_MEMORY(err, "the log");
    for (size_t i = 0; i < rows->count; i++) order[i] = (const char *)rows->items + i * row_size;
    qsort((void *)order, rows->count, sizeof *order, compare_times);
    for (size_t i = 0; i < rows->count; i++) shoal_vector_append(&sorted, order[i], 1, row_size);
    free((void *)order);
    const bool has_failed = rows->out_of_memory || sorted.out_of_memory;
    shoal_vector_free(rows);
    *rows = sorted;
    return has_failed ? SHOAL_NO_MEMORY(err, "the log") : SHOAL_OK;
}

static bool is_table(const char *path)
{
    return shoal_file_has_extension(path, ".csv") || shoal_file_has_extension(path, ".csv.gz") ||
           shoal_file_has_extension(path, ".tsv") || shoal_file_has_extension(path, ".tsv.gz");
}

shoal_status shoal_robot_log_read(const shoal_log_source *source, shoal_robot_log *log, shoal_error *err)
{
    const bool is_folder = shoal_is_folder(source->path);
    if (is_folder ? source->beacons != NULL : source->robot != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: %s", source->path,
                          is_folder ? "an MRCLAM folder has its own beacons, so leave out --beacons"
                                    : "--robot goes only with an MRCLAM folder");
    if (!is_folder && !source->beacons && !is_table(source->path))
        return shoal_carmen_read(source->path, log, err);
    shoal_status status =
        is_folder ? shoal_mrclam_read(source, log, err) : shoal_robot_csv_read(source, log, err);
    if (!status && log->beacons.out_of_memory) status = SHOAL_NO_MEMORY(err, "the beacons");
    if (!status) status = sort_by_time(&log->odometry, sizeof(shoal_odometry), err);
    if (!status) status = sort_by_time(&log->sightings, sizeof(shoal_sighting), err);
    if (!status && log->odometry.count == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it has no rows of odometry", source->path);
    if (!status && log->sightings.count == 0 && (is_folder || log->unknown_beacons > 0))
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "%s: it has no sighting of a listed beacon, and %" PRIu64 " of others; check the names in %s",
            source->path, log->unknown_beacons,
            is_folder ? "Barcodes.dat and Landmark_Groundtruth.dat, and the robot's measurements"
                      : "the list of beacons");
    return status;
}

void shoal_robot_log_free(shoal_robot_log *log)
{
    shoal_vector_free(&log->odometry);
    shoal_vector_free(&log->sightings);
    shoal_vector_free(&log->beacons);
    shoal_vector_free(&log->scans);
    shoal_vector_free(&log->ranges);
}

typedef struct {
    shoal_vector *poses;
    size_t words; /* on the first line */
} pose_lines;

static shoal_status read_pose_line(void *context, char *line, shoal_error *err)
{
    enum { PLAIN = 4, TUM = 8, QX = 4, QY, QZ, QW };
    pose_lines *lines = context;
    double n[TUM];
    const size_t words = shoal_words_count(line);
    if (!lines->words) lines->words = words;
    if (words != lines->words || (words != PLAIN && words != TUM))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "it has %zu values; give time x y theta, or TUM's time x y z qx qy qz qw, on every "
                          "line, or name a table .csv",
                          words);
    const shoal_status status = shoal_words_numbers(&line, n, words, err);
    if (status) return status;
    const double theta = words == PLAIN
                             ? n[3]
                             : atan2(2 * (n[QW] * n[QZ] + n[QX] * n[QY]),
                                     n[QW] * n[QW] + n[QX] * n[QX] - n[QY] * n[QY] - n[QZ] * n[QZ]);
    return shoal_log_add_odometry(lines->poses, (shoal_odometry){n[0], {n[1], n[2], theta}}, err);
}

shoal_status shoal_pose_list_read(const char *path, shoal_vector *poses, shoal_error *err)
{
    const shoal_status status = is_table(path)
                                    ? shoal_robot_csv_read_poses(path, poses, err)
                                    : shoal_words_read(path, read_pose_line, &(pose_lines){poses}, err);
    if (status) return status;
    if (poses->count == 0) return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it has no poses", path);
    return sort_by_time(poses, sizeof(shoal_odometry), err);
}

shoal_pose shoal_pose_list_at(const shoal_vector *poses, double time)
{
    const shoal_odometry *rows = poses->items;
    size_t before = 0, after = poses->count;
    while (after - before > 1) {
        const size_t middle = (before + after) / 2;
        *(rows[middle].time <= time ? &before : &after) = middle;
    }
    if (after == poses->count || time <= rows[before].time) return rows[before].pose;
    return shoal_pose_blend(rows[before].pose, rows[after].pose,
                            (time - rows[before].time) / (rows[after].time - rows[before].time));
}
