/* JSON as Python writes it, with bare NaN and Infinity. All Local. Messages leave the path to the caller. */
#ifndef SHOAL_JSON_FILE_H
#define SHOAL_JSON_FILE_H

#include "core/error.h"

#include <json.h>
#include <stdbool.h>
#include <stdint.h>

/* The caller puts *root. The fingerprint is that of the content: layout and compression do not change it. */
shoal_status shoal_json_read(const char *path, json_object **root, uint64_t *fingerprint, shoal_error *err);

/* NULL if the member is absent or null, or if object is no object. */
json_object *shoal_json_member(const json_object *object, const char *key);
/* Takes a number, true or false, or a list of one of those. */
bool shoal_json_number(const json_object *value, double *number);
/* Whether a value says anything: it is not null, false, zero, empty, or a list of those. */
bool shoal_json_is_set(json_object *value);

#endif
