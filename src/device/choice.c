#include "device/choice.h"

/* NULL if the device would do. */
static const char *objection(const shoal_device_list *list, const shoal_device_wish *wish, size_t index)
{
    const shoal_device_traits *device = &list->devices[index];
    if (wish->kind == SHOAL_WANT_INDEX && wish->index != index) return "--device names another";
    if (wish->kind == SHOAL_WANT_GPU && !device->is_gpu) return "not a GPU";
    if (wish->kind == SHOAL_WANT_CPU && device->is_gpu) return "not a CPU";
    if (!device->is_available) return "not available";
    if (wish->doubles && !device->has_doubles) return "no double precision";
    return NULL;
}

/* Ranks keep to one platform, because two platforms may list the same card. */
static bool are_peers(const shoal_device_traits *a, const shoal_device_traits *b)
{
    return a->platform == b->platform && a->is_gpu == b->is_gpu;
}

/* GPUs first. Memory then tells a compute card from the graphics built into a processor. */
static bool is_better(const shoal_device_traits *a, const shoal_device_traits *b)
{
    return a->is_gpu != b->is_gpu ? a->is_gpu : a->memory > b->memory;
}

static shoal_status explain_none(const shoal_device_list *list, const shoal_device_wish *wish,
                                 shoal_error *err)
{
    if (list->count == 0)
        return SHOAL_FAIL(err, SHOAL_ESYSTEM,
                          "no OpenCL device was found; install a GPU driver, or pocl-opencl-icd for the CPU");
    if (wish->kind == SHOAL_WANT_INDEX && wish->index >= list->count)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "there is no device %zu; 'shoal devices' lists 0 to %zu",
                          wish->index, list->count - 1);
    shoal_error_set(err, "no suitable OpenCL device; install another driver or change --device");
    for (size_t i = 0; i < list->count; i++)
        shoal_error_append(err, "\n  %zu: %s: %s", i, list->devices[i].name, objection(list, wish, i));
    return SHOAL_ESYSTEM;
}

shoal_status shoal_device_choose(shoal_device_list *list, const shoal_device_wish *wish, int node_rank,
                                 shoal_error *err)
{
    const shoal_device_traits *best = NULL;
    for (size_t i = 0; i < list->count; i++)
        if (!objection(list, wish, i) && (!best || is_better(&list->devices[i], best)))
            best = &list->devices[i];

    size_t peers[SHOAL_MOST_DEVICES], peer_count = 0;
    for (size_t i = 0; best && i < list->count; i++)
        if (!objection(list, wish, i) && are_peers(&list->devices[i], best)) peers[peer_count++] = i;
    if (peer_count == 0) return explain_none(list, wish, err);
    list->chosen = peers[(size_t)node_rank % peer_count];
    return SHOAL_OK;
}

const char *shoal_device_why_not(const shoal_device_list *list, const shoal_device_wish *wish, size_t index)
{
    const shoal_device_traits *device = &list->devices[index], *chosen = &list->devices[list->chosen];
    const char *reason = objection(list, wish, index);
    if (reason) return reason;
    if (device->is_gpu != chosen->is_gpu) return "a GPU is preferred";
    return are_peers(device, chosen) ? "left for another rank" : "on another platform";
}
