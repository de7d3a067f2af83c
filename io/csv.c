#include "io/csv.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

void shoal_csv_put_real(FILE *stream, double value)
{
    fprintf(stream, "%.16e", isnan(value) ? NAN : value); /* never "-nan" */
}

void shoal_csv_put_text(FILE *stream, const char *text)
{
    const bool looks_like_formula = strspn(text, "=+-@\t\r") > 0;
    const bool is_quoted = looks_like_formula || strpbrk(text, ",;\"\t\r\n");
    fputs(looks_like_formula ? "\"'" : is_quoted ? "\"" : "", stream);
    for (; *text; text++) fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    if (is_quoted) fputc('"', stream);
}
