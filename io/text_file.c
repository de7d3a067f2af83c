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
    size_t room; /* not counting the terminator */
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

static shoal_status skip_byte_order_mark(shoal_text_file *file, shoal_error *err)
{
    unsigned char start[3];
    int count = gzread(file->stream, start, sizeof start);
    if (count == sizeof start && memcmp(start, "\xEF\xBB\xBF", sizeof start) == 0) return SHOAL_OK;
    while (count > 0) gzungetc(start[--count], file->stream);
    return check_stream(file, err);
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
    file->line_number = 0;
    if (gzrewind(file->stream) != 0) return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot read it a second time");
    return skip_byte_order_mark(file, err);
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

shoal_status shoal_text_next_line(shoal_text_file *file, char **line, shoal_error *err)
{
    size_t length = 0;
    int next;
    *line = NULL;
    file->line_number++;
    while ((next = gzgetc(file->stream)) > 0 && next != '\n' && next != '\r') {
        const shoal_status status = length == file->room ? double_room(file, err) : SHOAL_OK;
        if (status) return status;
        file->buffer[length++] = (char)next;
    }
    if (next == 0) return refuse_binary(err);
    if (next == '\r') {
        const int after = gzgetc(file->stream);
        if (after != '\n' && after >= 0) gzungetc(after, file->stream);
    }
    file->buffer[length] = '\0';
    if (next > 0 || length > 0) *line = file->buffer;
    return next < 0 ? check_stream(file, err) : SHOAL_OK;
}

uint64_t shoal_text_line_number(const shoal_text_file *file)
{
    return file->line_number;
}

static shoal_status read_rest(shoal_text_file *file, size_t most_bytes, shoal_vector *text, shoal_error *err)
{
    for (int count; (count = gzread(file->stream, file->buffer, READ_AHEAD)) > 0;) {
        if (memchr(file->buffer, 0, (size_t)count)) return refuse_binary(err);
        if (text->count + (size_t)count > most_bytes)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "its text is larger than the limit of %s",
                              shoal_label_size((double)most_bytes).text);
        shoal_vector_append(text, file->buffer, (size_t)count, 1);
    }
    shoal_vector_append(text, "", 1, 1);
    return text->out_of_memory ? SHOAL_NO_MEMORY(err, "its text") : check_stream(file, err);
}

shoal_status shoal_text_read_all(const char *path, size_t most_bytes, shoal_vector *text, shoal_error *err)
{
    shoal_text_file *file;
    shoal_status status = shoal_text_open(path, &file, err);
    if (!status) status = read_rest(file, most_bytes, text, err);
    shoal_text_close(&file);
    return status;
}
