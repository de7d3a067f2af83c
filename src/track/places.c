#include "track/places.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static size_t shared_prefix(const char *one, const char *other)
{
    size_t length = 0;
    while (one[length] && strncasecmp(one + length, other + length, 1) == 0) length++;
    return length;
}

static shoal_status offer_names(const shoal_line *line, const char *wanted, shoal_error *err)
{
    enum { MOST_OFFERS = 12 };
    size_t longest = 0, offers = 0;
    for (size_t i = 0; i < line->elements.count; i++)
        longest = shoal_max(longest, shared_prefix(wanted, shoal_line_name(line, i)));
    shoal_error_set(
        err, "the line has no element '%.80s'; give start, a pattern such as 'bpm*', or a name such as",
        wanted);
    for (size_t i = 0; i < line->elements.count && offers < MOST_OFFERS; i++)
        if (shared_prefix(wanted, shoal_line_name(line, i)) == longest)
            shoal_error_append(err, "%s %.80s", offers++ ? "," : "", shoal_line_name(line, i));
    return SHOAL_EINPUT;
}

static bool mark_matches(const shoal_line *line, const char *wanted, bool is_pattern, uint8_t bits,
                         uint8_t *marks)
{
    bool found = false;
    for (size_t i = 0; i < line->elements.count; i++) {
        const char *name = shoal_line_name(line, i);
        if ((is_pattern ? fnmatch(wanted, name, 0) : strcmp(wanted, name)) != 0) continue;
        marks[i] |= bits;
        found = true;
    }
    return found;
}

shoal_status shoal_places_mark(const shoal_line *line, const char *list, uint8_t bits, uint8_t *marks,
                               shoal_error *err)
{
    char *copy = strdup(list), *rest = copy;
    shoal_status status = copy ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a list of names");
    for (const char *wanted; !status && (wanted = strsep(&rest, ","));) {
        wanted += strspn(wanted, " ");
        if (mark_matches(line, wanted, false, bits, marks) || mark_matches(line, wanted, true, bits, marks))
            continue;
        if (strcmp(wanted, "start") == 0)
            marks[0] |= bits;
        else
            status = offer_names(line, wanted, err);
    }
    free(copy);
    return status;
}
