/* A folder of the UTIAS Multi-Robot Cooperative Localization and Mapping data set. */
#include "io/robot_log_formats.h"

#include "core/numbers.h"
#include "io/folders.h"
#include "io/words.h"

#include <inttypes.h>

enum { MOST_ROBOTS = 99, MOST_LABELS = 100000, MOST_NUMBERS = 5 };

typedef struct {
    double subject, barcode;
    bool is_landmark;
    shoal_pose place;
} subject;

typedef struct reading reading;

struct reading {
    shoal_robot_log *log;
    shoal_vector subjects;
    size_t least_numbers, most_numbers; /* on a line of the current file */
    shoal_status (*take)(reading *r, const double *numbers, shoal_error *err);
};

static subject *find_subject(const reading *r, double number, bool is_barcode)
{
    subject *subjects = r->subjects.items;
    for (size_t i = 0; i < r->subjects.count; i++)
        if ((is_barcode ? subjects[i].barcode : subjects[i].subject) == number) return &subjects[i];
    return NULL;
}

static shoal_status take_barcode(reading *r, const double *numbers, shoal_error *err)
{
    const subject added = {numbers[0], numbers[1]};
    if (find_subject(r, added.subject, false) || find_subject(r, added.barcode, true))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "subject %g or barcode %g is listed twice", added.subject,
                          added.barcode);
    if (r->subjects.count == MOST_LABELS)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "there are more subjects than the limit of %d", MOST_LABELS);
    SHOAL_VECTOR_PUSH(&r->subjects, &added);
    return r->subjects.out_of_memory ? SHOAL_NO_MEMORY(err, "the barcodes") : SHOAL_OK;
}

static shoal_status take_landmark(reading *r, const double *numbers, shoal_error *err)
{
    subject *found = find_subject(r, numbers[0], false);
    const shoal_pose place = {numbers[1], numbers[2]};
    if (found && found->is_landmark)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "subject %g is listed twice", found->subject);
    if (found) *found = (subject){found->subject, found->barcode, true, place};
    return shoal_log_add_beacon(r->log, place, err);
}

static shoal_status take_odometry(reading *r, const double *numbers, shoal_error *err)
{
    return shoal_log_add_odometry(
        &r->log->odometry, (shoal_odometry){numbers[0], .speed = numbers[1], .turn_rate = numbers[2]}, err);
}

/* The file's header calls the second column a subject, but it holds barcodes. */
static shoal_status take_measurement(reading *r, const double *numbers, shoal_error *err)
{
    const subject *seen = find_subject(r, numbers[1], true);
    if (seen && seen->is_landmark)
        return shoal_log_add_sighting(
            r->log, (shoal_sighting){numbers[0], seen->place.x, seen->place.y, numbers[2], numbers[3]}, err);
    ++*(seen ? &r->log->other_robots : &r->log->unknown_beacons);
    return SHOAL_OK;
}

static shoal_status read_line(void *context, char *line, shoal_error *err)
{
    reading *r = context;
    double numbers[MOST_NUMBERS];
    const size_t count = shoal_words_count(line);
    if (count > r->most_numbers)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it has %zu values, where %zu belong", count, r->most_numbers);
    const shoal_status status =
        shoal_words_numbers(&line, numbers, count < r->least_numbers ? r->least_numbers : count, err);
    return status ? status : r->take(r, numbers, err);
}

/* robot is 0 for the files that all robots share. */
static shoal_path find_file(const char *folder, uint64_t robot, const char *name)
{
    const shoal_path plain = robot ? shoal_path_format("%s/Robot%" PRIu64 "_%s.dat", folder, robot, name)
                                   : shoal_path_format("%s/%s.dat", folder, name);
    const shoal_path zipped = shoal_path_format("%s.gz", plain.text);
    return !shoal_file_exists(plain.text) && shoal_file_exists(zipped.text) ? zipped : plain;
}

static shoal_status choose_robot(const shoal_log_source *source, uint64_t *robot, shoal_error *err)
{
    shoal_error present = {""};
    size_t count = 0;
    for (uint64_t number = 1; number <= MOST_ROBOTS; number++) {
        if (!shoal_file_exists(find_file(source->path, number, "Odometry").text)) continue;
        *robot = number;
        if (number == source->robot) return SHOAL_OK;
        shoal_error_append(&present, " %" PRIu64, number);
        count++;
    }
    if (count == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it has no RobotK_Odometry.dat, so it is no MRCLAM folder",
                          source->path);
    if (count == 1 && !source->robot) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: give --robot with one of the robots that it has:%.400s",
                      source->path, present.message);
}

shoal_status shoal_mrclam_read(const shoal_log_source *source, shoal_robot_log *log, shoal_error *err)
{
    static const struct {
        const char *name;
        bool is_robots;
        size_t least_numbers, most_numbers;
        shoal_status (*take)(reading *r, const double *numbers, shoal_error *err);
    } files[] = {{"Barcodes", false, 2, 2, take_barcode},
                 {"Landmark_Groundtruth", false, 3, 5, take_landmark},
                 {"Odometry", true, 3, 3, take_odometry},
                 {"Measurement", true, 4, 4, take_measurement}};
    reading r = {log};
    uint64_t robot = 0;
    log->format = "MRCLAM";
    shoal_status status = choose_robot(source, &robot, err);
    for (size_t i = 0; !status && i < SHOAL_LEN(files); i++) {
        r = (reading){log, r.subjects, files[i].least_numbers, files[i].most_numbers, files[i].take};
        status = shoal_words_read(find_file(source->path, files[i].is_robots ? robot : 0, files[i].name).text,
                                  read_line, &r, err);
    }
    shoal_vector_free(&r.subjects);
    return status;
}
