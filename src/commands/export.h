/* What turns each kind of result into other formats. */
#ifndef SHOAL_EXPORT_H
#define SHOAL_EXPORT_H

#include "commands/result.h"

typedef struct {
    const char *table;
    bool points, fragments;
} shoal_export_settings;

typedef struct {
    const char *kind;
    const char *extensions[8]; /* that it can write; the unused ones are NULL */
    shoal_conversion *write;
} shoal_exporter;

/* Writes the table that --table names, or else the run's first, as CSV. */
shoal_conversion shoal_export_table;

extern const shoal_exporter shoal_track_exporter, shoal_twiss_exporter, shoal_scene_exporter,
    shoal_localize_exporter, shoal_image_exporter;

#endif
