/* Users' own tables: a log of odometry and sightings, the places of beacons, and true poses. */
#include "io/robot_log_formats.h"

#include "core/numbers.h"
#include "core/quantity.h"
#include "io/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TIME, X, Y, THETA, SPEED, TURN_RATE, RANGE, BEARING, BEACON, ROLES, SPELLINGS = 4 };

#define ABSENT SIZE_MAX

/* A column that is in the second unit is converted. */
static const struct {
    const char *names[SPELLINGS], *unit, *other_unit;
    double other_scale;
} roles[ROLES] = {
    {{"time", "t", "timestamp", "stamp"}, "s", "ms", 1e-3},
    {{"x", "odom_x"}, "m", "mm", 1e-3},
    {{"y", "odom_y"}, "m", "mm", 1e-3},
    {{"theta", "yaw", "heading", "odom_theta"}, "rad", "deg", M_PI / 180},
    {{"v", "speed", "velocity"}, "m/s", "mm/s", 1e-3},
    {{"w", "omega", "turn_rate", "yaw_rate"}, "rad/s", "deg/s", M_PI / 180},
    {{"range", "distance"}, "m", "mm", 1e-3},
    {{"bearing"}, "rad", "deg", M_PI / 180},
    {{"beacon", "id", "landmark", "beacon_id"}},
};

typedef struct {
    char name[64];
    shoal_pose place;
} beacon;

typedef struct {
    shoal_table *table;
    size_t columns[ROLES];
    double scales[ROLES];
    const char *unknown_column;
    double at[BEACON]; /* the current row, with NaN for an empty cell */
    beacon named;
    shoal_robot_log *log;
    shoal_vector *list; /* of beacons in order of name, or of poses */
} sheet;

static bool has(const sheet *s, size_t role)
{
    return s->columns[role] != ABSENT;
}

static shoal_status assign_column(sheet *s, size_t column, unsigned wanted, shoal_error *err)
{
    const shoal_heading *heading = shoal_table_heading(s->table, column);
    for (size_t i = 0; i < (size_t)ROLES * SPELLINGS; i++) {
        const size_t role = i / SPELLINGS;
        const char *name = roles[role].names[i % SPELLINGS];
        if (!(wanted >> role & 1) || !name || strcmp(name, heading->name) != 0) continue;
        if (has(s, role))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "two columns stand for %s", roles[role].names[0]);
        s->columns[role] = column;
        s->scales[role] = 1;
        if (role == BEACON || !heading->unit[0] || strcasecmp(heading->unit, roles[role].unit) == 0)
            return SHOAL_OK;
        s->scales[role] = roles[role].other_scale;
        if (strcasecmp(heading->unit, roles[role].other_unit) == 0) return SHOAL_OK;
        return SHOAL_FAIL(err, SHOAL_EINPUT, "column %s is in %s; give it in %s or %s", name, heading->unit,
                          roles[role].unit, roles[role].other_unit);
    }
    if (heading->name[0]) s->unknown_column = heading->name;
    return SHOAL_OK;
}

static shoal_status require(const sheet *s, unsigned needed, shoal_error *err)
{
    for (size_t role = 0; role < ROLES; role++)
        if (needed >> role & 1 && !has(s, role))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "it has no column named %s", roles[role].names[0]);
    return SHOAL_OK;
}

static shoal_status open_sheet(const char *path, unsigned wanted, sheet *s, shoal_error *err)
{
    const char *names[ROLES * SPELLINGS];
    size_t count = 0;
    for (size_t role = 0; role < ROLES; role++) {
        s->columns[role] = ABSENT;
        for (size_t i = 0; wanted >> role & 1 && i < SPELLINGS && roles[role].names[i]; i++)
            names[count++] = roles[role].names[i];
    }
    shoal_status status = shoal_table_open(path, names, count, &s->table, err);
    for (size_t column = 0; !status && column < shoal_table_columns(s->table); column++)
        status = assign_column(s, column, wanted, err);
    return status;
}

/* Other programs often give 7.0 or 007 for 7. But 0E15 and 0D34 are addresses, not zero with an exponent. */
static bool may_be_respelt(const char *name)
{
    const int after_digits = tolower((unsigned char)name[strspn(name, "0123456789")]);
    return strpbrk(name, ".,") || (name[0] == '0' && after_digits != 'e' && after_digits != 'd');
}

static shoal_status read_row(sheet *s, uint64_t row, shoal_error *err)
{
    shoal_status status = shoal_table_go_to(s->table, row, err);
    for (size_t role = 0; !status && role < BEACON; role++) {
        s->at[role] = NAN;
        if (!has(s, role) || !*shoal_table_text(s->table, s->columns[role])) continue;
        status = shoal_table_real(s->table, s->columns[role], &s->at[role], err);
        s->at[role] *= s->scales[role];
    }
    if (status || !has(s, BEACON)) return status;
    double number;
    const char *name = shoal_table_text(s->table, s->columns[BEACON]);
    /* A double would round a longer number, and so take one beacon for another. */
    const bool is_number = may_be_respelt(name) &&
                           !shoal_table_real(s->table, s->columns[BEACON], &number, err) &&
                           fabs(number) < 0x1p53;
    const int length = is_number ? snprintf(s->named.name, sizeof s->named.name, "%.17g", number)
                                 : snprintf(s->named.name, sizeof s->named.name, "%s", name);
    if (length < (int)sizeof s->named.name) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "line %" PRIu64 ": a beacon's name may have %zu bytes at most",
                      shoal_table_line_number(s->table), sizeof s->named.name - 1);
}

/* Goes through the rows of a sheet that was opened with this status, and closes it. */
static shoal_status read_sheet(const char *path, sheet *s, shoal_status status,
                               shoal_status (*take)(sheet *s, shoal_error *err), shoal_error *err)
{
    for (uint64_t row = 0; !status && row < shoal_table_rows(s->table); row++)
        if (!(status = read_row(s, row, err)) && (status = take(s, err)))
            shoal_error_prefix(err, "line %" PRIu64, shoal_table_line_number(s->table));
    shoal_table_close(&s->table);
    if (status) shoal_error_prefix(err, "%s", path);
    return status;
}

static shoal_status check_filled(const sheet *s, size_t first, size_t last, shoal_error *err)
{
    for (size_t role = first; role <= last; role++)
        if (isnan(s->at[role])) return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is empty", roles[role].names[0]);
    return SHOAL_OK;
}

static shoal_status take_pose(sheet *s, shoal_error *err)
{
    const shoal_odometry row = {s->at[TIME], {s->at[X], s->at[Y], s->at[THETA]}};
    const shoal_status status = check_filled(s, TIME, THETA, err);
    return status ? status : shoal_log_add_odometry(s->list, row, err);
}

shoal_status shoal_robot_csv_read_poses(const char *path, shoal_vector *poses, shoal_error *err)
{
    const unsigned wanted = 1 << TIME | 1 << X | 1 << Y | 1 << THETA;
    sheet s = {.list = poses};
    const shoal_status status = open_sheet(path, wanted, &s, err);
    return read_sheet(path, &s, status ? status : require(&s, wanted, err), take_pose, err);
}

static shoal_status take_beacon(sheet *s, shoal_error *err)
{
    if (!s->named.name[0]) return SHOAL_FAIL(err, SHOAL_EINPUT, "beacon is empty");
    s->named.place = (shoal_pose){s->at[X], s->at[Y]};
    SHOAL_VECTOR_PUSH(s->list, &s->named);
    const shoal_status status = check_filled(s, X, Y, err);
    return status ? status : shoal_log_add_beacon(s->log, s->named.place, err);
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(((const beacon *)a)->name, ((const beacon *)b)->name);
}

static shoal_status read_beacons(const char *path, shoal_robot_log *log, shoal_vector *beacons,
                                 shoal_error *err)
{
    const unsigned wanted = 1 << BEACON | 1 << X | 1 << Y;
    sheet s = {.log = log, .list = beacons};
    shoal_status status = open_sheet(path, wanted, &s, err);
    if ((status = read_sheet(path, &s, status ? status : require(&s, wanted, err), take_beacon, err)))
        return status;
    if (beacons->out_of_memory) return SHOAL_NO_MEMORY(err, "the beacons");
    if (beacons->count == 0) return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it lists no beacons", path);
    beacon *all = beacons->items;
    qsort(all, beacons->count, sizeof *all, compare_names);
    for (size_t i = 1; i < beacons->count; i++)
        if (compare_names(&all[i - 1], &all[i]) == 0)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: beacon %s is listed twice", path, all[i].name);
    return SHOAL_OK;
}

static shoal_status take_odometry(sheet *s, shoal_error *err)
{
    const double *at = s->at;
    const bool has_poses = s->log->has_poses;
    if (has_poses ? isnan(at[X]) && isnan(at[Y]) && isnan(at[THETA])
                  : isnan(at[SPEED]) && isnan(at[TURN_RATE]))
        return SHOAL_OK;
    const shoal_odometry row =
        has_poses ? (shoal_odometry){at[TIME], {at[X], at[Y], at[THETA]}}
                  : (shoal_odometry){at[TIME], .speed = at[SPEED], .turn_rate = at[TURN_RATE]};
    const shoal_status status = check_filled(s, has_poses ? X : SPEED, has_poses ? THETA : TURN_RATE, err);
    return status ? status : shoal_log_add_odometry(&s->log->odometry, row, err);
}

static shoal_status take_event(sheet *s, shoal_error *err)
{
    const bool is_measured = !isnan(s->at[RANGE]) || !isnan(s->at[BEARING]);
    shoal_status status = check_filled(s, TIME, TIME, err);
    if (status || (status = take_odometry(s, err)) || (!is_measured && !s->named.name[0])) return status;
    if (!is_measured || !s->named.name[0])
        return SHOAL_FAIL(err, SHOAL_EINPUT, "a sighting needs a beacon, and a range or a bearing");
    const beacon *seen = bsearch(&s->named, s->list->items, s->list->count, sizeof *seen, compare_names);
    s->log->unknown_beacons += !seen;
    if (!seen) return SHOAL_OK;
    return shoal_log_add_sighting(
        s->log, (shoal_sighting){s->at[TIME], seen->place.x, seen->place.y, s->at[RANGE], s->at[BEARING]},
        err);
}

static shoal_status check_log_columns(sheet *s, shoal_error *err)
{
    s->log->has_poses = !has(s, SPEED) && !has(s, TURN_RATE) && (has(s, X) || has(s, Y));
    const unsigned odometry = s->log->has_poses ? 1 << X | 1 << Y | 1 << THETA : 1 << SPEED | 1 << TURN_RATE;
    const shoal_status status = require(s, 1 << TIME | odometry, err);
    if (status) shoal_error_append(err, "; a log needs time, and either v and w or x, y and theta");
    if (status || !s->unknown_column || (has(s, BEACON) && has(s, RANGE) && has(s, BEARING))) return status;
    return SHOAL_FAIL(
        err, SHOAL_EINPUT,
        "column '%s' is unknown, and may stand for a missing one; rename it to beacon, range or "
        "bearing, or remove it",
        s->unknown_column);
}

shoal_status shoal_robot_csv_read(const shoal_log_source *source, shoal_robot_log *log, shoal_error *err)
{
    shoal_vector beacons = {0};
    sheet s = {.log = log, .list = &beacons};
    log->format = "CSV";
    if (!source->beacons)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: a CSV log needs --beacons, a table of beacon, x and y",
                          source->path);
    shoal_status status = read_beacons(source->beacons, log, &beacons, err);
    if (!status) {
        status = open_sheet(source->path, ~0U, &s, err);
        status = read_sheet(source->path, &s, status ? status : check_log_columns(&s, err), take_event, err);
    }
    shoal_vector_free(&beacons);
    return status;
}
