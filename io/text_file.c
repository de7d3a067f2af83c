#include "io/text_file.h"

#include "core/quantity.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* COLMAP puts all the keypoints of an image on one line. */
enum { LONGEST_LINE = 1 << 25, READ_AHEAD = 1 << 15 };

struct shoal_text_file {
    gzFile stream;
    uint64_t line_number;
    char *buffer;
    size_t room;      /* not counting the terminator */
    size_t next, end; /* of what has been read ahead, which ends with a terminator */
};

static shoal_status check_stream(const shoal_text_file *file, shoal_error *err)
{
    int code;
    gzerror(file->stream, &code);
    if (code == Z_OK) return SHOAL_OK;
    if (code == Z_ERRNO) return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot read it: %s", strerror(errno));
    return SHOAL_FAIL(err, SHOAL_EINPUT, "its compressed data is %s; copy or save the file again",
                      code == Z_BUF_ERROR ? "truncated" : "damaged");
}

static shoal_status refuse_binary(shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "it holds zero bytes, so it is binary or UTF-16; save it as UTF-8 text");
}

static shoal_status double_room(shoal_text_file *file, shoal_error *err)
{
    if (file->room == LONGEST_LINE)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "line %" PRIu64 " is longer than the limit of %s",
                          file->line_number, shoal_label_size(LONGEST_LINE).text);
    char *larger = realloc(file->buffer, 2 * file->room + 1);
    if (!larger) return SHOAL_NO_MEMORY(err, "a line of text");
    file->buffer = larger;
    file->room *= 2;
    return SHOAL_OK;
}

/* Keeps what is unused, and adds to it unless the file has ended. */
static shoal_status read_ahead(shoal_text_file *file, shoal_error *err)
{
    file->end -= file->next;
    memmove(file->buffer, file->buffer + file->next, file->end);
    file->next = 0;
    const shoal_status status = file->end == file->room ? double_room(file, err) : SHOAL_OK;
    if (status) return status;
    const int count = gzread(file->stream, file->buffer + file->end, (unsigned)(file->room - file->end));
    file->end += count > 0 ? (size_t)count : 0;
    file->buffer[file->end] = '\0';
    return count > 0 ? SHOAL_OK : check_stream(file, err);
}

static shoal_status skip_byte_order_mark(shoal_text_file *file, shoal_error *err)
{
    static const char mark[] = "\xEF\xBB\xBF";
    file->line_number = file->next = file->end = 0;
    const shoal_status status = read_ahead(file, err);
    if (!status && strncmp(file->buffer, mark, strlen(mark)) == 0) file->next = strlen(mark);
    return status;
}

shoal_status shoal_text_open(const char *path, shoal_text_file **out, shoal_error *err)
{
    shoal_text_file *file = *out = calloc(1, sizeof *file);
    if (!file || !(file->buffer = malloc(READ_AHEAD + 1))) return SHOAL_NO_MEMORY(err, "a line of text");
    file->room = READ_AHEAD;
    if (!(file->stream = gzopen(path, "rbe")))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot open it: %s", strerror(errno));
    gzbuffer(file->stream, READ_AHEAD);
    return skip_byte_order_mark(file, err);
}

void shoal_text_close(shoal_text_file **file)
{
    if (*file && (*file)->stream) gzclose((*file)->stream);
    if (*file) free((*file)->buffer);
    free(*file);
    *file = NULL;
}

shoal_status shoal_text_rewind(shoal_text_file *file, shoal_error *err)
{
    if (gzrewind(file->stream) != 0) return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot read it a second time");
    return skip_byte_order_mark(file, err);
}

shoal_status shoal_text_next_line(shoal_text_file *file, char **line, shoal_error *err)
{
    size_t length = strcspn(file->buffer + file->next, "\r\n");
    *line = NULL;
    file->line_number++;
    /* The character after the break must be there too, since it may be the rest of a CRLF. */
    for (size_t had = SIZE_MAX; file->next + length + 1 >= file->end && had != file->end - file->next;) {
        had = file->end - file->next;
        const shoal_status status = read_ahead(file, err);
        if (status) return status;
        length += strcspn(file->buffer + length, "\r\n");
    }
    char *start = file->buffer + file->next, *end = start + length;
    if (!*end && file->next + length < file->end) return refuse_binary(err);
    if (*start) *line = start;
    file->next += length + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return SHOAL_OK;
}

uint64_t shoal_text_line_number(const shoal_text_file *file)
{
    return file->line_number;
}

static shoal_status read_rest(shoal_text_file *file, size_t most_bytes, shoal_vector *text, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t count; !status && (count = file->end - file->next) > 0; status = read_ahead(file, err)) {
        if (strlen(file->buffer + file->next) < count) return refuse_binary(err);
        if (text->count + count > most_bytes)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "its text is larger than the limit of %s",
                              shoal_label_size((double)most_bytes).text);
        shoal_vector_append(text, file->buffer + file->next, count, 1);
        file->next = file->end;
    }
    shoal_vector_append(text, "", 1, 1);
    return !status && text->out_of_memory ? SHOAL_NO_MEMORY(err, "its text") : status;
}

shoal_status shoal_text_read_all(const char *path, size_t most_bytes, shoal_vector *text, shoal_error *err)
{
    shoal_text_file *file;
    shoal_status status = shoal_text_open(path, &file, err);
    if (!status) status = read_rest(file, most_bytes, text, err);
    shoal_text_close(&file);
    return status;
}
