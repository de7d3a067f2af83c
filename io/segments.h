/* The files that hold a run's history: its result, or else a chain of segments beside its states. */
#ifndef SHOAL_SEGMENTS_H
#define SHOAL_SEGMENTS_H

#include "io/partial.h"

/* Goes through them in order. Plain data but for the store, which is open between calls. */
typedef struct {
    shoal_path folder; /* empty for a result */
    shoal_path path;
    uint64_t step, end; /* reached, and wanted */
    shoal_store *store;
    shoal_record record;
    bool has_started;
} shoal_segments;

/* All Local. The history up to step, in the folder, or in the result at path. */
shoal_segments shoal_segments_in_folder(const char *folder, uint64_t step);
shoal_segments shoal_segments_in_result(const char *path);
/* Whichever of those goes with a file that shoal_partial_open_run opened. */
shoal_segments shoal_segments_of(const char *opened, const shoal_record *record);

/* Opens the next file, or leaves the store NULL if there is none. To stop early, close the store. */
shoal_status shoal_segments_next(shoal_segments *segments, shoal_error *err);

#endif
