/* The options of shoal localize, and the model that they give. All Local. */
#ifndef SHOAL_LOCALIZE_OPTIONS_H
#define SHOAL_LOCALIZE_OPTIONS_H

#include "commands/options.h"
#include "localize/localization.h"

enum { SHOAL_MOST_LOCALIZE_LISTS = 32 };

typedef struct {
    shoal_log_source log;
    const char *map, *truth;
    uint64_t particles;
    double score_after;
    bool range_is_depth, is_adaptive;
    const char *lists[SHOAL_MOST_LOCALIZE_LISTS]; /* of numbers, as they were typed */
} shoal_localize_settings;

extern const shoal_option shoal_localize_options[];

/* Sets the model and its text, for the inputs' log. Refuses an option that means nothing to that log. */
shoal_status shoal_localize_options_resolve(const shoal_localize_settings *given, uint64_t seed,
                                            shoal_localize_inputs *inputs, shoal_error *err);

#endif
