#include "commands/options.h"

#include "core/quantity.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { MOST_OPTIONS = 96, FIRST_CODE = 256 };

/* The only options with a letter. */
static int letter_of(const shoal_option *option)
{
    return strcmp(option->name, "output") == 0 ? 'o' : strcmp(option->name, "help") == 0 ? 'h' : 0;
}

/* Returns NULL, or what the value should have been. */
static const char *store_value(shoal_option_type type, const char *text, void *place)
{
    switch (type) {
    case SHOAL_OPTION_FLAG: *(bool *)place = true; return NULL;
    case SHOAL_OPTION_TEXT: *(const char **)place = text; return *text ? NULL : "some text";
    case SHOAL_OPTION_COUNT:
        return shoal_parse_count(text, place) && *(uint64_t *)place != SHOAL_NOT_GIVEN
                   ? NULL
                   : "a whole number, such as 1000 or 1e6";
    case SHOAL_OPTION_SIZE: return shoal_parse_size(text, place) ? NULL : "a size, such as 512M or 8G";
    case SHOAL_OPTION_DURATION:
        return shoal_parse_duration(text, place) ? NULL : "a duration, such as 0.5s, 10m or 1h30m";
    case SHOAL_OPTION_POSITIVE:
        return shoal_parse_real(text, place) && *(double *)place > 0 ? NULL : "a positive number";
    case SHOAL_OPTION_NONZERO:
        return shoal_parse_real(text, place) && *(double *)place != 0 ? NULL : "a number other than 0";
    }
    return NULL;
}

typedef struct {
    struct option for_getopt[MOST_OPTIONS + 1];
    const shoal_option *options[MOST_OPTIONS];
    void *places[MOST_OPTIONS];
    size_t count;
} option_index;

static void index_group(option_index *index, shoal_option_group group)
{
    for (const shoal_option *option = group.table; option && option->name; option++, index->count++) {
        assert(index->count < MOST_OPTIONS);
        const int code = letter_of(option) ? letter_of(option) : FIRST_CODE + (int)index->count;
        index->for_getopt[index->count] =
            (struct option){option->name, option->type != SHOAL_OPTION_FLAG, NULL, code};
        index->options[index->count] = option;
        index->places[index->count] = (char *)group.settings + option->offset;
    }
}

shoal_status shoal_options_parse(int argc, char **argv, const shoal_option_group *groups, size_t group_count,
                                 int *first_operand, shoal_error *err)
{
    option_index index = {0};
    for (size_t i = 0; i < group_count; i++) index_group(&index, groups[i]);
    optind = 0; /* starts afresh */
    for (int code; (code = getopt_long(argc, argv, ":o:h", index.for_getopt, NULL)) != -1;) {
        size_t found = 0;
        while (found < index.count && index.for_getopt[found].val != code) found++;
        if (code == ':') return SHOAL_FAIL(err, SHOAL_EINPUT, "%s needs a value", argv[optind - 1]);
        if (found == index.count) {
            const int letter = code == '?' ? optopt : code;
            const char short_form[] = {'-', (char)letter, '\0'};
            return SHOAL_FAIL(err, SHOAL_EINPUT, "%s has no option %s; see 'shoal %s --help'", argv[0],
                              letter > 0 && letter < FIRST_CODE ? short_form : argv[optind - 1], argv[0]);
        }
        const shoal_option *option = index.options[found];
        const char *wanted = store_value(option->type, optarg, index.places[found]);
        if (wanted)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s takes %s, not '%s'", option->name, wanted, optarg);
    }
    *first_operand = optind;
    return SHOAL_OK;
}

shoal_usage shoal_option_usage(const shoal_option *option)
{
    shoal_usage usage;
    const char short_form[] = {'-', (char)letter_of(option), ',', ' ', '\0'};
    snprintf(usage.text, sizeof usage.text, "%s--%s%s%s", letter_of(option) ? short_form : "", option->name,
             option->value_name ? " " : "", option->value_name ? option->value_name : "");
    return usage;
}
