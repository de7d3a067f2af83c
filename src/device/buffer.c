#include "device/buffer.h"

#include "core/numbers.h"
#include "core/quantity.h"
#include "device/opencl.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

shoal_status shoal_buffer_check_room(const shoal_device *device, double total, double largest,
                                     const char *what, shoal_error *err)
{
    const shoal_device_traits *traits = shoal_device_get_traits(device);
    const double needed = total + (double)device->bytes_in_use;
    const double budget = (double)device->binding.memory_budget;
    if (needed > budget)
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "%s need %s of device memory on rank %d, whose budget is %s; use at least %.0f ranks "
            "on as many devices, or raise --memory",
            what, shoal_label_size(needed).text, device->team->rank, shoal_label_size(budget).text,
            ceil(needed / budget * device->team->size));
    if (largest > (double)traits->largest_buffer)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s need a buffer of %s, and %s allows %s; use more ranks", what,
                          shoal_label_size(largest).text, traits->name,
                          shoal_label_size((double)traits->largest_buffer).text);
    return SHOAL_OK;
}

/* A CPU works in the mirror itself. Its large buffers all have one, for the sake of huge pages. */
static shoal_status allocate(shoal_device *device, uint64_t size, bool has_mirror, shoal_buffer **out,
                             shoal_error *err)
{
    enum { HUGE_PAGE = 1 << 21 };
    /* OpenCL has no empty buffers, and fills go by whole words. */
    const uint64_t padded = sizeof(uint64_t) * shoal_max(1, shoal_divide_up(size, sizeof(uint64_t)));
    *out = NULL;
    const shoal_status status =
        shoal_buffer_check_room(device, (double)padded, (double)padded, "the buffers", err);
    if (status) return status;
    shoal_buffer *buffer = *out = malloc(sizeof *buffer);
    if (!buffer) return SHOAL_NO_MEMORY(err, "a buffer");
    *buffer = (shoal_buffer){device, .size = padded};
    device->bytes_in_use += padded;
    device->usage.peak_bytes = shoal_max(device->usage.peak_bytes, device->bytes_in_use);

    const bool is_gpu = shoal_device_get_traits(device)->is_gpu;
    if (!is_gpu && (has_mirror || padded >= HUGE_PAGE)) {
        if (posix_memalign(&buffer->mirror, padded < HUGE_PAGE ? (size_t)getpagesize() : HUGE_PAGE, padded))
            return SHOAL_NO_MEMORY(err, "a buffer");
        madvise(buffer->mirror, padded, MADV_HUGEPAGE);
    }
    cl_int code;
    buffer->memory = clCreateBuffer(device->context, buffer->mirror ? CL_MEM_USE_HOST_PTR : 0, padded,
                                    buffer->mirror, &code);
    if (code == CL_SUCCESS && has_mirror && is_gpu)
        buffer->pinned = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, padded, NULL, &code);
    if (buffer->pinned)
        buffer->mirror = clEnqueueMapBuffer(device->queue, buffer->pinned, CL_TRUE,
                                            CL_MAP_READ | CL_MAP_WRITE, 0, padded, 0, NULL, NULL, &code);
    return shoal_opencl_check(device, code, "allocate a buffer", err);
}

shoal_status shoal_buffer_create(shoal_device *device, uint64_t size, const void *contents,
                                 shoal_buffer **out, shoal_error *err)
{
    shoal_status status = allocate(device, size, false, out, err);
    /* Drivers allocate lazily: touching the memory makes a shortage show now rather than mid-run. */
    if (!status)
        status = contents ? shoal_buffer_write(*out, 0, size, contents, err)
                          : shoal_buffer_fill(*out, 0, (*out)->size, 0, err);
    if (status) shoal_buffer_free(out);
    return status;
}

shoal_status shoal_buffer_create_mirrored(shoal_device *device, uint64_t size, shoal_buffer **out,
                                          shoal_error *err)
{
    const shoal_status status = allocate(device, size, true, out, err);
    if (status) shoal_buffer_free(out);
    return status;
}

void *shoal_buffer_mirror(const shoal_buffer *buffer)
{
    return buffer->mirror;
}

void shoal_buffer_free(shoal_buffer **handle)
{
    shoal_buffer *buffer = *handle;
    if (!buffer) return;
    if (buffer->pinned) {
        if (buffer->mirror)
            clEnqueueUnmapMemObject(buffer->device->queue, buffer->pinned, buffer->mirror, 0, NULL, NULL);
        clReleaseMemObject(buffer->pinned);
    } else if (buffer->mirror) {
        clFinish(buffer->device->queue); /* a kernel may still be working in it */
        free(buffer->mirror);
    }
    if (buffer->memory) clReleaseMemObject(buffer->memory);
    buffer->device->bytes_in_use -= buffer->size;
    free(buffer);
    *handle = NULL;
}

shoal_status shoal_buffers_create(shoal_device *device, const shoal_buffer_wish *wishes, size_t count,
                                  shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < count; i++)
        if (!*wishes[i].handle)
            status = shoal_buffer_create(device, wishes[i].size, NULL, wishes[i].handle, err);
    return status;
}

void shoal_buffers_free(shoal_buffer **const *handles, size_t count)
{
    for (size_t i = 0; i < count; i++) shoal_buffer_free(handles[i]);
}

shoal_status shoal_buffer_read(const shoal_buffer *buffer, uint64_t offset, uint64_t size, void *to,
                               shoal_error *err)
{
    if (size == 0) return SHOAL_OK;
    const cl_int code =
        clEnqueueReadBuffer(buffer->device->queue, buffer->memory, CL_TRUE, offset, size, to, 0, NULL, NULL);
    const shoal_status status = shoal_opencl_check(buffer->device, code, "return its results", err);
    /* A read can succeed after a kernel has failed; the wait looks at each kernel's outcome. */
    return status ? status : shoal_device_wait(buffer->device, err);
}

shoal_status shoal_buffer_write(shoal_buffer *buffer, uint64_t offset, uint64_t size, const void *from,
                                shoal_error *err)
{
    if (size == 0) return SHOAL_OK;
    const cl_int code = clEnqueueWriteBuffer(buffer->device->queue, buffer->memory, CL_TRUE, offset, size,
                                             from, 0, NULL, NULL);
    return shoal_opencl_check(buffer->device, code, "take data", err);
}

shoal_status shoal_buffer_fill(shoal_buffer *buffer, uint64_t offset, uint64_t size, uint64_t word,
                               shoal_error *err)
{
    if (size == 0) return SHOAL_OK;
    const cl_int code = clEnqueueFillBuffer(buffer->device->queue, buffer->memory, &word, sizeof word, offset,
                                            size, 0, NULL, NULL);
    return shoal_opencl_check(buffer->device, code, "fill a buffer", err);
}

shoal_status shoal_buffer_copy(shoal_buffer *to, uint64_t to_offset, const shoal_buffer *from,
                               uint64_t from_offset, uint64_t size, shoal_error *err)
{
    if (size == 0) return SHOAL_OK;
    const cl_int code = clEnqueueCopyBuffer(to->device->queue, from->memory, to->memory, from_offset,
                                            to_offset, size, 0, NULL, NULL);
    return shoal_opencl_check(to->device, code, "copy a buffer", err);
}
