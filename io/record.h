/* What every result and checkpoint says about itself, in the attributes of its root. */
#ifndef SHOAL_RECORD_H
#define SHOAL_RECORD_H

#include "io/store.h"

enum { SHOAL_FORMAT_VERSION = 1 };

/* Plain data, so that ranks can send it to each other. */
typedef struct {
    char kind[32];       /* the command that made it */
    char settings[4096]; /* lines of NAME=VALUE; with kind, the identity of the job */
    char step_name[32];
    uint64_t step, steps; /* done, and asked for */
    char command[8192], device[128], shoal_version[32];
    uint64_t ranks, format_version;
} shoal_record;

/* Collective. Every rank passes the same record. */
void shoal_record_write(shoal_store *store, const shoal_record *record);
/* Local. Close *store whatever this returns. Refuses a later format, whose version it leaves in the record.
 * Messages leave the path to the caller. */
shoal_status shoal_record_open(const char *path, shoal_store **store, shoal_record *record, shoal_error *err);
/* Local. The number in a line of settings other than the first. False if there is none. */
bool shoal_settings_number(const char *settings, const char *name, double *value);

#endif
