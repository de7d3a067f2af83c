/* The front laser of a CARMEN log: its FLASER lines or, where it has none, its ROBOTLASER1 lines. */
#include "io/robot_log_formats.h"

#include "io/words.h"

#include <string.h>

enum { MOST_BEAMS = 100000, WORDS_AFTER_TIME = 2 };

typedef struct {
    shoal_robot_log *plain, *described;
    uint64_t lines;
    /* From PARAM lines, in degrees and metres; 0 until one is seen. */
    double resolution, field_of_view, offset;
} reading;

static shoal_status read_count(char **line, uint64_t *count, shoal_error *err)
{
    double number;
    const shoal_status status = shoal_words_numbers(line, &number, 1, err);
    if (status) return status;
    if (number < 0 || number > MOST_BEAMS || number != floor(number))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%g is not a count of beams from 0 to %d", number, MOST_BEAMS);
    *count = (uint64_t)number;
    return SHOAL_OK;
}

static shoal_status read_ranges(char **line, shoal_vector *ranges, uint64_t *count, shoal_error *err)
{
    shoal_status status = read_count(line, count, err);
    for (uint64_t i = 0; !status && i < *count; i++) {
        double number = 0;
        if (strncasecmp(*line + strspn(*line, "+-"), "inf", 3) == 0)
            shoal_words_next(line);
        else
            status = shoal_words_numbers(line, &number, 1, err);
        const float range = number > 0 && number <= SHOAL_LONGEST_RANGE ? (float)number : 0;
        if (ranges) SHOAL_VECTOR_PUSH(ranges, &range);
    }
    return status;
}

/* The numbers up to the time. A count that is wrong shows here, since a host's name follows them. */
static shoal_status read_ending(char *line, double *numbers, size_t count, shoal_error *err)
{
    const size_t words = shoal_words_count(line);
    if (words == count + WORDS_AFTER_TIME) return shoal_words_numbers(&line, numbers, count, err);
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "%zu values follow its beams, where %zu belong, up to the host and its time", words,
                      count + WORDS_AFTER_TIME);
}

/* A SICK scanner sweeps 180 degrees, or 100 at its finest, and some logs leave out the last beam. */
static double degrees_a_beam(const reading *r, uint64_t gaps)
{
    const double view = r->field_of_view > 7 ? r->field_of_view : r->field_of_view * 180 / M_PI;
    if (gaps == 0) return 0;
    if (view > 0) return view / (double)gaps;
    return r->resolution > 0 ? r->resolution : (gaps == 400 ? 100 : 180) / (double)gaps;
}

static shoal_status read_plain_scan(reading *r, char *line, shoal_error *err)
{
    enum { X = 3, Y, THETA, TIME, NUMBERS };
    double n[NUMBERS];
    shoal_laser_scan scan = {r->plain->ranges.count, .reach = INFINITY, .mount = {r->offset}};
    shoal_status status = read_ranges(&line, &r->plain->ranges, &scan.beams, err);
    if (status || (status = read_ending(line, n, NUMBERS, err))) return status;
    const uint64_t gaps = scan.beams - scan.beams % 2;
    scan.angle_step = degrees_a_beam(r, gaps) * M_PI / 180;
    scan.first_angle = -scan.angle_step * (double)gaps / 2;
    SHOAL_VECTOR_PUSH(&r->plain->scans, &scan);
    return shoal_log_add_odometry(&r->plain->odometry, (shoal_odometry){n[TIME], {n[X], n[Y], n[THETA]}},
                                  err);
}

static shoal_status read_described_scan(reading *r, char *line, shoal_error *err)
{
    enum { FIRST_ANGLE = 1, ANGLE_STEP = 3, REACH, SETTINGS = 7 };
    enum { X = 3, Y, THETA, TIME = 11, NUMBERS };
    double settings[SETTINGS], n[NUMBERS];
    uint64_t beams, remissions;
    const uint64_t first_range = r->described->ranges.count;
    shoal_status status = shoal_words_numbers(&line, settings, SETTINGS, err);
    if (!status) status = read_ranges(&line, &r->described->ranges, &beams, err);
    if (!status) status = read_ranges(&line, NULL, &remissions, err);
    if (status || (status = read_ending(line, n, NUMBERS, err))) return status;
    const shoal_pose robot = {n[X], n[Y], n[THETA]};
    const shoal_laser_scan scan = {first_range,
                                   beams,
                                   shoal_wrap_angle(settings[FIRST_ANGLE]),
                                   shoal_wrap_angle(settings[ANGLE_STEP]),
                                   settings[REACH] > 0 ? settings[REACH] : INFINITY,
                                   shoal_pose_between(robot, (shoal_pose){n[0], n[1], n[2]})};
    SHOAL_VECTOR_PUSH(&r->described->scans, &scan);
    return shoal_log_add_odometry(&r->described->odometry, (shoal_odometry){n[TIME], robot}, err);
}

static shoal_status read_parameter(reading *r, char *line, shoal_error *err)
{
    const char *name = shoal_words_next(&line);
    double *value = strcmp(name, "laser_front_laser_resolution") == 0 ? &r->resolution
                    : strcmp(name, "laser_front_laser_fov") == 0      ? &r->field_of_view
                    : strcmp(name, "robot_frontlaser_offset") == 0    ? &r->offset
                                                                      : NULL;
    const shoal_status status = value ? shoal_words_numbers(&line, value, 1, err) : SHOAL_OK;
    if (status || !value || fabs(*value) <= 360) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is beyond the limit of 360", name);
}

static shoal_status read_line(void *context, char *line, shoal_error *err)
{
    reading *r = context;
    const char *type = shoal_words_next(&line);
    if (strcasecmp(type, "PARAM") == 0) return read_parameter(r, line, err);
    r->lines++;
    if (strcasecmp(type, "FLASER") == 0) return read_plain_scan(r, line, err);
    return strcasecmp(type, "ROBOTLASER1") == 0 ? read_described_scan(r, line, err) : SHOAL_OK;
}

/* A scanner reports one of a few large ranges for no echo, and FLASER lines do not say which. */
static void limit_reach(shoal_robot_log *log)
{
    const float *ranges = log->ranges.items;
    shoal_laser_scan *scans = log->scans.items;
    float longest = 0;
    for (size_t i = 0; i < log->ranges.count; i++) longest = fmaxf(longest, ranges[i]);
    for (size_t i = 0; i < log->scans.count; i++)
        if (isinf(scans[i].reach)) scans[i].reach = fmin(0.995 * longest, 80);
}

shoal_status shoal_carmen_read(const char *path, shoal_robot_log *log, shoal_error *err)
{
    shoal_robot_log other = {0};
    reading r = {log, &other};
    const shoal_status status = shoal_words_read(path, read_line, &r, err);
    if (log->scans.count == 0) {
        const shoal_robot_log empty = *log;
        *log = other;
        other = empty;
    }
    shoal_robot_log_free(&other);
    if (status) return status;
    if (log->scans.out_of_memory || log->ranges.out_of_memory || log->odometry.out_of_memory)
        return SHOAL_NO_MEMORY(err, "the log");
    if (log->scans.count == 0)
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "%s: it has no FLASER or ROBOTLASER1 line; give a CARMEN log, an MRCLAM folder, or a "
            "CSV log with --beacons",
            path);
    log->format = "CARMEN";
    log->has_poses = true;
    log->other_lines = r.lines - log->scans.count;
    limit_reach(log);
    return SHOAL_OK;
}
