/* Several numbers in one option. */
#ifndef SHOAL_REAL_LIST_H
#define SHOAL_REAL_LIST_H

#include "core/quantity.h"

#include <string.h>

/* Takes finite numbers, with one of the separators between them. Returns how many there are, or 0 if there
 * are too many or the text is not of that form. */
static inline size_t shoal_parse_reals(const char *text, const char *separators, double *values, size_t most)
{
    for (size_t count = 0; count < most && shoal_take_real(&text, &values[count++]); text++) {
        text += strspn(text, " ");
        if (!*text) return count;
        if (!strchr(separators, *text)) break;
    }
    return 0;
}

#endif
