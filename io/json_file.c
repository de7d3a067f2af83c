#include "io/json_file.h"

#include "io/text_file.h"

#include <ctype.h>
#include <json_visit.h>
#include <xxhash.h>

enum { MOST_BYTES = 1 << 30, DEEPEST_NESTING = 200 };

static shoal_status report_syntax(const char *text, size_t size, json_tokener *parser, shoal_error *err)
{
    const size_t end = json_tokener_get_parse_end(parser);
    if (end >= size - 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the JSON stops short, so the file is empty or truncated");
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < end; i++) {
        if (text[i] != '\n') continue;
        line++;
        line_start = i + 1;
    }
    return SHOAL_FAIL(err, SHOAL_EINPUT, "line %zu, column %zu: not valid JSON: %s", line,
                      end - line_start + 1, json_tokener_error_desc(json_tokener_get_error(parser)));
}

/* Squeezes valid JSON in place, dropping the white space outside its strings. */
static uint64_t hash_content(char *text)
{
    size_t kept = 0;
    bool in_string = false, escaped = false;
    for (const char *next = text; *next; next++) {
        if (*next == '"' && !escaped) in_string = !in_string;
        escaped = *next == '\\' && !escaped;
        if (in_string || !isspace((unsigned char)*next)) text[kept++] = *next;
    }
    return XXH3_64bits(text, kept);
}

shoal_status shoal_json_read(const char *path, json_object **root, uint64_t *fingerprint, shoal_error *err)
{
    shoal_vector text = {0};
    json_tokener *parser = json_tokener_new_ex(DEEPEST_NESTING);
    *root = NULL;
    shoal_status status =
        parser ? shoal_text_read_all(path, MOST_BYTES, &text, err) : SHOAL_NO_MEMORY(err, "a JSON parser");
    if (status) goto done;
    json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
    *root = json_tokener_parse_ex(parser, text.items, (int)text.count);
    if (json_tokener_get_error(parser) != json_tokener_success)
        status = report_syntax(text.items, text.count, parser, err);
    else
        *fingerprint = hash_content(text.items);
done:
    if (parser) json_tokener_free(parser);
    shoal_vector_free(&text);
    return status;
}

json_object *shoal_json_member(const json_object *object, const char *key)
{
    json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);
    return member;
}

bool shoal_json_number(const json_object *value, double *number)
{
    if (json_object_is_type(value, json_type_array) && json_object_array_length(value) == 1)
        value = json_object_array_get_idx(value, 0);
    const json_type type = json_object_get_type(value);
    if (type != json_type_double && type != json_type_int && type != json_type_boolean) return false;
    *number = json_object_get_double(value);
    /* json-c clamps integers that need more than 64 bits. */
    return type != json_type_int || (*number > -0x1p63 && *number < 0x1p64);
}

// NOLINTNEXTLINE(readability-non-const-parameter): json-c fixes the signature
static int note_if_set(json_object *value, int flags, json_object *parent, const char *key, size_t *index,
                       void *found)
{
    (void)flags, (void)parent, (void)key, (void)index;
    const json_type type = json_object_get_type(value);
    if (type == json_type_array || type == json_type_object || !json_object_get_boolean(value))
        return JSON_C_VISIT_RETURN_CONTINUE;
    *(bool *)found = true;
    return JSON_C_VISIT_RETURN_STOP;
}

bool shoal_json_is_set(json_object *value)
{
    bool found = false;
    json_c_visit(value, 0, note_if_set, &found);
    return found;
}
