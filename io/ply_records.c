#include "io/ply_records.h"

#include "core/numbers.h"
#include "core/quantity.h"
#include "io/words.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 20, LONGEST_LIST = 1 << 24, READ_AHEAD = 1 << 18 };

static const shoal_ply_type types[] = {
    {{"char", "int8"}, 1, INT8_MIN, INT8_MAX},
    {{"uchar", "uint8"}, 1, 0, UINT8_MAX},
    {{"short", "int16"}, 2, INT16_MIN, INT16_MAX},
    {{"ushort", "uint16"}, 2, 0, UINT16_MAX},
    {{"int", "int32"}, 4, INT32_MIN, INT32_MAX},
    {{"uint", "uint32"}, 4, 0, UINT32_MAX},
    {{"float", "float32"}, 4},
    {{"double", "float64"}, 8},
};

/* The next that is not blank, or NULL at the end. It takes no byte beyond the line's ending, where binary
 * records may begin. */
static shoal_status next_line(shoal_ply_file *file, char **line, shoal_error *err)
{
    int next = 0;
    for (file->line.count = 0; file->line.count == 0 && next >= 0; file->line_number++) {
        while ((next = gzgetc(file->stream)) > 0 && next != '\n' && next != '\r' &&
               file->line.count < LONGEST_LINE)
            if (file->line.count > 0 || !isblank(next))
                shoal_vector_append(&file->line, &(char){(char)next}, 1, 1);
        if (next == 0 || file->line.count == LONGEST_LINE)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "there is binary data or UTF-16 where plain text should be");
        const int after = next == '\r' ? gzgetc(file->stream) : -1;
        if (after >= 0 && after != '\n') gzungetc(after, file->stream);
    }
    shoal_vector_append(&file->line, "", 1, 1);
    *line = file->line.count > 1 ? file->line.items : NULL;
    return file->line.out_of_memory ? SHOAL_NO_MEMORY(err, "a line of text") : SHOAL_OK;
}

static shoal_status find_type(const char *name, const shoal_ply_type **type, shoal_error *err)
{
    for (*type = types; *type < types + SHOAL_LEN(types); ++*type)
        if (strcasecmp(name, (*type)->names[0]) == 0 || strcasecmp(name, (*type)->names[1]) == 0)
            return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "'%.80s' is not one of PLY's types", name);
}

static shoal_status read_property(shoal_ply_file *file, char *rest, shoal_error *err)
{
    shoal_ply_element *element = &file->elements[file->element_count ? file->element_count - 1 : 0];
    if (file->element_count == 0 || element->property_count == SHOAL_PLY_MOST_PROPERTIES)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "properties follow an element, which may have up to %d",
                          SHOAL_PLY_MOST_PROPERTIES);
    shoal_ply_property *property = &element->properties[element->property_count++];
    const char *word = shoal_words_next(&rest);
    shoal_status status = SHOAL_OK;
    if (strcasecmp(word, "list") == 0) {
        status = find_type(shoal_words_next(&rest), &property->count_type, err);
        word = shoal_words_next(&rest);
    }
    snprintf(property->name, sizeof property->name, "%s", shoal_words_next(&rest));
    return status ? status : find_type(word, &property->type, err);
}

static shoal_status read_element(shoal_ply_file *file, char *rest, shoal_error *err)
{
    if (file->element_count == SHOAL_PLY_MOST_ELEMENTS)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "there are more elements than the limit of %d",
                          SHOAL_PLY_MOST_ELEMENTS);
    shoal_ply_element *element = &file->elements[file->element_count++];
    snprintf(element->name, sizeof element->name, "%s", shoal_words_next(&rest));
    if (shoal_parse_count(shoal_words_next(&rest), &element->count) && element->count <= UINT32_MAX)
        return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "an element needs a name, and a count below 2^32");
}

static shoal_status read_statement(shoal_ply_file *file, const char *keyword, char *rest, shoal_error *err)
{
    static const char *const formats[] = {"", "ascii", "binary_little_endian", "binary_big_endian"};
    if (strcasecmp(keyword, "element") == 0) return read_element(file, rest, err);
    if (strcasecmp(keyword, "property") == 0) return read_property(file, rest, err);
    /* Some writers leave out the word comment. */
    if ((!isalpha((unsigned char)*keyword) && *keyword != '#') || strstr(keyword, "element") ||
        strstr(keyword, "property"))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "'%.80s' is no keyword, and comes before end_header", keyword);
    const char *word = shoal_words_next(&rest);
    for (size_t length = strlen(rest); length > 0 && isblank((unsigned char)rest[length - 1]);)
        rest[--length] = '\0';
    if (strcasecmp(word, "TextureFile") == 0) shoal_vector_append(&file->textures, rest, strlen(rest) + 1, 1);
    for (unsigned i = 0; i < SHOAL_LEN(formats) && strcasecmp(keyword, "format") == 0; i++)
        if (strcasecmp(word, formats[i]) == 0) file->format = i;
    return SHOAL_OK;
}

shoal_status shoal_ply_file_open(const char *path, shoal_ply_file *file, shoal_error *err)
{
    char *line;
    if (!(file->stream = gzopen(path, "rbe")))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot open it: %s", strerror(errno));
    gzbuffer(file->stream, READ_AHEAD);
    shoal_status status = next_line(file, &line, err);
    if (status) return status;
    if (!line || !strcasestr(shoal_words_next(&line), "ply"))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          line ? "line 1: a PLY file starts with the word ply" : "it is empty");
    while (!status && !(status = next_line(file, &line, err))) {
        if (!line) return SHOAL_FAIL(err, SHOAL_EINPUT, "it ends before end_header; copy or save it again");
        const char *keyword = shoal_words_next(&line);
        if (strcasecmp(keyword, "end_header") != 0)
            status = read_statement(file, keyword, line, err);
        else if (file->format == SHOAL_PLY_UNSTATED)
            status =
                SHOAL_FAIL(err, SHOAL_EINPUT,
                           "the header has no format of ascii, binary_little_endian or binary_big_endian");
        else
            return SHOAL_OK;
    }
    shoal_error_prefix(err, "line %" PRIu64, file->line_number);
    return status;
}

void shoal_ply_file_close(shoal_ply_file *file)
{
    if (file->stream) gzclose(file->stream);
    shoal_vector_free(&file->line);
    shoal_vector_free(&file->textures);
    shoal_vector_free(&file->values);
}

static shoal_status end_early(shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "the file ends here, short of what its header counts; copy or save it again");
}

static shoal_status decode(shoal_ply_file *file, const shoal_ply_type *type, double *value, shoal_error *err)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < type->size; i++) {
        const int byte = gzgetc(file->stream);
        if (byte < 0) return end_early(err);
        bits |= (uint64_t)byte << 8 * (file->format == SHOAL_PLY_BIG_ENDIAN ? type->size - 1 - i : i);
    }
    const union {
        uint32_t bits;
        float real;
    } single = {(uint32_t)bits};
    if (type->size == sizeof *value)
        memcpy(value, &bits, sizeof *value);
    else if (type->highest == 0)
        *value = single.real;
    else
        *value = (double)(int64_t)bits + ((double)(int64_t)bits > type->highest ? 2 * type->lowest : 0);
    return SHOAL_OK;
}

/* Normals may be nan in a sound file, so whether a value is finite is left to its user. */
static shoal_status parse(char **line, const shoal_ply_type *type, double *value, shoal_error *err)
{
    char *end;
    const char *word = shoal_words_next(line);
    *value = strtod(word, &end);
    if (!*word) return SHOAL_FAIL(err, SHOAL_EINPUT, "it has fewer numbers than the header lists");
    if (!*end && (type->highest == 0 || *value == floor(*value))) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "'%.80s' is not a number of the type %s", word, type->names[0]);
}

static shoal_status take(shoal_ply_file *file, char **line, const shoal_ply_type *type, double *value,
                         shoal_error *err)
{
    return *line ? parse(line, type, value, err) : decode(file, type, value, err);
}

shoal_status shoal_ply_file_next(shoal_ply_file *file, shoal_ply_element *element, shoal_error *err)
{
    char *line = NULL;
    shoal_status status = file->format == SHOAL_PLY_TEXT ? next_line(file, &line, err) : SHOAL_OK;
    if (!status && file->format == SHOAL_PLY_TEXT && !line) return end_early(err);
    file->values.count = 0;
    for (size_t p = 0; !status && p < element->property_count; p++) {
        shoal_ply_property *property = &element->properties[p];
        double count = 1, value;
        if (property->count_type && (status = take(file, &line, property->count_type, &count, err))) break;
        if (!(count >= 0 && count <= LONGEST_LIST))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "its list %s claims %.0f entries", property->name, count);
        property->first = file->values.count;
        property->count = (size_t)count;
        for (size_t i = 0; i < property->count && !(status = take(file, &line, property->type, &value, err));
             i++)
            SHOAL_VECTOR_PUSH(&file->values, &value);
    }
    if (!status && line && *line && *line != '#')
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it has more numbers than the header lists");
    return !status && file->values.out_of_memory ? SHOAL_NO_MEMORY(err, "a record") : status;
}

shoal_status shoal_ply_file_check_end(shoal_ply_file *file, shoal_error *err)
{
    char *line = NULL;
    const shoal_status status = file->format == SHOAL_PLY_TEXT ? next_line(file, &line, err) : SHOAL_OK;
    if (status || !line || !(isdigit((unsigned char)*line) || *line == '-')) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "line %" PRIu64 ": there are more records than the header counts",
                      file->line_number);
}
