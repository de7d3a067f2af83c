/* What turns each kind of result into other formats. */
#ifndef SHOAL_EXPORT_H
#define SHOAL_EXPORT_H

#include "commands/summary.h"
#include "io/record.h"

typedef struct {
    const char *table;
    bool points;
} shoal_export_settings;

/* A result or a checkpoint, open on every rank, whose checksums have been tested. */
typedef struct {
    shoal_store *store;
    const char *path;
    const shoal_record *record;
} shoal_export_source;

typedef struct {
    const char *kind;
    const char *extensions[8]; /* that it can write; the unused ones are NULL */
    /* Collective. Writes the call's output, which it may replace, and adds to the summary on rank 0. */
    shoal_status (*write)(const shoal_call *call, const shoal_export_source *source, json_object *summary,
                          shoal_error *err);
} shoal_exporter;

extern const shoal_exporter shoal_track_exporter, shoal_twiss_exporter, shoal_scene_exporter;

#endif
