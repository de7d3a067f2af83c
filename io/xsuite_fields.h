/* Takes the fields of one Xsuite element, and remembers which were taken so that none is silently dropped.
 * The first failure sticks: later calls return their defaults, and the caller checks once, at the end. */
#ifndef SHOAL_XSUITE_FIELDS_H
#define SHOAL_XSUITE_FIELDS_H

#include "io/json_file.h"

enum { SHOAL_MOST_FIELDS = 80 };

typedef struct {
    json_object *object;
    shoal_error *err;
    shoal_status status;
    const char *taken[SHOAL_MOST_FIELDS];
    size_t taken_count;
} shoal_fields;

/* A setting as newer files name it and older ones number it. A list of these ends with a NULL name. */
typedef struct {
    const char *name;
    int number, value;
} shoal_choice;

#define SHOAL_FIELDS_FAIL(fields, ...)                                                                       \
    ((fields)->status =                                                                                      \
         (fields)->status ? (fields)->status : SHOAL_FAIL((fields)->err, SHOAL_EINPUT, __VA_ARGS__))

/* The field, else its older spelling with a leading underscore, else NULL. */
json_object *shoal_fields_take(shoal_fields *fields, const char *name);
/* A bound may be infinite; a number may not. */
double shoal_fields_bound(shoal_fields *fields, const char *name, double otherwise);
double shoal_fields_number(shoal_fields *fields, const char *name, double otherwise);
/* A whole number from 0 to most, by default 0. */
unsigned shoal_fields_count(shoal_fields *fields, const char *name, unsigned most);
/* The value of the choice that the field makes, by default the first. */
int shoal_fields_choice(shoal_fields *fields, const char *name, const shoal_choice *choices);

/* A list of finite numbers. An absent one is empty, and entries past the end are 0. */
typedef struct {
    json_object *array;
    size_t length;
} shoal_number_list;

shoal_number_list shoal_fields_list(shoal_fields *fields, const char *name, size_t longest);
double shoal_number_list_at(shoal_number_list list, size_t index);

/* Refuses any field that is set and was not taken, unless it is known to have no effect. */
shoal_status shoal_fields_finish(shoal_fields *fields);

#endif
