#include "io/matrix_market.h"

#include "core/quantity.h"
#include "core/tasks.h"
#include "io/text_file.h"
#include "io/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    shoal_text_file *text;
    uint64_t rows, columns, count;
    size_t numbers;   /* to an entry, after its indices */
    double mirror[2]; /* the factors of an entry's parts across the diagonal; zeros unless it is symmetric */
} header;

typedef struct {
    uint32_t row, column;
} place;

static const char spaces[] = " \t\f\v";

/* *line is NULL at the end. */
static shoal_status next_line(shoal_text_file *text, char **line, shoal_error *err)
{
    shoal_status status;
    while (!(status = shoal_text_next_line(text, line, err)) && *line) {
        *line += strspn(*line, spaces);
        if (**line && **line != '%') break;
    }
    return status;
}

static shoal_status take_count(char **line, const char *what, uint64_t least, uint64_t most, uint64_t *count,
                               shoal_error *err)
{
    /* Plain digits and one space are nearly all that there is, and the library takes long over them. */
    char *end = *line;
    for (*count = 0; *end >= '0' && *end <= '9' && *count <= most; end++)
        *count = 10 * *count + (uint64_t)(*end - '0');
    if (end > *line && *end == ' ' && end[1] > ' ' && *count >= least && *count <= most) {
        *line = end + 1;
        return SHOAL_OK;
    }
    const char *word = shoal_words_next(line);
    if (shoal_parse_count(word, count) && *count >= least && *count <= most) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "the %s is '%.40s', and must be a whole number from %" PRIu64 " to %" PRIu64, what,
                      word, least, most);
}

static shoal_status check_end(const char *rest, shoal_error *err)
{
    if (!*rest || *rest == '%') return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "'%.40s' is more than the header allows on a line", rest);
}

static shoal_status parse_banner(char *line, header *h, shoal_error *err)
{
    static const struct {
        const char *name;
        size_t numbers;
    } fields[] = {{"real", 1},    {"double", 1}, {"integer", 1}, {"unsigned-integer", 1},
                  {"complex", 2}, {"pattern", 0}};
    static const struct {
        const char *name;
        double mirror[2];
    } symmetries[] = {
        {"general", {0, 0}}, {"symmetric", {1, 1}}, {"skew-symmetric", {-1, -1}}, {"hermitian", {1, -1}}};
    line += strspn(line, "% \t");
    if (strcasecmp(shoal_words_next(&line), "MatrixMarket") != 0 ||
        strcasecmp(shoal_words_next(&line), "matrix") != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "it is not HDF5, and does not begin with '%%%%MatrixMarket matrix'; write it with "
                          "scipy.io.mmwrite");
    const char *format = shoal_words_next(&line), *field = shoal_words_next(&line),
               *symmetry = shoal_words_next(&line);
    size_t i = 0, j = 0;
    while (i < SHOAL_LEN(fields) && strcasecmp(field, fields[i].name) != 0) i++;
    while (j < SHOAL_LEN(symmetries) && strcasecmp(symmetry, symmetries[j].name) != 0) j++;
    if (strcasecmp(format, "coordinate") != 0 || i == SHOAL_LEN(fields) || j == SHOAL_LEN(symmetries))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "it says '%.20s %.20s %.20s', where a sparse matrix has coordinate; then real, "
                          "integer, complex or "
                          "pattern; then general, symmetric, skew-symmetric or hermitian",
                          format, field, symmetry);
    h->numbers = fields[i].numbers;
    memcpy(h->mirror, symmetries[j].mirror, sizeof h->mirror);
    return SHOAL_OK;
}

static shoal_status parse_sizes(char *line, header *h, shoal_error *err)
{
    shoal_status status = take_count(&line, "number of rows", 0, SHOAL_SPARSE_LONGEST_SIDE, &h->rows, err);
    if (!status)
        status = take_count(&line, "number of columns", 0, SHOAL_SPARSE_LONGEST_SIDE, &h->columns, err);
    if (!status) status = take_count(&line, "number of entries", 0, UINT64_C(1) << 48, &h->count, err);
    if (!status && h->mirror[0] != 0 && h->rows != h->columns)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it is said to be symmetric, but is %" PRIu64 " by %" PRIu64,
                          h->rows, h->columns);
    return status ? status : check_end(line, err);
}

static shoal_status at_line(uint64_t number, shoal_status status, shoal_error *err)
{
    if (status) shoal_error_prefix(err, "line %" PRIu64, number);
    return status;
}

/* The caller closes the text. */
static shoal_status read_header(const char *path, header *h, shoal_error *err)
{
    char *line = NULL, nothing[] = "";
    shoal_status status = shoal_text_open(path, &h->text, err);
    while (!status && !(status = shoal_text_next_line(h->text, &line, err)) && line &&
           !line[strspn(line, spaces)])
        continue;
    if (!status) status = parse_banner(line ? line : nothing, h, err);
    if (!status) status = next_line(h->text, &line, err);
    return status ? status
                  : at_line(shoal_text_line_number(h->text), parse_sizes(line ? line : nothing, h, err), err);
}

shoal_status shoal_matrix_market_open(shoal_sparse_file *file, shoal_error *err)
{
    header h = {0};
    const shoal_status status = read_header(file->name, &h, err);
    shoal_text_close(&h.text);
    file->rows = h.rows;
    file->columns = h.columns;
    file->type = h.numbers == 2 ? SHOAL_COMPLEX128 : SHOAL_FLOAT64;
    return status;
}

static shoal_status take_value(char **line, double *value, shoal_error *err)
{
    char *word = shoal_words_next(line), *end;
    *value = strtod(word, &end);
    if (end > word && (*end == 'D' || *end == 'd')) { /* Fortran's exponent */
        *end = 'e';
        *value = strtod(word, &end);
    }
    if (end > word && !*end) return SHOAL_OK;
    return *word ? SHOAL_FAIL(err, SHOAL_EINPUT, "'%.40s' is not a number", word)
                 : SHOAL_FAIL(err, SHOAL_EINPUT, "a value is missing");
}

enum { LINES_A_TASK = 4096, LINES_A_BATCH = 16 * LINES_A_TASK, BYTES_A_BATCH = 16 << 20 };

typedef struct {
    uint64_t line_number, start; /* in the batch's text */
    uint64_t row, column;        /* from 0 */
    double value[2];
} entry;

typedef struct {
    shoal_vector text;
    size_t count;
    entry entries[LINES_A_BATCH];
} batch;

/* Turning text into numbers is most of the work, so threads do that for one batch while the next is read. */
typedef struct {
    header header;
    shoal_sparse_file *file;
    batch *parsing;
    uint64_t count; /* of the entries read */
    shoal_vector places, values;
    bool has_triangle[2];
} reading;

static bool is_own(const reading *r, uint64_t row)
{
    return row - r->file->own.first < r->file->own.count;
}

static bool is_mirrored(const reading *r, const entry *e)
{
    return r->header.mirror[0] != 0 && e->row != e->column;
}

static shoal_status parse_entry(const reading *r, char *line, entry *e, shoal_error *err)
{
    const header *h = &r->header;
    shoal_status status = take_count(&line, "row", 1, h->rows, &e->row, err);
    if (status || (status = take_count(&line, "column", 1, h->columns, &e->column, err))) return status;
    e->row--;
    e->column--;
    if (!is_own(r, e->row) && !(is_mirrored(r, e) && is_own(r, e->column)))
        return SHOAL_OK; /* another rank checks the rest */
    for (size_t i = 0; !status && i < h->numbers; i++) status = take_value(&line, &e->value[i], err);
    return status ? status : check_end(line, err);
}

static shoal_status parse_some(void *shared, size_t task, shoal_error *err)
{
    const reading *r = shared;
    shoal_status status = SHOAL_OK;
    for (size_t i = task * LINES_A_TASK;
         !status && i < shoal_min(r->parsing->count, (task + 1) * LINES_A_TASK); i++) {
        entry *e = &r->parsing->entries[i];
        status =
            at_line(e->line_number, parse_entry(r, (char *)r->parsing->text.items + e->start, e, err), err);
    }
    return status;
}

static void keep(reading *r, uint64_t row, uint64_t column, const double *value)
{
    if (!is_own(r, row)) return;
    const place own = {(uint32_t)(row - r->file->own.first), (uint32_t)column};
    SHOAL_VECTOR_PUSH(&r->places, &own);
    shoal_vector_append(&r->values, value, r->header.numbers == 2 ? 2 : 1, sizeof *value);
}

static shoal_status keep_parsed(reading *r, shoal_error *err)
{
    const double *mirror = r->header.mirror;
    for (const entry *e = r->parsing->entries; e < r->parsing->entries + r->parsing->count; e++) {
        keep(r, e->row, e->column, e->value);
        if (!is_mirrored(r, e)) continue;
        keep(r, e->column, e->row, (double[]){mirror[0] * e->value[0], mirror[1] * e->value[1]});
        r->has_triangle[e->row > e->column] = true;
        if (r->has_triangle[0] && r->has_triangle[1])
            return at_line(e->line_number,
                           SHOAL_FAIL(err, SHOAL_EINPUT,
                                      "it is said to be symmetric, but has entries on both sides of the "
                                      "diagonal; list one side, or call it general"),
                           err);
    }
    return SHOAL_OK;
}

/* It is empty at the end of the file. */
static shoal_status read_batch(reading *r, batch *b, shoal_error *err)
{
    const header *h = &r->header;
    char *line;
    shoal_status status = SHOAL_OK;
    b->count = b->text.count = 0;
    while (b->count < LINES_A_BATCH && b->text.count < BYTES_A_BATCH &&
           !(status = next_line(h->text, &line, err)) && line) {
        const uint64_t number = shoal_text_line_number(h->text);
        if (r->count + b->count == h->count)
            return at_line(number,
                           SHOAL_FAIL(err, SHOAL_EINPUT,
                                      "it has more entries than the %" PRIu64 " that its header claims",
                                      h->count),
                           err);
        b->entries[b->count++] = (entry){number, b->text.count, .value = {1, 0}};
        shoal_vector_append(&b->text, line, strlen(line) + 1, 1);
    }
    r->count += b->count; /* not line by line: the threads keep reading what lies beside it */
    return b->text.out_of_memory ? SHOAL_NO_MEMORY(err, "a sparse matrix") : status;
}

static shoal_status read_entries(reading *r, shoal_error *err)
{
    batch *batches = calloc(2, sizeof *batches);
    if (!batches) return SHOAL_NO_MEMORY(err, "a sparse matrix");
    shoal_status status = read_batch(r, batches, err);
    for (size_t turn = 0; !status && batches[turn].count > 0; turn = !turn) {
        shoal_tasks *tasks;
        r->parsing = &batches[turn];
        status =
            shoal_tasks_start(parse_some, r, shoal_divide_up(r->parsing->count, LINES_A_TASK), &tasks, err);
        if (!status) status = read_batch(r, &batches[!turn], err);
        const shoal_status of_earlier_lines = shoal_tasks_finish(&tasks, err);
        status = of_earlier_lines ? of_earlier_lines : status ? status : keep_parsed(r, err);
    }
    for (size_t turn = 0; turn < 2; turn++) shoal_vector_free(&batches[turn].text);
    free(batches);
    if (status || r->count == r->header.count) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "it is truncated: its header claims %" PRIu64 " entries, and it has %" PRIu64,
                      r->header.count, r->count);
}

static shoal_status sort_by_row(const reading *r, shoal_error *err)
{
    shoal_sparse_file *file = r->file;
    const size_t count = r->places.count, size = shoal_type(file->type)->bytes;
    uint32_t *columns = file->value_columns = calloc(count + 1, sizeof *columns);
    char *values = file->values = calloc(count + 1, size);
    if (!columns || !values || r->places.out_of_memory || r->values.out_of_memory)
        return SHOAL_NO_MEMORY(err, "a sparse matrix");
    /* Each row's count becomes its start, and then moves on to its end. */
    const place *places = r->places.items;
    uint64_t *ends = file->offsets + 1;
    for (size_t i = 0; i < count; i++) ends[places[i].row]++;
    for (uint64_t row = 0, start = 0; row < file->own.count; row++) {
        start += ends[row];
        ends[row] = start - ends[row];
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t to = ends[places[i].row]++;
        columns[to] = places[i].column;
        memcpy(values + to * size, (const char *)r->values.items + i * size, size);
    }
    file->entries = shoal_source_in_memory(file->type, values, count);
    file->entry_columns = shoal_source_in_memory(SHOAL_UINT32, columns, count);
    return SHOAL_OK;
}

shoal_status shoal_matrix_market_load(shoal_sparse_file *file, shoal_error *err)
{
    reading r = {.file = file};
    shoal_status status = read_header(file->name, &r.header, err);
    if (!status && (r.header.rows != file->rows || r.header.columns != file->columns))
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "it changed while it was read");
    if (!status) status = read_entries(&r, err);
    if (!status) status = sort_by_row(&r, err);
    shoal_text_close(&r.header.text);
    shoal_vector_free(&r.places);
    shoal_vector_free(&r.values);
    return status;
}
