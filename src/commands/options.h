/* Options as tables, from which come both the parsing and the help. */
#ifndef SHOAL_OPTIONS_H
#define SHOAL_OPTIONS_H

#include "core/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What is stored: a bool, a const char *, a uint64_t (count and size) or a double (the rest). */
typedef enum {
    SHOAL_OPTION_FLAG,
    SHOAL_OPTION_TEXT,
    SHOAL_OPTION_COUNT,
    SHOAL_OPTION_SIZE,
    SHOAL_OPTION_DURATION,
    SHOAL_OPTION_POSITIVE,
    SHOAL_OPTION_NONZERO
} shoal_option_type;

/* The default of a count that has none. Nobody can type it. */
#define SHOAL_NOT_GIVEN UINT64_MAX

/* A table ends with an option that has no name. */
typedef struct {
    const char *name, *value_name;
    shoal_option_type type;
    size_t offset; /* in the table's settings */
    const char *help;
} shoal_option;

typedef struct {
    const shoal_option *table;
    void *settings; /* holds the defaults to begin with */
} shoal_option_group;

/* argv[0] is the command's name. Moves the operands to the end of argv, from *first_operand on. */
shoal_status shoal_options_parse(int argc, char **argv, const shoal_option_group *groups, size_t group_count,
                                 int *first_operand, shoal_error *err);

typedef struct {
    char text[64];
} shoal_usage;

/* Such as "-o, --output FILE". */
shoal_usage shoal_option_usage(const shoal_option *option);

#endif
