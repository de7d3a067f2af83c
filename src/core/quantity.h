/* Counts, durations and sizes, as people type and read them. */
#ifndef SHOAL_QUANTITY_H
#define SHOAL_QUANTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Moves *text past the number at its start. Returns false unless there is one, and it is finite. */
bool shoal_take_real(const char **text, double *value);

/* Takes finite numbers, with one of the separators between them. Returns how many there are, or 0 if there
 * are too many or the text is not of that form. */
size_t shoal_parse_reals(const char *text, const char *separators, double *values, size_t most);

/* Each parser takes the whole text, and returns false if that is not of its form. */
bool shoal_parse_real(const char *text, double *value);       /* finite: 0.1, -2e-3 */
bool shoal_parse_count(const char *text, uint64_t *count);    /* 1000, 1e6, 2.5e3 */
bool shoal_parse_duration(const char *text, double *seconds); /* 90, 0.5s, 10m, 1h30m, 2d */
bool shoal_parse_size(const char *text, uint64_t *bytes);     /* 4096, 512M, 1.5G, 8GiB */
/* Returns how many there are, or 0 unless the text is at most so many, between commas, and none below least.
 */
size_t shoal_parse_list(const char *text, double least, size_t most, double *values);

/* Returned by value, so that it can stand among the arguments of a printf. */
typedef struct {
    char text[32];
} shoal_label;

shoal_label shoal_label_duration(double seconds);
shoal_label shoal_label_size(double bytes);

#endif
