#include "io/xsuite_fields.h"

#include "core/numbers.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Notes, and values that Xtrack derives again when it loads a file. */
static const char *const without_effect[] = {
    "__class__", "prototype",           "extra", "metadata", "name_associated_aperture",
    "order",     "inv_factorial_order", "dummy",
};

json_object *shoal_fields_take(shoal_fields *fields, const char *name)
{
    assert(fields->taken_count < SHOAL_MOST_FIELDS);
    fields->taken[fields->taken_count++] = name;
    json_object *value = shoal_json_member(fields->object, name);
    if (value) return value;
    char older[64] = "_";
    strncat(older, name, sizeof older - 2);
    return shoal_json_member(fields->object, older);
}

static double take_real(shoal_fields *fields, const char *name, double otherwise, bool may_be_infinite)
{
    json_object *value = shoal_fields_take(fields, name);
    double number;
    if (!value) return otherwise;
    if (shoal_json_number(value, &number) && (may_be_infinite ? !isnan(number) : isfinite(number)))
        return number;
    SHOAL_FIELDS_FAIL(fields, "%s is %.60s, which is not a finite number", name,
                      json_object_to_json_string(value));
    return otherwise;
}

double shoal_fields_bound(shoal_fields *fields, const char *name, double otherwise)
{
    return take_real(fields, name, otherwise, true);
}

double shoal_fields_number(shoal_fields *fields, const char *name, double otherwise)
{
    return take_real(fields, name, otherwise, false);
}

unsigned shoal_fields_count(shoal_fields *fields, const char *name, unsigned most)
{
    const double number = shoal_fields_number(fields, name, 0);
    if (number >= 0 && number <= most && number == floor(number)) return (unsigned)number;
    SHOAL_FIELDS_FAIL(fields, "%s is %g, but must be a whole number from 0 to %u", name, number, most);
    return 0;
}

int shoal_fields_choice(shoal_fields *fields, const char *name, const shoal_choice *choices)
{
    json_object *value = shoal_fields_take(fields, name);
    double number;
    char supported[512] = "";
    if (!value) return choices[0].value;
    for (const shoal_choice *choice = choices; choice->name; choice++) {
        if (shoal_json_number(value, &number) ? number == choice->number
                                              : strcmp(json_object_get_string(value), choice->name) == 0)
            return choice->value;
        const size_t used = strlen(supported);
        snprintf(supported + used, sizeof supported - used, "%s%s", used ? ", " : "", choice->name);
    }
    SHOAL_FIELDS_FAIL(fields, "%s %.60s is not supported; use one of %s", name,
                      json_object_to_json_string(value), supported);
    return choices[0].value;
}

shoal_number_list shoal_fields_list(shoal_fields *fields, const char *name, size_t longest)
{
    json_object *array = shoal_fields_take(fields, name);
    const bool is_list = json_object_is_type(array, json_type_array);
    const size_t length = is_list ? json_object_array_length(array) : 0;
    if (array && !is_list) SHOAL_FIELDS_FAIL(fields, "%s is not a list", name);
    if (length > longest)
        SHOAL_FIELDS_FAIL(fields, "%s has %zu entries, and the limit is %zu", name, length, longest);
    for (size_t i = 0; !fields->status && i < length; i++) {
        double number;
        if (!shoal_json_number(json_object_array_get_idx(array, i), &number) || !isfinite(number))
            SHOAL_FIELDS_FAIL(fields, "%s[%zu] is not a finite number", name, i);
    }
    return (shoal_number_list){array, fields->status ? 0 : length};
}

double shoal_number_list_at(shoal_number_list list, size_t index)
{
    double number = 0;
    if (index < list.length) shoal_json_number(json_object_array_get_idx(list.array, index), &number);
    return number;
}

static bool is_among(const char *key, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, names[i]) == 0 || (key[0] == '_' && strcmp(key + 1, names[i]) == 0)) return true;
    return false;
}

shoal_status shoal_fields_finish(shoal_fields *fields)
{
    json_object_object_foreach (fields->object, key, value)
        if (!is_among(key, without_effect, SHOAL_LEN(without_effect)) &&
            !is_among(key, fields->taken, fields->taken_count) && shoal_json_is_set(value))
            SHOAL_FIELDS_FAIL(fields, "%.60s is %.60s, which is not supported; remove it or set it to 0", key,
                              json_object_to_json_string(value));
    return fields->status;
}
