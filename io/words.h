/* Text whose lines are words between white space, with blank lines and # comments. All Local. Messages leave
 * the path and the line to shoal_words_read. */
#ifndef SHOAL_WORDS_H
#define SHOAL_WORDS_H

#include "core/error.h"

#include <stdbool.h>
#include <stddef.h>

/* The line has no white space at either end, and may be changed. */
typedef shoal_status shoal_line_reader(void *context, char *line, shoal_error *err);

/* Passes on every line but comments and blank ones. */
shoal_status shoal_words_read(const char *path, shoal_line_reader *reader, void *context, shoal_error *err);

/* These move *text to the start of the word after those that they take. */
char *shoal_words_next(char **text); /* empty at the end of the line */
shoal_status shoal_words_numbers(char **text, double *values, size_t count, shoal_error *err);
/* Stops before the first word that is no finite number, and returns how many it took. */
size_t shoal_words_leading_numbers(char **text, double *values, size_t most);

size_t shoal_words_count(const char *text);

#endif
