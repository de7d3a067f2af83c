#include "io/csv.h"

#include "core/numbers.h"
#include "core/tasks.h"

#include <math.h>
#include <stdbool.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

void shoal_csv_put_real(FILE *stream, double value)
{
    char text[32];
    strfromd(text, sizeof text, "%.16e", isnan(value) ? NAN : value); /* never "-nan" */
    fputs(text, stream);
}

void shoal_csv_put_text(FILE *stream, const char *text)
{
    const bool looks_like_formula = strspn(text, "=+-@\t\r") > 0;
    const bool is_quoted = looks_like_formula || strpbrk(text, ",;\"\t\r\n");
    fputs(looks_like_formula ? "\"'" : is_quoted ? "\"" : "", stream);
    for (; *text; text++) fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    if (is_quoted) fputc('"', stream);
}

enum { LINES_A_PAGE = 1024, PAGES_AT_ONCE = 64 };

typedef struct {
    shoal_line_printer *print;
    const void *context;
    shoal_range lines;
    char *texts[PAGES_AT_ONCE];
    size_t sizes[PAGES_AT_ONCE];
} pages;

static shoal_status print_page(void *shared, size_t page, shoal_error *err)
{
    pages *p = shared;
    const shoal_range lines =
        shoal_overlap((shoal_range){p->lines.first + page * LINES_A_PAGE, LINES_A_PAGE}, p->lines);
    FILE *stream = open_memstream(&p->texts[page], &p->sizes[page]);
    if (!stream) return SHOAL_NO_MEMORY(err, "lines of text");
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    for (uint64_t i = 0; i < lines.count; i++) p->print(p->context, lines.first + i, stream);
    const bool is_whole = !ferror(stream);
    return fclose(stream) == 0 && is_whole ? SHOAL_OK : SHOAL_NO_MEMORY(err, "lines of text");
}

shoal_status shoal_csv_put_lines(FILE *stream, uint64_t count, shoal_line_printer *print, const void *context,
                                 shoal_error *err)
{
    const uint64_t at_once = (uint64_t)LINES_A_PAGE * PAGES_AT_ONCE;
    shoal_status status = SHOAL_OK;
    for (uint64_t first = 0; !status && first < count && !ferror(stream); first += at_once) {
        pages p = {print, context, {first, shoal_min(at_once, count - first)}};
        status = shoal_tasks_run(print_page, &p, shoal_divide_up(p.lines.count, LINES_A_PAGE), err);
        for (size_t page = 0; page < PAGES_AT_ONCE; page++) {
            if (!status && p.texts[page]) fwrite(p.texts[page], 1, p.sizes[page], stream);
            free(p.texts[page]);
        }
    }
    return status;
}
