/* What a command prints when it ends: named values, as a list for people or as JSON for scripts. */
#ifndef SHOAL_SUMMARY_H
#define SHOAL_SUMMARY_H

#include "commands/command.h"

#include <json.h>

/* A summary is a JSON object. Each of these adds a member to one. */
void shoal_summary_text(json_object *summary, const char *name, const char *text);
void shoal_summary_count(json_object *summary, const char *name, uint64_t count);
void shoal_summary_real(json_object *summary, const char *name, double value);
/* For a figure of which people want more than four digits. */
void shoal_summary_precise(json_object *summary, const char *name, double value);
void shoal_summary_flag(json_object *summary, const char *name, bool value);
/* Adds the device and the times of a short command, all of whose kernels count. */
void shoal_summary_work(json_object *summary, const shoal_device *device, double compute_seconds);
/* Adds the members that every long command reports. */
void shoal_summary_run(json_object *summary, const shoal_job *job, const shoal_run_outcome *outcome);

/* Adds the common members that are still missing, prints on rank 0, and frees the summary. */
void shoal_summary_finish(const shoal_call *call, json_object *summary);

#endif
