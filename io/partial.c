#include "io/partial.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define STATE_PREFIX "state-"
#define SEGMENT_PREFIX "history-"
#define TEMPORARY_PREFIX "writing-"
#define GROWING_PREFIX "growing-"

shoal_path shoal_partial_folder(const char *output)
{
    return shoal_path_format("%s.partial", shoal_path_follow(output).text);
}

shoal_path shoal_partial_state(const char *folder, uint64_t step)
{
    return shoal_path_format("%s/" STATE_PREFIX "%012" PRIu64 ".h5", folder, step);
}

shoal_path shoal_partial_segment(const char *folder, uint64_t first_step)
{
    return shoal_path_format("%s/" SEGMENT_PREFIX "%012" PRIu64 ".h5", folder, first_step);
}

shoal_path shoal_partial_temporary(const char *folder)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return shoal_path_format("%s/" TEMPORARY_PREFIX "%lld-%09ld.tmp", folder, (long long)now.tv_sec,
                             now.tv_nsec);
}

shoal_path shoal_partial_growing(const char *folder, uint64_t number, const char *suffix)
{
    return shoal_path_format("%s/" GROWING_PREFIX "%" PRIu64 "%s", folder, number, suffix);
}

static shoal_path lock_path(const char *folder)
{
    return shoal_path_format("%s/lock", folder);
}

static int latest_first(const void *a, const void *b)
{
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first < second) - (first > second);
}

shoal_states shoal_partial_list(const char *folder)
{
    shoal_states states = {0};
    DIR *listing = opendir(folder);
    if (!listing) return states;
    for (const struct dirent *entry; states.count < SHOAL_MOST_STATES && (entry = readdir(listing));) {
        if (fnmatch(STATE_PREFIX "[0-9]*.h5", entry->d_name, 0) != 0) continue;
        char *end;
        const uint64_t step = strtoull(entry->d_name + strlen(STATE_PREFIX), &end, 10);
        if (strcmp(end, ".h5") == 0) states.steps[states.count++] = step;
    }
    closedir(listing);
    qsort(states.steps, states.count, sizeof *states.steps, latest_first);
    return states;
}

static void drop_files(const char *folder, const char *pattern)
{
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(pattern, entry->d_name, 0) == 0) unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

static void drop_temporaries(const char *folder)
{
    /* The pattern takes in the lock tests that MPI-IO leaves beside a file. */
    drop_files(folder, TEMPORARY_PREFIX "*.tmp*");
}

/* Returns 0, EWOULDBLOCK if another job has the folder, or the errno of another failure. */
static int try_lock(const char *folder, int *lock)
{
    struct stat held, named;
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) return errno;
    const int file = open(lock_path(folder).text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) return errno == ENOENT ? EWOULDBLOCK : errno;
    /* Some cluster file systems have no locks, which must not stop a run. A job that is ending may have
     * removed the file that we locked. */
    if ((flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || fstat(file, &held) != 0 ||
        stat(lock_path(folder).text, &named) != 0 || held.st_ino != named.st_ino) {
        close(file);
        return EWOULDBLOCK;
    }
    *lock = file;
    return 0;
}

shoal_status shoal_partial_claim(const char *folder, int *lock, shoal_error *err)
{
    /* The ranks of a killed launcher take a second or two to go. */
    enum { ATTEMPTS = 40 };
    const struct timespec pause = {.tv_nsec = 100000000};
    *lock = -1;
    int cause = try_lock(folder, lock);
    for (int attempt = 1; cause == EWOULDBLOCK && attempt < ATTEMPTS; attempt++) {
        nanosleep(&pause, NULL);
        cause = try_lock(folder, lock);
    }
    if (cause == EWOULDBLOCK)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s: another job is writing here; wait for it, or give -o another name", folder);
    if (cause)
        return SHOAL_FAIL(err, SHOAL_ESYSTEM,
                          "%s: cannot write here: %s; give -o a path in a folder that you can "
                          "write to",
                          folder, strerror(cause));
    drop_temporaries(folder);
    return SHOAL_OK;
}

void shoal_partial_drop_states(const char *folder, shoal_range steps)
{
    const shoal_states states = shoal_partial_list(folder);
    for (size_t i = states.count; i-- > 0;) /* the oldest first, so that a kill leaves the newest */
        if (states.steps[i] >= steps.first && states.steps[i] - steps.first < steps.count)
            unlink(shoal_partial_state(folder, states.steps[i]).text);
}

void shoal_partial_drop_segments(const char *folder, uint64_t from_step)
{
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(SEGMENT_PREFIX "[0-9]*.h5", entry->d_name, 0) == 0 &&
            strtoull(entry->d_name + strlen(SEGMENT_PREFIX), NULL, 10) >= from_step)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

void shoal_partial_release(const char *folder, int *lock)
{
    if (*lock < 0) return;
    drop_temporaries(folder);
    if (shoal_partial_list(folder).count == 0) {
        shoal_partial_drop_segments(folder, 0);
        drop_files(folder, GROWING_PREFIX "[0-9]*");
    }
    unlink(lock_path(folder).text);
    close(*lock); /* before rmdir: NFS keeps an open file under another name */
    rmdir(folder);
    *lock = -1;
}

static shoal_status open_sound(const char *path, shoal_store **store, shoal_record *record, shoal_error *err)
{
    shoal_store_close(store);
    shoal_status status = shoal_record_open(path, store, record, err);
    if (!status) status = shoal_store_verify(*store, 0, 1, err);
    if (status) shoal_error_prefix(err, "%s", path);
    return status;
}

shoal_status shoal_partial_open_run(const char *path, shoal_store **store, shoal_record *record,
                                    shoal_path *opened, shoal_error *err)
{
    struct stat found;
    const bool exists = stat(path, &found) == 0;
    const shoal_path folder = exists ? shoal_path_format("%s", path) : shoal_partial_folder(path);
    *store = NULL;
    *opened = shoal_path_format("%s", path);
    if ((exists && S_ISREG(found.st_mode)) || !shoal_file_exists(folder.text))
        return open_sound(path, store, record, err);

    const shoal_states states = shoal_partial_list(folder.text);
    shoal_status status = SHOAL_FAIL(err, SHOAL_EINPUT, "%s: it holds no checkpoint", folder.text);
    for (size_t i = 0; status && i < states.count; i++) {
        *opened = shoal_partial_state(folder.text, states.steps[i]);
        status = open_sound(opened->text, store, record, err);
    }
    return status;
}

shoal_status shoal_partial_write(const shoal_team *team, const char *folder, const shoal_record *record,
                                 shoal_contents contents, const char *path, shoal_error *err)
{
    shoal_store *store;
    shoal_path temporary = shoal_partial_temporary(folder);
    shoal_team_broadcast(team, &temporary, sizeof temporary);
    shoal_status status = shoal_store_create(team, temporary.text, &store, err);
    if (!status) {
        shoal_record_write(store, record);
        status = contents.write(contents.source, store, err);
    }
    shoal_store_close(&store);
    if ((status = shoal_team_agree(team, status, err))) return status; /* and now every rank has closed it */
    return shoal_team_agree(team, team->rank == 0 ? shoal_file_publish(temporary.text, path, err) : SHOAL_OK,
                            err);
}
