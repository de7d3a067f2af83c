#include "core/numbers.h"
#include "device/opencl.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, LONGEST_NAME = 1024, LONGEST_LIST = 16384 };

/* A query that the driver does not know leaves the variable as it was. */
#define QUERY(id, name, variable) clGetDeviceInfo(id, name, sizeof(variable), &(variable), NULL)

static shoal_device_traits describe(cl_platform_id platform, cl_device_id id)
{
    shoal_device_traits traits = {0};
    char name[LONGEST_NAME] = "", platform_name[LONGEST_NAME] = "", extensions[LONGEST_LIST] = "";
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    cl_bool available = CL_FALSE, has_compiler = CL_FALSE;
    cl_uint lanes = 1;

    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    QUERY(id, CL_DEVICE_NAME, name);
    QUERY(id, CL_DEVICE_EXTENSIONS, extensions);
    QUERY(id, CL_DEVICE_TYPE, type);
    QUERY(id, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    QUERY(id, CL_DEVICE_AVAILABLE, available);
    QUERY(id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
    QUERY(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, lanes);
    QUERY(id, CL_DEVICE_MAX_COMPUTE_UNITS, traits.compute_units);
    QUERY(id, CL_DEVICE_GLOBAL_MEM_SIZE, traits.memory);
    QUERY(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, traits.largest_buffer);
    QUERY(id, CL_DEVICE_UUID_KHR, traits.uuid);

    snprintf(traits.name, sizeof traits.name, "%.*s", (int)sizeof traits.name - 1, name);
    snprintf(traits.platform_name, sizeof traits.platform_name, "%.*s", (int)sizeof traits.platform_name - 1,
             platform_name);
    traits.is_gpu = (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)) != 0;
    traits.is_available = available && has_compiler;
    traits.can_limit_registers = strstr(extensions, "cl_nv_compiler_options") != NULL;
    traits.has_doubles = doubles != 0;
    traits.double_lanes = traits.is_gpu || lanes < 2 ? 1 : lanes;
    return traits;
}

void shoal_opencl_list_devices(shoal_device_list *list, cl_device_id *ids)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    list->count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) return;

    for (size_t platform = 0; platform < shoal_min(platform_count, MOST_PLATFORMS); platform++) {
        const cl_uint room = (cl_uint)(SHOAL_MOST_DEVICES - list->count);
        cl_uint found = 0;
        /* A driver that is installed without its hardware fails here, and is passed over. */
        if (clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, room, ids + list->count, &found) !=
            CL_SUCCESS)
            continue;
        for (size_t i = 0; i < shoal_min(found, room); i++, list->count++) {
            list->devices[list->count] = describe(platforms[platform], ids[list->count]);
            list->devices[list->count].platform = (int)platform;
        }
    }
}
