#include "io/table.h"

#include "core/quantity.h"
#include "core/tasks.h"
#include "io/text_file.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_COLUMNS = SHOAL_TABLE_MOST_COLUMNS,
    LATEST_HEADER_LINE = 1000,
    ROWS_A_TASK = 2048,
    BYTES_A_BATCH = 1 << 24
};

static const char separators[] = ",;\t| ";

struct shoal_table {
    shoal_text_file *file;
    char separator; /* a space stands for any run of spaces and tabs */
    bool has_names;
    uint64_t header_line; /* or the last of the title */
    uint64_t rows, rows_read, line_number;
    size_t columns;
    shoal_heading headings[MOST_COLUMNS];
    char *cells[MOST_COLUMNS];
};

static char *skip_padding(char *text, char separator)
{
    return text + strspn(text, separator == '\t' ? " " : " \t");
}

/* Cuts the next cell out of *rest, which becomes NULL after the last. Quotes hide separators. */
static char *cut_cell(char **rest, char separator)
{
    char *cell = skip_padding(*rest, separator);
    char *next = cell + strcspn(cell, (char[]){separator, '"', '\t', '\0'}), *end = next;
    for (bool quoted = false; *next; next++) {
        if (!quoted && (*next == separator || (separator == ' ' && *next == '\t'))) break;
        if (*next == '"')
            quoted = !quoted;
        else
            *end++ = *next;
    }
    *rest = *next ? next + 1 : NULL;
    while (end > cell && isblank((unsigned char)end[-1])) end--;
    *end = '\0';
    return cell;
}

/* Returns the number of cells up to the last that is not empty, which may exceed MOST_COLUMNS. */
static size_t split(char *line, char separator, char **cells)
{
    size_t filled = 0;
    for (size_t count = 0; line; count++) {
        char *cell = cut_cell(&line, separator);
        if (count < MOST_COLUMNS) cells[count] = cell;
        if (*cell) filled = count + 1;
    }
    return filled;
}

static shoal_heading parse_heading(const char *cell)
{
    shoal_heading heading = {0};
    size_t length = strcspn(cell, "[(");
    if (cell[length]) {
        const char *unit = cell + length + 1;
        snprintf(heading.unit, sizeof heading.unit, "%.*s", (int)strcspn(unit, "])"), unit);
    }
    while (length > 0 && cell[length - 1] == ' ') length--;
    for (size_t i = 0; i < shoal_min(length, sizeof heading.name - 1); i++)
        heading.name[i] = (char)(cell[i] == ' ' || cell[i] == '-' ? '_' : tolower((unsigned char)cell[i]));
    return heading;
}

static size_t count_expected(char *const *cells, size_t count, const char *const *expected,
                             size_t expected_count)
{
    size_t found = 0;
    for (size_t column = 0; column < count; column++) {
        const shoal_heading heading = parse_heading(cells[column]);
        for (size_t i = 0; i < expected_count; i++) found += strcmp(heading.name, expected[i]) == 0;
    }
    return found;
}

/* Takes this line as the header if it beats the best so far: more expected names, or fewer other words. */
static shoal_status try_header(shoal_table *table, const char *line, const char *const *expected,
                               size_t expected_count, size_t *best_found, shoal_error *err)
{
    if (line[0] == '#') line++; /* numpy.savetxt writes its header as a comment */
    for (const char *separator = separators; *separator; separator++) {
        char *copy = strdup(line);
        if (!copy) return SHOAL_NO_MEMORY(err, "a line of text");
        const size_t count = shoal_min(split(copy, *separator, table->cells), MOST_COLUMNS);
        const size_t found = count_expected(table->cells, count, expected, expected_count);
        if (found > *best_found || (found == *best_found && count < table->columns)) {
            *best_found = found;
            table->separator = *separator;
            table->header_line = shoal_text_line_number(table->file);
            table->columns = count;
            for (size_t i = 0; i < count; i++) table->headings[i] = parse_heading(table->cells[i]);
        }
        free(copy);
    }
    return SHOAL_OK;
}

static bool is_all_numbers(const char *line)
{
    return strpbrk(line, ".,") && strpbrk(line, "0123456789") &&
           !line[strspn(line, "0123456789+-.eEdD,;|\t \"")];
}

static shoal_status find_header(shoal_table *table, const char *const *expected, size_t expected_count,
                                shoal_error *err)
{
    size_t best_found = 0;
    while (shoal_text_line_number(table->file) < LATEST_HEADER_LINE) {
        char *line;
        shoal_status status = shoal_text_next_line(table->file, &line, err);
        if (status) return status;
        /* No header comes after data: the rows above it would be dropped without a word. */
        if (!line || is_all_numbers(line)) break;
        if ((status = try_header(table, line, expected, expected_count, &best_found, err))) return status;
    }
    table->has_names = best_found > 0;
    if (table->has_names) return SHOAL_OK;
    shoal_error_set(err, "no header comes before the numbers; start with a line that names columns among:");
    for (size_t i = 0; i < expected_count; i++) shoal_error_append(err, " %s", expected[i]);
    return SHOAL_EINPUT;
}

/* A spreadsheet writes #DIV/0!, #N/A or ### in place of a number, and that row must not vanish. */
static bool is_comment(const char *text)
{
    if (*text != '#') return false;
    const size_t cell = strcspn(text, ",;|\t ");
    const bool is_overflow = cell > 1 && strspn(text, "#") == cell && text[cell] && text[cell] != ' ';
    return !is_overflow && !strchr("!?", text[cell - 1]) && strncmp(text, "#N/", 3) != 0;
}

/* *line is NULL at the end. */
static shoal_status next_row(shoal_table *table, char **line, shoal_error *err)
{
    for (;;) {
        const shoal_status status = shoal_text_next_line(table->file, line, err);
        if (status || !*line) return status;
        const bool is_blank = !(*line)[strspn(*line, ",;\t| \"\x1A")];
        if (is_blank || is_comment(skip_padding(*line, ' ')) ||
            shoal_text_line_number(table->file) <= table->header_line)
            continue;
        table->rows_read++;
        return SHOAL_OK;
    }
}

static shoal_status restart(shoal_table *table, shoal_error *err)
{
    table->rows_read = 0;
    return shoal_text_rewind(table->file, err);
}

shoal_status shoal_table_open(const char *path, const char *const *expected, size_t expected_count,
                              shoal_table **out, shoal_error *err)
{
    shoal_table *table = *out = calloc(1, sizeof *table);
    if (!table) return SHOAL_NO_MEMORY(err, "a table");
    char *line = NULL;
    shoal_status status = shoal_text_open(path, &table->file, err);
    if (!status) status = find_header(table, expected, expected_count, err);
    if (!status) status = restart(table, err);
    while (!status && !(status = next_row(table, &line, err)) && line) table->rows++;
    return status;
}

/* Commas come late, since they may be decimal commas. */
static shoal_status adopt_first_row(shoal_table *table, const char *line, shoal_error *err)
{
    for (const char *separator = ";\t|, "; *separator && table->columns < 2; separator++) {
        char *copy = strdup(line);
        if (!copy) return SHOAL_NO_MEMORY(err, "a line of text");
        const size_t count = split(copy, *separator, table->cells);
        const bool is_trailing =
            count == 1 && strchr(line, *separator) && !strpbrk(table->cells[0], ";\t|, ");
        if (count > 1 || is_trailing || !table->separator) table->separator = *separator;
        table->columns = count;
        free(copy);
    }
    if (table->columns > MOST_COLUMNS)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it has %zu columns, and the limit is %d", table->columns,
                          MOST_COLUMNS);
    for (size_t i = 0; i < table->columns; i++)
        snprintf(table->headings[i].name, sizeof table->headings[i].name, "column %zu", i + 1);
    return SHOAL_OK;
}

/* Words, and at most a number among them, as in "Table 1". A row with one spoilt cell must not pass for that.
 */
static bool is_title(const char *line)
{
    size_t numbers = 0;
    for (const char *word = line; *(word += strspn(word, separators)); word += strcspn(word, separators)) {
        char *end;
        strtod(word, &end);
        if (end == word || (*end && !strchr(separators, *end))) continue;
        if (word == line || word[-1] != ' ' || ++numbers > 1) return false;
    }
    return isalpha((unsigned char)line[*line == '"']) && strlen(line) > strlen("n/a");
}

shoal_status shoal_table_open_bare(const char *path, bool may_have_title, shoal_table **out, shoal_error *err)
{
    shoal_table *table = *out = calloc(1, sizeof *table);
    if (!table) return SHOAL_NO_MEMORY(err, "a table");
    char *line = NULL;
    shoal_status status = shoal_text_open(path, &table->file, err);
    while (!status && !(status = next_row(table, &line, err)) && line)
        if (table->rows == 0 && may_have_title && is_title(line))
            table->header_line = shoal_text_line_number(table->file);
        else if (table->rows++ == 0)
            status = adopt_first_row(table, line, err);
    return status;
}

void shoal_table_close(shoal_table **table)
{
    if (*table) shoal_text_close(&(*table)->file);
    free(*table);
    *table = NULL;
}

uint64_t shoal_table_rows(const shoal_table *table)
{
    return table->rows;
}

size_t shoal_table_columns(const shoal_table *table)
{
    return table->columns;
}

const shoal_heading *shoal_table_heading(const shoal_table *table, size_t column)
{
    return &table->headings[column];
}

uint64_t shoal_table_line_number(const shoal_table *table)
{
    return table->line_number;
}

static shoal_status find_row(shoal_table *table, uint64_t row, char **line, shoal_error *err)
{
    shoal_status status = row < table->rows_read ? restart(table, err) : SHOAL_OK;
    do {
        if (status || (status = next_row(table, line, err))) return status;
        if (!*line) return SHOAL_FAIL(err, SHOAL_EINPUT, "it became shorter while it was being read");
    } while (table->rows_read <= row);
    table->line_number = shoal_text_line_number(table->file);
    return SHOAL_OK;
}

static shoal_status split_row(shoal_table *table, char *line, shoal_error *err)
{
    const size_t count = split(line, table->separator, table->cells);
    for (size_t column = count; column < table->columns; column++) table->cells[column] = line + strlen(line);
    if (count <= table->columns) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "line %" PRIu64 " has %zu values, but the %s %zu columns",
                      table->line_number, count, table->has_names ? "header names" : "first row has",
                      table->columns);
}

shoal_status shoal_table_go_to(shoal_table *table, uint64_t row, shoal_error *err)
{
    char *line = NULL;
    const shoal_status status = find_row(table, row, &line, err);
    return status ? status : split_row(table, line, err);
}

typedef struct {
    uint64_t row, line_number, start; /* in the text */
} held_row;

typedef struct {
    const shoal_table *table;
    shoal_row_visitor visitor;
    shoal_vector text, rows;
} row_batch;

static shoal_status visit_part(void *context, size_t part, shoal_error *err)
{
    const row_batch *batch = context;
    const held_row *rows = batch->rows.items;
    shoal_table view = *batch->table;
    shoal_status status = SHOAL_OK;
    for (size_t i = part * ROWS_A_TASK; !status && i < shoal_min((part + 1) * ROWS_A_TASK, batch->rows.count);
         i++) {
        view.line_number = rows[i].line_number;
        status = split_row(&view, (char *)batch->text.items + rows[i].start, err);
        if (!status) status = batch->visitor.visit(batch->visitor.context, &view, rows[i].row, err);
    }
    return status;
}

shoal_status shoal_table_visit(shoal_table *table, shoal_range rows, shoal_row_visitor visitor,
                               shoal_error *err)
{
    row_batch batch = {table, visitor};
    shoal_status status = SHOAL_OK;
    for (uint64_t row = 0; !status && row < rows.count; batch.text.count = batch.rows.count = 0) {
        for (char *line = NULL; row < rows.count && batch.text.count < BYTES_A_BATCH; row++) {
            if ((status = find_row(table, rows.first + row, &line, err))) goto done;
            SHOAL_VECTOR_PUSH(&batch.rows, (&(held_row){row, table->line_number, batch.text.count}));
            shoal_vector_append(&batch.text, line, strlen(line) + 1, 1);
        }
        status =
            batch.text.out_of_memory || batch.rows.out_of_memory
                ? SHOAL_NO_MEMORY(err, "rows of text")
                : shoal_tasks_run(visit_part, &batch, shoal_divide_up(batch.rows.count, ROWS_A_TASK), err);
    }
done:
    shoal_vector_free(&batch.text);
    shoal_vector_free(&batch.rows);
    return status;
}

const char *shoal_table_text(const shoal_table *table, size_t column)
{
    return table->cells[column];
}

static shoal_status refuse_cell(const shoal_table *table, size_t column, const char *wanted, shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT, "line %" PRIu64 ": %s is '%.60s', which is not %s",
                      shoal_table_line_number(table), table->headings[column].name, table->cells[column],
                      wanted);
}

shoal_status shoal_table_real(shoal_table *table, size_t column, double *value, shoal_error *err)
{
    const char *cell = table->cells[column];
    char respelt[64] = "";
    if (shoal_parse_real(cell, value)) return SHOAL_OK;
    for (size_t i = 0; strlen(cell) < sizeof respelt && cell[i]; i++)
        respelt[i] = (char)(cell[i] == ',' ? '.' : tolower((unsigned char)cell[i]) == 'd' ? 'e' : cell[i]);
    return shoal_parse_real(respelt, value) ? SHOAL_OK : refuse_cell(table, column, "a finite number", err);
}

shoal_status shoal_table_integer(shoal_table *table, size_t column, int64_t *value, shoal_error *err)
{
    double real;
    if (!shoal_parse_real(table->cells[column], &real) || real != floor(real) || fabs(real) > 0x1p53)
        return refuse_cell(table, column, "a whole number", err);
    *value = (int64_t)real;
    return SHOAL_OK;
}
