/* Finding the elements that a user names. All Local. */
#ifndef SHOAL_PLACES_H
#define SHOAL_PLACES_H

#include "core/error.h"
#include "io/line.h"

/* Sets the given bits in the marks, one for each element, of those that the list names. Its entries, between
 * commas, are names, shell patterns, or "start". Refuses one that fits no element, and offers others. */
shoal_status shoal_places_mark(const shoal_line *line, const char *list, uint8_t bits, uint8_t *marks,
                               shoal_error *err);

#endif
