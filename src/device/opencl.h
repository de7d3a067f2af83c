/* What the files of the device layer share. Nothing outside src/device includes this. */
#ifndef SHOAL_OPENCL_H
#define SHOAL_OPENCL_H

#include "device/device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { SHOAL_MOST_PENDING_LAUNCHES = 256 };

struct shoal_device {
    const shoal_team *team;
    shoal_device_binding binding;
    shoal_device_usage usage;
    uint64_t bytes_in_use;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    struct shoal_program *programs; /* a list */
    cl_event pending[SHOAL_MOST_PENDING_LAUNCHES];
    size_t pending_count;
};

struct shoal_buffer {
    shoal_device *device;
    cl_mem memory;
    uint64_t size;
    void *mirror;
    cl_mem pinned; /* holds the mirror, for a GPU */
};

/* Lists the devices of every platform; ids has room for SHOAL_MOST_DEVICES. */
void shoal_opencl_list_devices(shoal_device_list *list, cl_device_id *ids);
/* SHOAL_OK for CL_SUCCESS. Otherwise a message with the rank, the device, the action and the code's name. */
shoal_status shoal_opencl_check(const shoal_device *device, cl_int code, const char *action,
                                shoal_error *err);
/* A built program from an earlier process, or NULL. */
cl_program shoal_opencl_recall(const shoal_device *device, const char *text, const char *options);
/* Keeps a built program for later processes, where that is of use and possible. */
void shoal_opencl_remember(const shoal_device *device, const char *text, const char *options,
                           cl_program program);
void shoal_opencl_release_programs(shoal_device *device);

#endif
