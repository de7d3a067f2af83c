/* The folder OUT.partial, where work in progress lives. One rank keeps the folder, so all but
 * shoal_partial_write are Local. */
#ifndef SHOAL_PARTIAL_H
#define SHOAL_PARTIAL_H

#include "io/files.h"
#include "io/record.h"

enum { SHOAL_MOST_STATES = 64 };

/* The steps at which the folder holds a state, latest first. Plain data. */
typedef struct {
    size_t count;
    uint64_t steps[SHOAL_MOST_STATES];
} shoal_states;

shoal_path shoal_partial_folder(const char *output);
shoal_path shoal_partial_state(const char *folder, uint64_t step);
/* The history from this step on, up to the step in the file's own record. */
shoal_path shoal_partial_segment(const char *folder, uint64_t first_step);
/* A name in the folder that no earlier attempt has used. */
shoal_path shoal_partial_temporary(const char *folder);
/* A file that the job adds to, and of which each state says how much counts. It goes with the last state. */
shoal_path shoal_partial_growing(const char *folder, uint64_t number, const char *suffix);
shoal_states shoal_partial_list(const char *folder);

/* Makes the folder and locks it against other jobs. *lock is -1 unless this succeeds. */
shoal_status shoal_partial_claim(const char *folder, int *lock, shoal_error *err);
void shoal_partial_drop_states(const char *folder, shoal_range steps);
void shoal_partial_drop_segments(const char *folder, uint64_t from_step);
/* Unlocks the folder, and removes it if it holds no state. Accepts a lock of -1 and leaves one behind. */
void shoal_partial_release(const char *folder, int *lock);

typedef struct {
    shoal_status (*write)(void *source, shoal_store *store, shoal_error *err); /* Collective */
    void *source;
} shoal_contents;

/* Collective. Writes a file in the folder, and gives it the name path once it is whole. */
shoal_status shoal_partial_write(const shoal_team *team, const char *folder, const shoal_record *record,
                                 shoal_contents contents, const char *path, shoal_error *err);

/* Opens a result or, where there is none yet, the latest sound state of the run that is making it. Tests
 * every checksum. path may name the folder too. Close *store whatever this returns. */
shoal_status shoal_partial_open_run(const char *path, shoal_store **store, shoal_record *record,
                                    shoal_path *opened, shoal_error *err);

#endif
