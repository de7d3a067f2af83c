/* Reads a text file, whether or not it is gzipped. All Local. Messages leave the path to the caller. */
#ifndef SHOAL_TEXT_FILE_H
#define SHOAL_TEXT_FILE_H

#include "core/error.h"
#include "core/vector.h"

#include <stdint.h>

typedef struct shoal_text_file shoal_text_file;

/* Passes over a UTF-8 byte-order mark. The caller closes *out. */
shoal_status shoal_text_open(const char *path, shoal_text_file **out, shoal_error *err);
/* Accepts a NULL handle and leaves one behind. */
void shoal_text_close(shoal_text_file **file);
shoal_status shoal_text_rewind(shoal_text_file *file, shoal_error *err);

/* *line is NULL at the end. It has no line ending of any kind, and is the caller's until the next call. */
shoal_status shoal_text_next_line(shoal_text_file *file, char **line, shoal_error *err);
/* Of the line last read, from 1. */
uint64_t shoal_text_line_number(const shoal_text_file *file);

/* Appends the whole file and a terminator to text, which the caller frees. */
shoal_status shoal_text_read_all(const char *path, size_t most_bytes, shoal_vector *text, shoal_error *err);

#endif
