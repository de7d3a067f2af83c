#include "core/clock.h"
#include "device/cores.h"
#include "device/opencl.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The rest is the driver's: its context, the programs and their spilled registers. */
static const double usable_memory_fraction = 0.9;

static shoal_status choose(shoal_device *device, const shoal_device_wish *wish, shoal_error *err)
{
    cl_device_id ids[SHOAL_MOST_DEVICES];
    shoal_device_binding *binding = &device->binding;
    gethostname(binding->host, sizeof binding->host - 1);
    /* Otherwise PoCL compiles a kernel anew for each shape of launch, on all ranks at once. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    shoal_opencl_list_devices(&binding->list, ids);

    const shoal_status status = shoal_device_choose(&binding->list, wish, device->team->node_rank, err);
    if (!status) device->id = ids[binding->list.chosen];
    if (status && device->team->size > 1)
        shoal_error_prefix(err, "rank %d on %s", device->team->rank, binding->host);
    return status;
}

/* One CPU among GPUs would hold them all up, and round differently. */
static shoal_status refuse_mixed_kinds(const shoal_device *device, shoal_error *err)
{
    const bool is_gpu = shoal_device_get_traits(device)->is_gpu;
    shoal_status status = SHOAL_OK;
    if (shoal_team_any(device->team, is_gpu) && !is_gpu)
        status = SHOAL_FAIL(err, SHOAL_ESYSTEM,
                            "rank %d on %s has no usable GPU while other ranks have; leave that host out, "
                            "or give --device cpu",
                            device->team->rank, device->binding.host);
    return shoal_team_agree(device->team, status, err);
}

typedef struct {
    unsigned char uuid[sizeof((shoal_device_traits){0}).uuid];
    uint64_t index;
} hardware_identity;

static shoal_status share_memory(shoal_device *device, const shoal_device_wish *wish, shoal_error *err)
{
    const shoal_device_traits *traits = shoal_device_get_traits(device);
    const hardware_identity unknown = {0};
    hardware_identity own = unknown; /* all CPU devices share the host's memory */
    if (traits->is_gpu) {
        /* Under a scheduler each rank may see its own card as device 0, so the index comes second. */
        memcpy(own.uuid, traits->uuid, sizeof own.uuid);
        if (memcmp(&own, &unknown, sizeof own) == 0) own.index = device->binding.list.chosen;
    }
    void *gathered;
    const shoal_status status = shoal_team_gather_node(device->team, &own, sizeof own, &gathered, err);
    if (status) return status;

    const hardware_identity *all = gathered;
    for (int rank = 0; rank < device->team->node_size; rank++)
        device->binding.sharers += memcmp(&all[rank], &own, sizeof own) == 0;
    free(gathered);
    const double share = usable_memory_fraction * (double)traits->memory / device->binding.sharers;
    device->binding.memory_budget = wish->memory ? wish->memory : (uint64_t)share;
    return SHOAL_OK;
}

static shoal_status create_queue(shoal_device *device, shoal_error *err)
{
    cl_int code;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        device->queue = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    return shoal_opencl_check(device, code, "be opened", err);
}

shoal_status shoal_device_open(const shoal_team *team, const shoal_device_wish *wish, shoal_device **out,
                               shoal_error *err)
{
    shoal_cores cores;
    shoal_device *device = calloc(1, sizeof *device);
    *out = NULL;
    shoal_status status = shoal_team_agree(team, device ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a device"), err);
    if (status) goto done;
    device->team = team;
    if ((status = shoal_cores_share(team, &cores, err))) goto done;
    if ((status = shoal_team_agree(team, choose(device, wish, err), err))) goto done;
    if (shoal_device_get_traits(device)->is_gpu)
        shoal_cores_restore(&cores);
    else
        device->binding.idle_cores = cores.idle;
    if ((status = refuse_mixed_kinds(device, err))) goto done;
    if ((status = share_memory(device, wish, err))) goto done;
    if ((status = shoal_team_agree(team, create_queue(device, err), err))) goto done;
    *out = device;
    device = NULL;
done:
    shoal_device_close(&device);
    return status;
}

void shoal_device_close(shoal_device **device)
{
    shoal_device *closing = *device;
    if (!closing) return;
    if (closing->queue) {
        shoal_error ignored;
        shoal_device_wait(closing, &ignored);
        clReleaseCommandQueue(closing->queue);
    }
    shoal_opencl_release_programs(closing);
    if (closing->context) clReleaseContext(closing->context);
    free(closing);
    *device = NULL;
}

static cl_int add_kernel_time(shoal_device *device, cl_event launch)
{
    cl_int outcome = CL_COMPLETE;
    cl_ulong start = 0, end = 0;
    clGetEventInfo(launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
    clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    if (end > start) device->usage.kernel_seconds += 1e-9 * (double)(end - start);
    return outcome < 0 ? outcome : CL_SUCCESS;
}

shoal_status shoal_device_wait(shoal_device *device, shoal_error *err)
{
    cl_int code = clFinish(device->queue);
    for (size_t i = 0; i < device->pending_count; i++) {
        if (code == CL_SUCCESS) code = add_kernel_time(device, device->pending[i]);
        clReleaseEvent(device->pending[i]);
    }
    device->pending_count = 0;
    return shoal_opencl_check(device, code, "finish its work", err);
}

const shoal_team *shoal_device_team(const shoal_device *device)
{
    return device->team;
}

void shoal_device_join(shoal_device *device, const shoal_team *team)
{
    device->team = team;
}

const shoal_device_binding *shoal_device_get_binding(const shoal_device *device)
{
    return &device->binding;
}

const shoal_device_traits *shoal_device_get_traits(const shoal_device *device)
{
    return &device->binding.list.devices[device->binding.list.chosen];
}

shoal_device_usage shoal_device_get_usage(const shoal_device *device)
{
    return device->usage;
}

double shoal_device_working_seconds(const shoal_device *device)
{
    return shoal_clock_seconds() - device->usage.build_seconds;
}
