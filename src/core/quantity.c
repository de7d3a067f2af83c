#include "core/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char size_prefixes[] = "KMGTP";

bool shoal_take_real(const char **text, double *value)
{
    char *end;
    *value = strtod(*text, &end);
    const bool found = end != *text && isfinite(*value);
    *text = end;
    return found;
}

bool shoal_parse_real(const char *text, double *value)
{
    return shoal_take_real(&text, value) && !*text;
}

size_t shoal_parse_reals(const char *text, const char *separators, double *values, size_t most)
{
    for (size_t count = 0; count < most && shoal_take_real(&text, &values[count++]); text++) {
        text += strspn(text, " ");
        if (!*text) return count;
        if (!strchr(separators, *text)) break;
    }
    return 0;
}

size_t shoal_parse_list(const char *text, double least, size_t most, double *values)
{
    const size_t count = shoal_parse_reals(text, ",", values, most);
    for (size_t i = 0; i < count; i++)
        if (values[i] < least) return 0;
    return count;
}

bool shoal_parse_count(const char *text, uint64_t *count)
{
    if (!isdigit((unsigned char)*text)) return false;
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    if (!*end) return errno == 0;

    double value;
    if (!shoal_parse_real(text, &value) || value != floor(value) || value >= 0x1p64) return false;
    *count = (uint64_t)value;
    return true;
}

bool shoal_parse_duration(const char *text, double *seconds)
{
    static const char units[] = "smhd";
    static const double unit_seconds[] = {1, 60, 3600, 86400};
    if (shoal_parse_real(text, seconds)) return *seconds >= 0;

    *seconds = 0;
    do {
        double value;
        if (!shoal_take_real(&text, &value) || value < 0 || !*text) return false;
        const char *unit = strchr(units, tolower((unsigned char)*text++));
        if (!unit) return false;
        *seconds += value * unit_seconds[unit - units];
    } while (*text);
    return true;
}

bool shoal_parse_size(const char *text, uint64_t *bytes)
{
    double value;
    if (!shoal_take_real(&text, &value)) return false;
    const char *prefix = *text ? strchr(size_prefixes, toupper((unsigned char)*text)) : NULL;
    if (prefix) {
        value = ldexp(value, 10 * (int)(prefix - size_prefixes + 1));
        text++;
    }
    if (*text && strcasecmp(text, "B") != 0 && strcasecmp(text, "iB") != 0) return false;
    if (value < 1 || value >= 0x1p63) return false;
    *bytes = (uint64_t)value;
    return true;
}

shoal_label shoal_label_duration(double seconds)
{
    shoal_label label;
    const double whole = round(seconds);
    if (whole < 60)
        snprintf(label.text, sizeof label.text, "%.*fs", seconds < 1 ? 3 : 1, seconds);
    else if (whole < 3600)
        snprintf(label.text, sizeof label.text, "%.0fm%02.0fs", floor(whole / 60), fmod(whole, 60));
    else
        snprintf(label.text, sizeof label.text, "%.0fh%02.0fm", floor(whole / 3600),
                 floor(fmod(whole, 3600) / 60));
    return label;
}

shoal_label shoal_label_size(double bytes)
{
    shoal_label label;
    const char *prefix = size_prefixes;
    double value = bytes / 1024;
    for (; value >= 1024 && prefix[1]; prefix++) value /= 1024;
    snprintf(label.text, sizeof label.text, "%.1f %ciB", value, *prefix);
    return label;
}
