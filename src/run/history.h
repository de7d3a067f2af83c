/* Columns that gain rows as a job runs. They go to disk in segments that never change, so that neither
 * memory nor a checkpoint's cost grows with the run; the result joins them. Collective unless it says Local.
 */
#ifndef SHOAL_HISTORY_H
#define SHOAL_HISTORY_H

#include "io/segments.h"

enum { SHOAL_MOST_SERIES = 32 };

/* Of 8-byte values. Ranks share its second axis; one without that axis is rank 0's. */
typedef struct {
    shoal_field field;
    shoal_range own;
    shoal_vector pending;
    uint64_t pending_rows;
} shoal_series;

/* Starts as all zeros. */
typedef struct {
    shoal_series series[SHOAL_MOST_SERIES];
    size_t count;
    /* Set by the run loop. */
    const shoal_team *team;
    const char *folder;
    const shoal_record *record;
    uint64_t saved_to;
} shoal_history;

/* Local. The history owns the series. */
shoal_series *shoal_history_add(shoal_history *history, shoal_field field, shoal_range own);
/* Local. Every rank adds as many rows, with the values of its own stretch. */
void shoal_series_append(shoal_series *series, const void *values, uint64_t rows);
/* Says that the rows of all steps before this one are there. Saves them if they are many. */
shoal_status shoal_history_reach(shoal_history *history, uint64_t step, shoal_error *err);
/* Local. */
void shoal_history_free(shoal_history *history);

/* The rest is for the run loop. */
shoal_status shoal_history_save(shoal_history *history, uint64_t step, shoal_error *err);
/* Fails unless the folder holds this job's history, whole, up to step. */
shoal_status shoal_history_check(const shoal_history *history, uint64_t step, shoal_error *err);
/* Goes on from step, with the history in the result at path or, if that is NULL, in the folder. */
shoal_status shoal_history_resume(shoal_history *history, const char *path, uint64_t step, shoal_error *err);
/* Writes all of it. */
shoal_status shoal_history_join(shoal_history *history, shoal_store *store, shoal_error *err);

#endif
