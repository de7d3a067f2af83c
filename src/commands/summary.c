#include "commands/summary.h"

#include "core/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NAME_WIDTH = 28 };

void shoal_summary_text(json_object *summary, const char *name, const char *text)
{
    json_object_object_add(summary, name, json_object_new_string(text));
}

void shoal_summary_count(json_object *summary, const char *name, uint64_t count)
{
    json_object_object_add(summary, name, json_object_new_uint64(count));
}

void shoal_summary_real(json_object *summary, const char *name, double value)
{
    json_object_object_add(summary, name, isfinite(value) ? json_object_new_double(value) : NULL);
}

void shoal_summary_precise(json_object *summary, const char *name, double value)
{
    shoal_summary_real(summary, name, value);
    if (isfinite(value))
        json_object_set_userdata(json_object_object_get(summary, name), summary, NULL); /* any mark */
}

void shoal_summary_flag(json_object *summary, const char *name, bool value)
{
    json_object_object_add(summary, name, json_object_new_boolean(value));
}

void shoal_summary_work(json_object *summary, const shoal_device *device, double compute_seconds)
{
    shoal_summary_text(summary, "device", shoal_device_get_traits(device)->name);
    shoal_summary_real(summary, "device_seconds", shoal_device_get_usage(device).kernel_seconds);
    shoal_summary_real(summary, "compute_seconds", compute_seconds);
}

void shoal_summary_run(json_object *summary, const shoal_job *job, const shoal_run_outcome *outcome)
{
    shoal_summary_flag(summary, "complete", outcome->step == job->steps);
    shoal_summary_count(summary, "resumed_from", outcome->resumed_from);
    shoal_summary_count(summary, "ranks", (uint64_t)shoal_device_team(job->device)->size);
    shoal_summary_text(summary, "device", shoal_device_get_traits(job->device)->name);
    shoal_summary_count(summary, "device_bytes", shoal_device_get_usage(job->device).peak_bytes);
    shoal_summary_real(summary, "first_step_seconds", outcome->first_step_seconds);
    shoal_summary_real(summary, "device_seconds", outcome->device_seconds);
    shoal_summary_real(summary, "compute_seconds", outcome->compute_seconds);
}

static void print_value(json_object *value)
{
    if (json_object_is_type(value, json_type_double)) {
        printf("%.*g", json_object_get_userdata(value) ? 10 : 4, json_object_get_double(value));
    } else if (json_object_is_type(value, json_type_boolean)) {
        fputs(json_object_get_boolean(value) ? "yes" : "no", stdout);
    } else {
        for (const char *next = value ? json_object_get_string(value) : "none"; *next; next++)
            printf("%c%*s", *next, *next == '\n' ? NAME_WIDTH : 0, "");
    }
}

/* A row for each object: its first value, and then the others by name. */
static void print_rows(json_object *rows)
{
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        const char *gap = "";
        if (i > 0) printf("\n%*s", NAME_WIDTH, "");
        json_object_object_foreach (json_object_array_get_idx(rows, i), name, value) {
            printf("%s%s%s", gap, *gap ? name : "", *gap ? " " : "");
            print_value(value);
            gap = ", ";
        }
    }
}

static void print_list(json_object *summary)
{
    json_object_object_foreach (summary, name, value) {
        for (size_t i = 0; i < NAME_WIDTH; i++) putchar(i < strlen(name) && name[i] != '_' ? name[i] : ' ');
        if (json_object_is_type(value, json_type_array))
            print_rows(value);
        else
            print_value(value);
        putchar('\n');
    }
}

static void add_if_missing(json_object *summary, const char *name, json_object *value)
{
    if (json_object_object_get_ex(summary, name, NULL))
        json_object_put(value);
    else
        json_object_object_add(summary, name, value);
}

void shoal_summary_finish(const shoal_call *call, json_object *summary)
{
    const double seconds = shoal_clock_seconds() - call->common.run.started_at;
    if (call->common.json || json_object_object_get_ex(summary, "compute_seconds", NULL))
        shoal_summary_real(summary, "seconds", seconds);
    if (call->team->rank == 0 && call->common.json) {
        add_if_missing(summary, "ranks", json_object_new_int(call->team->size));
        add_if_missing(summary, "device", NULL);
        add_if_missing(summary, "compute_seconds", json_object_new_double(0));
        add_if_missing(summary, "device_seconds", json_object_new_double(0));
        add_if_missing(summary, "resumed_from", json_object_new_int(0));
        puts(
            json_object_to_json_string_ext(summary, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE));
    } else if (call->team->rank == 0 && !call->common.run.quiet) {
        print_list(summary);
    }
    json_object_put(summary);
}
