#include "device/program.h"

#include "core/clock.h"
#include "core/numbers.h"
#include "device/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KERNELS = 32, USUAL_GROUP_SIZE = 256, MOST_DIMENSIONS = 8 };

typedef struct {
    cl_kernel handle;
    char name[64];
    cl_uint arg_count;
    size_t largest_group;
} built_kernel;

struct shoal_program {
    shoal_program *next;
    shoal_device *device;
    const shoal_source *source;
    char *options;
    cl_program handle;
    built_kernel kernels[MOST_KERNELS];
    size_t kernel_count;
};

static void release(shoal_program *program)
{
    if (!program) return;
    for (size_t i = 0; i < program->kernel_count; i++) clReleaseKernel(program->kernels[i].handle);
    if (program->handle) clReleaseProgram(program->handle);
    free(program->options);
    free(program);
}

void shoal_opencl_release_programs(shoal_device *device)
{
    while (device->programs) {
        shoal_program *first = device->programs;
        device->programs = first->next;
        release(first);
    }
}

static void append_build_log(const shoal_program *program, shoal_error *err)
{
    size_t size = 0;
    cl_device_id id = program->device->id;
    clGetProgramBuildInfo(program->handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log) return;
    clGetProgramBuildInfo(program->handle, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    shoal_error_append(err, "\n%s with %s:\n%s", program->source->name, program->options, log);
    free(log);
}

static cl_int create_kernels(shoal_program *program)
{
    cl_kernel handles[MOST_KERNELS];
    cl_uint count = 0;
    size_t largest_extent[MOST_DIMENSIONS] = {1};
    cl_device_id id = program->device->id;
    const cl_int code = clCreateKernelsInProgram(program->handle, MOST_KERNELS, handles, &count);
    if (code != CL_SUCCESS) return code;

    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof largest_extent, largest_extent, NULL);
    for (; program->kernel_count < count; program->kernel_count++) {
        built_kernel *kernel = &program->kernels[program->kernel_count];
        size_t group = 1;
        kernel->handle = handles[program->kernel_count];
        clGetKernelInfo(kernel->handle, CL_KERNEL_FUNCTION_NAME, sizeof kernel->name, kernel->name, NULL);
        clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof kernel->arg_count, &kernel->arg_count,
                        NULL);
        clGetKernelWorkGroupInfo(kernel->handle, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group, NULL);
        kernel->largest_group = shoal_min(group, largest_extent[0]);
    }
    return CL_SUCCESS;
}

static shoal_status compile(shoal_program *program, shoal_error *err)
{
    shoal_device *device = program->device;
    const char *text = program->source->text;
    cl_int code = CL_SUCCESS;
    if (!(program->handle = shoal_opencl_recall(device, text, program->options))) {
        program->handle = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
        if (code == CL_SUCCESS)
            code = clBuildProgram(program->handle, 1, &device->id, program->options, NULL, NULL);
        if (code == CL_SUCCESS) shoal_opencl_remember(device, text, program->options, program->handle);
    }
    if (code == CL_SUCCESS) code = create_kernels(program);
    const shoal_status status = shoal_opencl_check(device, code, "build a program", err);
    if (code == CL_BUILD_PROGRAM_FAILURE) append_build_log(program, err);
    return status;
}

static shoal_status build(shoal_device *device, const shoal_source *source, const char *options,
                          shoal_program **out, shoal_error *err)
{
    shoal_program *program = malloc(sizeof *program);
    if (!program) return SHOAL_NO_MEMORY(err, "a program");
    *program = (shoal_program){device->programs, device, source, .options = strdup(options)};
    const shoal_status status = program->options ? compile(program, err) : SHOAL_NO_MEMORY(err, "a program");
    if (status)
        release(program);
    else
        *out = device->programs = program;
    return status;
}

shoal_status shoal_program_get(shoal_device *device, shoal_recipe recipe, shoal_program **out,
                               shoal_error *err)
{
    const shoal_team *team = device->team;
    const shoal_source *source = recipe.source;
    char options[1024], limit[64] = "";
    if (recipe.most_registers && shoal_device_get_traits(device)->can_limit_registers)
        snprintf(limit, sizeof limit, "-cl-nv-maxrregcount=%u", recipe.most_registers);
    /* Warnings are off because PoCL prints their count among our own messages. */
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w %s %s", limit, recipe.defines ? recipe.defines : "");
    *out = device->programs;
    while (*out && ((*out)->source != source || strcmp((*out)->options, options) != 0)) *out = (*out)->next;
    if (!shoal_team_any(team, !*out)) return SHOAL_OK;

    const double start = shoal_clock_seconds();
    shoal_status status = SHOAL_OK;
    if (!*out && team->node_rank == 0) status = build(device, source, options, out, err);
    if ((status = shoal_team_agree(team, status, err))) return status;
    if (!*out) status = build(device, source, options, out, err);
    status = shoal_team_agree(team, status, err);
    device->usage.build_seconds += shoal_clock_seconds() - start;
    return status;
}

static cl_int set_args(const built_kernel *kernel, const shoal_arg *args, size_t arg_count)
{
    cl_int code = arg_count == kernel->arg_count ? CL_SUCCESS : CL_INVALID_KERNEL_ARGS;
    for (cl_uint i = 0; code == CL_SUCCESS && i < arg_count; i++) {
        cl_mem memory = args[i].buffer ? args[i].buffer->memory : NULL;
        code = args[i].value ? clSetKernelArg(kernel->handle, i, args[i].size, args[i].value)
                             : clSetKernelArg(kernel->handle, i, sizeof(cl_mem), &memory);
    }
    return code;
}

static cl_int enqueue(const shoal_program *program, shoal_launch launch, const shoal_arg *args,
                      size_t arg_count, cl_event *event)
{
    for (size_t i = 0; i < program->kernel_count; i++) {
        const built_kernel *kernel = &program->kernels[i];
        if (strcmp(kernel->name, launch.kernel) != 0) continue;
        const cl_int code = set_args(kernel, args, arg_count);
        if (code != CL_SUCCESS) return code;
        const size_t group =
            shoal_min(launch.group_size ? launch.group_size : USUAL_GROUP_SIZE, kernel->largest_group);
        const size_t items = shoal_divide_up(launch.items, group) * group;
        return clEnqueueNDRangeKernel(program->device->queue, kernel->handle, 1, NULL, &items, &group, 0,
                                      NULL, event);
    }
    return CL_INVALID_KERNEL_NAME;
}

shoal_status shoal_program_launch(shoal_program *program, shoal_launch launch, const shoal_arg *args,
                                  size_t arg_count, shoal_error *err)
{
    shoal_device *device = program->device;
    if (launch.items == 0) return SHOAL_OK;
    const cl_int code = enqueue(program, launch, args, arg_count, &device->pending[device->pending_count]);
    if (code != CL_SUCCESS) {
        char action[96];
        snprintf(action, sizeof action, "launch %s", launch.kernel);
        return shoal_opencl_check(device, code, action, err);
    }
    return ++device->pending_count == SHOAL_MOST_PENDING_LAUNCHES ? shoal_device_wait(device, err) : SHOAL_OK;
}
