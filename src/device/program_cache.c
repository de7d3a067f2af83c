/* PoCL finds a program in its own cache only after it has run the preprocessor, which takes longer than many
 * a whole job. So a CPU's binaries are also kept under a name that follows from the source as it stands. Any
 * failure here only means compiling again. */
#include "core/numbers.h"
#include "device/opencl.h"
#include "io/folders.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Beside PoCL's own, and off when that is. Empty for none. */
static shoal_path find_folder(const shoal_device *device)
{
    const char *chosen = getenv("POCL_CACHE_DIR"), *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const char *is_on = getenv("POCL_KERNEL_CACHE");
    if (shoal_device_get_traits(device)->is_gpu || (is_on && strcmp(is_on, "0") == 0))
        return (shoal_path){""};
    if (chosen && *chosen) return shoal_path_format("%s/shoal", chosen);
    if (caches && *caches) return shoal_path_format("%s/pocl/shoal", caches);
    return home && *home ? shoal_path_format("%s/.cache/pocl/shoal", home) : (shoal_path){""};
}

static shoal_path find_file(const shoal_device *device, const char *text, const char *options)
{
    const shoal_path folder = find_folder(device);
    char versions[3][512] = {""};
    cl_platform_id platform = NULL;
    clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof *versions, versions[0], NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_VERSION, sizeof *versions, versions[1], NULL);
    clGetDeviceInfo(device->id, CL_DRIVER_VERSION, sizeof *versions, versions[2], NULL);
    const char *flags = getenv("POCL_EXTRA_BUILD_FLAGS");
    const char *const parts[] = {
        text,        options,     flags ? flags : "", shoal_device_get_traits(device)->name,
        versions[0], versions[1], versions[2]};
    XXH128_hash_t hashes[SHOAL_LEN(parts)];
    for (size_t i = 0; i < SHOAL_LEN(parts); i++) hashes[i] = XXH3_128bits(parts[i], strlen(parts[i]));
    const XXH128_hash_t key = XXH3_128bits(hashes, sizeof hashes);
    return *folder.text
               ? shoal_path_format("%s/%016" PRIx64 "%016" PRIx64, folder.text, key.high64, key.low64)
               : folder;
}

/* A file is the binary and then its checksum. */
cl_program shoal_opencl_recall(const shoal_device *device, const char *text, const char *options)
{
    const int file = open(find_file(device, text, options).text, O_RDONLY | O_CLOEXEC);
    if (file < 0) return NULL;
    struct stat found = {0};
    uint64_t checksum;
    fstat(file, &found);
    const size_t size = shoal_max((size_t)found.st_size, sizeof checksum) - sizeof checksum;
    unsigned char *binary = malloc(size + 1);
    cl_program program = NULL;
    if (binary && shoal_file_read_at(file, 0, size, binary) &&
        shoal_file_read_at(file, size, sizeof checksum, &checksum) && checksum == XXH3_64bits(binary, size))
        program = clCreateProgramWithBinary(device->context, 1, &device->id, &size,
                                            &(const unsigned char *){binary}, NULL, NULL);
    free(binary);
    close(file);
    if (!program || clBuildProgram(program, 1, &device->id, options, NULL, NULL) == CL_SUCCESS)
        return program;
    clReleaseProgram(program);
    return NULL;
}

void shoal_opencl_remember(const shoal_device *device, const char *text, const char *options,
                           cl_program program)
{
    /* PoCL leaves machine code until the first launch, unless it is asked for the binary. */
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    const shoal_path path = find_file(device, text, options);
    unsigned char *binary = *path.text && size ? malloc(size) : NULL;
    shoal_output output;
    shoal_error ignored;
    if (binary &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS &&
        !shoal_folder_make(find_folder(device).text, &ignored) &&
        !shoal_output_open(path.text, &output, &ignored)) {
        fwrite(binary, 1, size, output.stream);
        fwrite(&(uint64_t){XXH3_64bits(binary, size)}, sizeof(uint64_t), 1, output.stream);
        shoal_output_close(&output, SHOAL_OK, &ignored);
    }
    free(binary);
}
