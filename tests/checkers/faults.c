/* A library to preload, which makes one event of one rank go wrong.
 *
 *   SHOAL_FAULT="EVENT RANK NTH"   the Nth "change" below SHOAL_FAULT_FOLDER kills the rank, and the Nth
 *                                  "allocation" or "launch" on its device fails
 *   SHOAL_FAULT_COUNT=FILE         gets the number of those events, when the rank ends
 *   SHOAL_FAULT_AS_CPU=1           makes a simulator, which claims to be every type of device, a CPU alone
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static atomic_long events;

static bool is_due(const char *event)
{
    const char *fault = getenv("SHOAL_FAULT"), *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (!fault || strcmp(program_invocation_short_name, "shoal") != 0 ||
        strncmp(fault, event, strlen(event)) != 0)
        return false;
    char *nth;
    return strtol(fault + strlen(event), &nth, 10) == (rank ? strtol(rank, NULL, 10) : 0) &&
           ++events == strtol(nth, NULL, 10);
}

__attribute__((destructor)) static void report(void)
{
    const char *path = getenv("SHOAL_FAULT_COUNT");
    FILE *file = path && events ? fopen(path, "w") : NULL;
    if (!file) return;
    fprintf(file, "%ld", (long)events);
    fclose(file);
}

static void change_path(const char *path)
{
    const char *folder = getenv("SHOAL_FAULT_FOLDER");
    if (folder && strncmp(path, folder, strlen(folder)) == 0 && is_due("change")) raise(SIGKILL);
}

static void change_file(int file)
{
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) > 0) change_path(path);
}

static cl_mem refuse_buffer(cl_int *code)
{
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

static bool poses_as_cpu(cl_device_info name, void *value)
{
    if (!getenv("SHOAL_FAULT_AS_CPU") || !value) return false;
    if (name == CL_DEVICE_TYPE) *(cl_device_type *)value = CL_DEVICE_TYPE_CPU;
    if (name == CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE) *(cl_uint *)value = 4;
    return name == CL_DEVICE_TYPE || name == CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE;
}

/* LeakSanitizer cannot name, and so excuse, a plug-in that has been unloaded. */
int dlclose(void *handle)
{
    (void)handle;
    return 0;
}

/* Defines a function that does something first, and then calls the one that it hides. */
#define BEFORE(type, name, parameters, arguments, first)                                                     \
    type name parameters                                                                                     \
    {                                                                                                        \
        __typeof__(name) *hidden;                                                                            \
        *(void **)&hidden = dlsym(RTLD_NEXT, #name);                                                         \
        first;                                                                                               \
        return hidden arguments;                                                                             \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
BEFORE(ssize_t, pwrite, (int file, const void *from, size_t size, off_t at), (file, from, size, at),
       change_file(file))
BEFORE(ssize_t, pwrite64, (int file, const void *from, size_t size, off_t at), (file, from, size, at),
       change_file(file))
BEFORE(ssize_t, pwritev, (int file, const struct iovec *from, int count, off_t at), (file, from, count, at),
       change_file(file))
BEFORE(ssize_t, write, (int file, const void *from, size_t size), (file, from, size), change_file(file))
BEFORE(int, fsync, (int file), (file), change_file(file))
BEFORE(int, fdatasync, (int file), (file), change_file(file))
BEFORE(int, rename, (const char *from, const char *to), (from, to), change_path(from))
BEFORE(int, unlink, (const char *path), (path), change_path(path))
BEFORE(int, unlinkat, (int folder, const char *name, int flags), (folder, name, flags), change_file(folder))
BEFORE(int, rmdir, (const char *path), (path), change_path(path))

BEFORE(cl_int, clGetDeviceInfo,
       (cl_device_id id, cl_device_info name, size_t size, void *value, size_t *used),
       (id, name, size, value, used), if (poses_as_cpu(name, value)) return CL_SUCCESS)
BEFORE(cl_mem, clCreateBuffer,
       (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code),
       (context, flags, size, host, code), if (is_due("allocation")) return refuse_buffer(code))
BEFORE(cl_int, clEnqueueNDRangeKernel,
       (cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *first, const size_t *items,
        const size_t *group, cl_uint waits, const cl_event *awaited, cl_event *event),
       (queue, kernel, axes, first, items, group, waits, awaited, event),
       if (is_due("launch")) return CL_OUT_OF_RESOURCES)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
