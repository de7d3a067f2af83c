#include "io/words.h"

#include "io/text_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char spaces[] = " \t\f\v";

static char *trim(char *line)
{
    size_t length = strlen(line);
    while (length > 0 && strchr(spaces, line[length - 1])) line[--length] = '\0';
    return line + strspn(line, spaces);
}

shoal_status shoal_words_read(const char *path, shoal_line_reader *reader, void *context, shoal_error *err)
{
    shoal_text_file *file;
    char *line;
    shoal_status status = shoal_text_open(path, &file, err);
    while (!status && !(status = shoal_text_next_line(file, &line, err)) && line) {
        line = trim(line);
        if (*line && *line != '#' && (status = reader(context, line, err)))
            shoal_error_prefix(err, "line %" PRIu64, shoal_text_line_number(file));
    }
    shoal_text_close(&file);
    if (status) shoal_error_prefix(err, "%s", path);
    return status;
}

char *shoal_words_next(char **text)
{
    char *word = *text, *end = word + strcspn(word, spaces);
    *text = end + strspn(end, spaces);
    *end = '\0';
    return word;
}

size_t shoal_words_leading_numbers(char **text, double *values, size_t most)
{
    size_t count = 0;
    for (char *end; count < most; count++) {
        values[count] = strtod(*text, &end);
        if (end == *text || !strchr(spaces, *end) || !isfinite(values[count])) break;
        *text = end + strspn(end, spaces);
    }
    return count;
}

shoal_status shoal_words_numbers(char **text, double *values, size_t count, shoal_error *err)
{
    const size_t missing = count - shoal_words_leading_numbers(text, values, count);
    if (missing == 0) return SHOAL_OK;
    const char *word = shoal_words_next(text);
    if (!*word) return SHOAL_FAIL(err, SHOAL_EINPUT, "it ends %zu numbers too soon", missing);
    return SHOAL_FAIL(err, SHOAL_EINPUT, "'%.80s' is not a finite number%s", word,
                      strpbrk(word, ",;") ? "; write decimal points, and spaces between numbers" : "");
}

size_t shoal_words_count(const char *text)
{
    size_t count = 0;
    for (; *(text += strspn(text, spaces)); count++) text += strcspn(text, spaces);
    return count;
}
