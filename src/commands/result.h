/* What the commands share that turn a result, or an unfinished run, into another file. */
#ifndef SHOAL_RESULT_H
#define SHOAL_RESULT_H

#include "commands/summary.h"
#include "io/record.h"

/* A result or a checkpoint, open on every rank, whose checksums have been tested. */
typedef struct {
    shoal_store *store;
    const char *path;
    const shoal_record *record;
} shoal_result;

/* Collective. Writes the call's output, which it may replace, and adds to the summary on rank 0. */
typedef shoal_status shoal_conversion(const shoal_call *call, const shoal_result *source,
                                      json_object *summary, shoal_error *err);

/* Collective. Checks the output's name, opens the first operand, converts it and prints the summary. */
shoal_status shoal_result_convert(const shoal_call *call, shoal_conversion *convert, shoal_error *err);

#endif
