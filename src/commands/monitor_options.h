/* The options that say what to watch as the particles go round. */
#ifndef SHOAL_MONITOR_OPTIONS_H
#define SHOAL_MONITOR_OPTIONS_H

#include "track/monitors.h"

/* Counts are SHOAL_NOT_GIVEN, and texts NULL, unless they were typed. The elements are in the lines' source.
 */
typedef struct {
    const char *particles, *columns;
    uint64_t stride, window;
} shoal_monitor_options;

/* Local. Refuses options that would have no effect. */
shoal_status shoal_monitor_options_resolve(const shoal_monitor_options *options,
                                           const shoal_lines_source *lines, uint64_t turns,
                                           shoal_monitor_plan *plan, shoal_error *err);

#endif
