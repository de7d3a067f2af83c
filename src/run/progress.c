#include "run/progress.h"

#include "core/clock.h"
#include "core/quantity.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const double seconds_between_redraws = 0.2, seconds_to_first_log_line = 5,
                    seconds_between_log_lines = 60;

shoal_progress shoal_progress_start(const shoal_job *job, bool quiet)
{
    const bool on_terminal = isatty(STDERR_FILENO);
    return (shoal_progress){
        .job = job,
        .is_printer = shoal_device_team(job->device)->rank == 0,
        .is_quiet = quiet,
        .on_terminal = on_terminal,
        .next_report_at = shoal_clock_seconds() + (on_terminal ? 0 : seconds_to_first_log_line),
    };
}

void shoal_progress_report(shoal_progress *progress, uint64_t step, double steps_a_second)
{
    static const char filled[] = "============";
    const int bar_width = sizeof filled - 1;
    const shoal_job *job = progress->job;
    const double now = shoal_clock_seconds(), done = (double)step / (double)job->steps;
    if (!progress->is_printer || progress->is_quiet || now < progress->next_report_at) return;
    progress->next_report_at =
        now + (progress->on_terminal ? seconds_between_redraws : seconds_between_log_lines);

    char detail[64];
    job->describe(job->work, detail, sizeof detail);
    shoal_progress_clear(progress);
    fprintf(stderr, "[%-*.*s] %s %" PRIu64 "/%" PRIu64 ", %.3g/s, %s left, %s%s", bar_width,
            (int)(done * bar_width), filled, job->step_name, step, job->steps, steps_a_second,
            shoal_label_duration((double)(job->steps - step) / steps_a_second).text, detail,
            progress->on_terminal ? "" : "\n");
    progress->line_is_open = progress->on_terminal;
}

void shoal_progress_say(shoal_progress *progress, bool is_warning, const char *format, ...)
{
    if (!progress->is_printer || (progress->is_quiet && !is_warning)) return;
    shoal_error line;
    va_list args;
    va_start(args, format);
    vsnprintf(line.message, sizeof line.message, format, args);
    va_end(args);
    shoal_progress_clear(progress);
    fprintf(stderr, "shoal: %s%s\n", is_warning ? "warning: " : "", line.message);
}

void shoal_progress_clear(shoal_progress *progress)
{
    if (progress->line_is_open) fputs("\r\033[K", stderr);
    progress->line_is_open = false;
}
