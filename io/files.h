/* Putting files in place so that a kill or a power cut leaves either the old one or the new. All Local. */
#ifndef SHOAL_FILES_H
#define SHOAL_FILES_H

#include "core/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Returned by value, so that it can stand among a call's arguments. */
typedef struct {
    char text[PATH_MAX];
} shoal_path;

/* One that is too long comes back empty, which every system call refuses. */
__attribute__((format(printf, 1, 2))) shoal_path shoal_path_format(const char *format, ...);
/* Follows a symbolic link, so that a result lands where the link points. Other paths stay as they are. */
shoal_path shoal_path_follow(const char *path);
bool shoal_file_has_extension(const char *path, const char *extension);
bool shoal_file_exists(const char *path);
/* Whatever --force says, an output never replaces a folder, a device or one of the inputs. */
shoal_status shoal_file_check_output(const char *output, const char *const *inputs, size_t input_count,
                                     shoal_error *err);

/* Makes sure that a file that is being written can grow to size bytes. */
shoal_status shoal_file_reserve(const char *path, uint64_t size, shoal_error *err);
/* All of size bytes, at an offset. False with errno set, which is ENODATA if the file ends too soon. */
bool shoal_file_read_at(int file, uint64_t offset, uint64_t size, void *to);
bool shoal_file_write_at(int file, uint64_t offset, uint64_t size, const void *from);
/* Says that a write to path failed with errno. */
shoal_status shoal_file_fail_to_write(const char *path, shoal_error *err);

/* Gives a whole file its final name, durably. */
shoal_status shoal_file_publish(const char *temporary, const char *final, shoal_error *err);
/* The same in three parts, of which each is cheaper when done for many files in a row. */
shoal_status shoal_file_sync(const char *path, shoal_error *err);
shoal_status shoal_file_rename(const char *temporary, const char *final, shoal_error *err);
void shoal_folder_sync(const char *path);

/* A stream that reaches its final name only if all of it was written. */
typedef struct {
    FILE *stream;
    shoal_path temporary, final;
} shoal_output;

shoal_status shoal_output_open(const char *path, shoal_output *output, shoal_error *err);
/* Publishes the file if status is SHOAL_OK, and otherwise removes it. Returns the first failure. */
shoal_status shoal_output_close(shoal_output *output, shoal_status status, shoal_error *err);

#endif
