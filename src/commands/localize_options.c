#include "commands/localize_options.h"

#include "core/quantity.h"

#include <inttypes.h>
#include <string.h>

/* What an option needs. */
enum {
    ANY = 0,
    SPEEDS = 1,
    POSES = 2,
    BEACONS = 4,
    LASER = 8,
    START = 16,
    NO_START = 32,
    KLD = 64,
    NEEDS = 7
};

static const char *const need_names[NEEDS] = {
    "a log of speeds", "a log of poses", "a log of sightings", "a laser log", "--start",
    "no --start",      "--kld"};

#define FAR SHOAL_FARTHEST_PLACE

/* The model's member, the option, its value, its need, its least and most, its default, and its help. */
#define LISTS(X)                                                                                             \
    X(start, "start", "X,Y,THETA", ANY, -FAR, FAR, "", "the first pose; without it, anywhere")               \
    X(spread, "spread", "M,RAD", START, 0, 1e4, "0.1,0.05", "sigmas about --start")                          \
    X(box, "box", "X0,Y0,X1,Y1", NO_START, -FAR, FAR, "", "start evenly within this")                        \
    X(gain, "gain", "RUN,TURN", ANY, -100, 100, "1,1", "true motion over logged motion")                     \
    X(odometry_delay, "odometry-delay", "S", BEACONS, -1e4, 1e4, "0",                                        \
      "the robot moves this much after its log")                                                             \
    X(run_noise, "run-noise", "A,B", SPEEDS, 0, 1e3, "0.02,0.03",                                            \
      "sigma of the run after 1 s, and after 1 m")                                                           \
    X(turn_noise, "turn-noise", "A,B", SPEEDS, 0, 1e3, "0.04,0.15",                                          \
      "sigma of the heading after 1 s, and after 1 rad")                                                     \
    X(alpha, "alpha", "A1,A2,A3,A4", POSES, 0, 1e3, "0.1,0.03,0.05,0.02", "the odometry model's variances")  \
    X(mount, "sensor-offset", "X,Y,THETA", ANY, -1e3, 1e3, "", "the sensor's pose on the robot")             \
    X(max_range, "max-range", "M", ANY, 0, FAR, "", "leave out longer readings")                             \
    X(outliers, "outliers", "P", ANY, 1e-15, 0.9, "",                                                        \
      "likelihood of a reading that fits nothing (default 0.001; laser 0.05)")                               \
    X(sensor_delay, "sensor-delay", "S", BEACONS, -1e4, 1e4, "0", "sightings are stamped this late")         \
    X(range_noise, "range-noise", "M,SHARE", BEACONS, 0, 1e4, "0.1,0.06",                                    \
      "sigma of a range, fixed and in proportion")                                                           \
    X(bearing_noise, "bearing-noise", "RAD", BEACONS, 1e-6, 1e3, "0.03", "sigma of a bearing")               \
    X(range_calibration, "range-calibration", "M,SCALE", BEACONS, -1e3, 1e3, "0,1",                          \
      "a range reads M + SCALE times the true one")                                                          \
    X(beams, "beams", "N", LASER, 1, 1e5, "60", "beams of each scan to use")                                 \
    X(beam_angles, "beam-angles", "FIRST,STEP", LASER, -360, 360, "",                                        \
      "in degrees, in place of the log's own")                                                               \
    X(hit_noise, "hit-noise", "M", LASER, 1e-4, 100, "0.1", "sigma of a beam's end from a wall")             \
    X(independent_beams, "independent-beams", "N", LASER, 0.01, 1e5, "20",                                   \
      "a scan counts for this many beams at most")                                                           \
    X(temper, "temper", "K", ANY, 0, 1e6, "1", "how much to soften a likelihood that few fit; 0 never")      \
    X(resample_below, "resample-below", "SHARE", ANY, 0, 1, "0.5", "effective size at which to resample")    \
    X(recovery, "recovery", "SHARE", ANY, 0, 0.5, "0.25", "most particles replaced when lost; 0 none")       \
    X(kld_error, "kld-error", "E", KLD, 1e-9, 1, "0.01", "bound on the divergence")                          \
    X(kld_bins, "kld-bins", "M,RAD", KLD, 1e-4, 1e4, "0.25,0.1", "size of a bin")                            \
    X(least_particles, "min-particles", "N", KLD, 1, 1e12, "2000", "fewest particles")

#define AS_INDEX(member, ...) AT_##member,
enum { LISTS(AS_INDEX) LIST_COUNT };
_Static_assert((int)LIST_COUNT <= (int)SHOAL_MOST_LOCALIZE_LISTS, "the settings hold every list");

#define AT(member) offsetof(shoal_localize_settings, member)
#define AS_OPTION(member, name, value, need, least, most, preset, help)                                      \
    {name, value, SHOAL_OPTION_TEXT, AT(lists[AT_##member]),                                                 \
     sizeof(preset) > 1 ? help " (default " preset ")" : (help)},

const shoal_option shoal_localize_options[] = {
    {"particles", "N", SHOAL_OPTION_COUNT, AT(particles), "in the population (default 10000)"},
    {"map", "MAP.yaml", SHOAL_OPTION_TEXT, AT(map), "a ROS map, which a laser log needs"},
    {"beacons", "FILE", SHOAL_OPTION_TEXT, AT(log.beacons),
     "a table of beacon, x and y, which a CSV log needs"},
    {"robot", "K", SHOAL_OPTION_COUNT, AT(log.robot), "which of an MRCLAM folder's robots"},
    {"truth", "FILE", SHOAL_OPTION_TEXT, AT(truth), "true poses, against which to report the RMSE"},
    {"score-after", "TIME", SHOAL_OPTION_DURATION, AT(score_after),
     "leave this much of the log out of the RMSE"},
    {"range-is-depth", NULL, SHOAL_OPTION_FLAG, AT(range_is_depth),
     "ranges are measured along the sensor's axis"},
    {"kld", NULL, SHOAL_OPTION_FLAG, AT(is_adaptive),
     "keep only as many of the particles as the belief needs"},
    LISTS(AS_OPTION){0}};

typedef struct {
    const char *name, *value, *preset;
    size_t offset, bytes;
    unsigned need;
    double least, most;
} list;

#define AS_LIST(member, name, value, need, least, most, preset, help)                                        \
    {name, value, preset, offsetof(shoal_localize_model, member), sizeof((shoal_localize_model){0}.member),  \
     need, least, most},

static const list lists[] = {LISTS(AS_LIST)};

static shoal_status refuse_idle(const char *name, unsigned lacks, shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s goes only with %s", name, need_names[__builtin_ctz(lacks)]);
}

/* The second of a pair of noises may be left out, and is then 0. */
static shoal_status parse(const list *l, const char *text, double *values, shoal_error *err)
{
    const size_t count = l->bytes / sizeof *values;
    for (size_t i = 0; i < count; i++) values[i] = *text ? 0 : NAN;
    if (!*text) return SHOAL_OK;
    const size_t found = shoal_parse_list(text, l->least, count, values);
    bool is_good = found == count || (found == 1 && strstr(l->name, "-noise"));
    for (size_t i = 0; i < found; i++) is_good &= values[i] <= l->most;
    if (is_good) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s takes %s, from %g to %g, not '%s'", l->name, l->value,
                      l->least, l->most, text);
}

static shoal_status check_model(const shoal_localize_model *model, shoal_error *err)
{
    const uint64_t most_particles = 1000000000000;
    if (model->particles < 1 || model->particles > most_particles)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "give --particles, from 1 to %g", (double)most_particles);
    if (model->box[0] >= model->box[2] || model->box[1] >= model->box[3])
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--box takes the lower left corner and then the upper right one");
    if (model->range_noise[0] < 1e-6)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--range-noise must begin with at least 1e-6");
    if (model->range_calibration[1] < 1e-3)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the scale of --range-calibration must be at least 0.001");
    return SHOAL_OK;
}

static void write_text(const shoal_localize_model *model, unsigned has, char *text, size_t size)
{
    int used = snprintf(text, size, "particles=%" PRIu64 "\nseed=%" PRIu64 "\nrange-is-depth=%d\nkld=%d",
                        model->particles, model->seed, model->range_is_depth, model->is_adaptive);
    for (const list *l = lists; l < lists + LIST_COUNT; l++) {
        const double *values = (const double *)((const char *)model + l->offset);
        for (size_t i = 0; !(l->need & ~has) && !isnan(*values) && i < l->bytes / sizeof *values; i++) {
            used += i ? snprintf(text + used, size - (size_t)used, ",%.15g", values[i])
                      : snprintf(text + used, size - (size_t)used, "\n%s=%.15g", l->name, values[i]);
        }
    }
}

shoal_status shoal_localize_options_resolve(const shoal_localize_settings *given, uint64_t seed,
                                            shoal_localize_inputs *inputs, shoal_error *err)
{
    shoal_localize_model *model = &inputs->model;
    const unsigned has = (inputs->log.has_poses ? POSES : SPEEDS) |
                         (inputs->log.scans.count ? LASER : BEACONS) |
                         (given->lists[AT_start] ? START : NO_START) | (given->is_adaptive ? KLD : 0);
    *model = (shoal_localize_model){given->particles, seed, .range_is_depth = given->range_is_depth,
                                    .is_adaptive = given->is_adaptive};
    if (given->range_is_depth && has & LASER) return refuse_idle("range-is-depth", BEACONS, err);
    for (size_t i = 0; i < LIST_COUNT; i++) {
        const list *l = &lists[i];
        if (given->lists[i] && l->need & ~has) return refuse_idle(l->name, l->need, err);
        const shoal_status status = parse(l, given->lists[i] ? given->lists[i] : l->preset,
                                          (double *)((char *)model + l->offset), err);
        if (status) return status;
    }
    if (isnan(model->outliers)) model->outliers = has & LASER ? 0.05 : 0.001;
    write_text(model, has, inputs->options, sizeof inputs->options);
    return check_model(model, err);
}
