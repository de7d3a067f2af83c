#include "io/files.h"

#include "core/quantity.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

shoal_path shoal_path_format(const char *format, ...)
{
    shoal_path path;
    va_list args;
    va_start(args, format);
    if (vsnprintf(path.text, sizeof path.text, format, args) >= (int)sizeof path.text) path.text[0] = '\0';
    va_end(args);
    return path;
}

shoal_path shoal_path_follow(const char *path)
{
    enum { MOST_LINKS = 40 };
    shoal_path followed = shoal_path_format("%s", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        shoal_path target = {""};
        if (readlink(followed.text, target.text, sizeof target.text - 1) < 0) break;
        followed =
            target.text[0] == '/' ? target : shoal_path_format("%s/%s", dirname(followed.text), target.text);
    }
    return followed;
}

bool shoal_file_has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path), wanted = strlen(extension);
    return length >= wanted && strcasecmp(path + length - wanted, extension) == 0;
}

bool shoal_file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

shoal_status shoal_file_check_output(const char *output, const char *const *inputs, size_t input_count,
                                     shoal_error *err)
{
    struct stat existing, input;
    if (stat(output, &existing) != 0) return SHOAL_OK;
    if (!S_ISREG(existing.st_mode))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is not a plain file; give -o the name of a file", output);
    for (size_t i = 0; i < input_count; i++)
        if (inputs[i] && stat(inputs[i], &input) == 0 && input.st_dev == existing.st_dev &&
            input.st_ino == existing.st_ino)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is an input too; give -o another name", output);
    return SHOAL_OK;
}

/* Returns 0 or an errno. */
static int reserve(int file, uint64_t size)
{
    struct rlimit limit;
    struct statvfs disk;
    struct stat written;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) return EFBIG;
    if (fallocate(file, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) == 0) return 0;
    if (errno != EOPNOTSUPP) return errno;
    /* Some network file systems cannot reserve space, so the best that can be done is to look. */
    if (fstatvfs(file, &disk) != 0 || fstat(file, &written) != 0 || disk.f_blocks == 0) return 0;
    return (uint64_t)written.st_size + disk.f_bavail * disk.f_frsize < size ? ENOSPC : 0;
}

shoal_status shoal_file_reserve(const char *path, uint64_t size, shoal_error *err)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    const int cause = file < 0 ? errno : reserve(file, size);
    if (file >= 0) close(file);
    if (!cause) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_ESYSTEM, "%s: cannot write %s: %s; make room and run the command again",
                      path, shoal_label_size((double)size).text, strerror(cause));
}

bool shoal_file_read_at(int file, uint64_t offset, uint64_t size, void *to)
{
    for (uint64_t done = 0; done < size;) {
        const ssize_t count = pread(file, (char *)to + done, size - done, (off_t)(offset + done));
        if (count == 0) errno = ENODATA;
        if (count <= 0) return false;
        done += (uint64_t)count;
    }
    return true;
}

bool shoal_file_write_at(int file, uint64_t offset, uint64_t size, const void *from)
{
    for (uint64_t done = 0; done < size;) {
        const ssize_t count = pwrite(file, (const char *)from + done, size - done, (off_t)(offset + done));
        if (count <= 0) return false;
        done += (uint64_t)count;
    }
    return true;
}

shoal_status shoal_file_fail_to_write(const char *path, shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_ESYSTEM, "%s: cannot write it: %s", path, strerror(errno));
}

shoal_status shoal_file_sync(const char *path, shoal_error *err)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    const shoal_status status =
        file >= 0 && fsync(file) == 0 ? SHOAL_OK : shoal_file_fail_to_write(path, err);
    if (file >= 0) close(file);
    return status;
}

shoal_status shoal_file_rename(const char *temporary, const char *final, shoal_error *err)
{
    struct stat replaced;
    if (stat(final, &replaced) == 0)
        chmod(temporary, replaced.st_mode & ACCESSPERMS); /* private stays private */
    return rename(temporary, final) == 0 ? SHOAL_OK : shoal_file_fail_to_write(final, err);
}

void shoal_folder_sync(const char *path)
{
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    fsync(folder);
    close(folder);
}

shoal_status shoal_file_publish(const char *temporary, const char *final, shoal_error *err)
{
    struct stat written;
    const int file = open(temporary, O_WRONLY | O_CLOEXEC);
    if (file < 0) return shoal_file_fail_to_write(final, err);
    /* Truncating to the same size gives back what was reserved and not used. */
    const bool is_durable =
        fstat(file, &written) == 0 && ftruncate(file, written.st_size) == 0 && fsync(file) == 0;
    const shoal_status status =
        is_durable ? shoal_file_rename(temporary, final, err) : shoal_file_fail_to_write(final, err);
    close(file);
    shoal_path copy = shoal_path_format("%s", final);
    shoal_folder_sync(dirname(copy.text));
    return status;
}

shoal_status shoal_output_open(const char *path, shoal_output *output, shoal_error *err)
{
    output->final = shoal_path_follow(path);
    output->temporary = shoal_path_format("%s.%d.tmp", output->final.text, (int)getpid());
    output->stream = fopen(output->temporary.text, "wxe");
    return output->stream ? SHOAL_OK : shoal_file_fail_to_write(path, err);
}

shoal_status shoal_output_close(shoal_output *output, shoal_status status, shoal_error *err)
{
    if (!output->stream) return status;
    const bool was_whole = !ferror(output->stream);
    if ((fclose(output->stream) != 0 || !was_whole) && !status)
        status = shoal_file_fail_to_write(output->final.text, err);
    output->stream = NULL;
    if (!status) status = shoal_file_publish(output->temporary.text, output->final.text, err);
    if (status) unlink(output->temporary.text);
    return status;
}
