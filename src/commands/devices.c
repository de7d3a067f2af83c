#include "commands/summary.h"
#include "core/quantity.h"

#include <stdio.h>
#include <stdlib.h>

static json_object *describe_rank(const shoal_device_binding *binding, const shoal_device_wish *wish,
                                  int rank)
{
    const shoal_device_list *list = &binding->list;
    const shoal_device_traits *device = &list->devices[list->chosen];
    json_object *entry = json_object_new_object(), *passed_over = json_object_new_array();
    shoal_summary_count(entry, "rank", (uint64_t)rank);
    shoal_summary_text(entry, "host", binding->host);
    shoal_summary_count(entry, "index", list->chosen);
    shoal_summary_text(entry, "name", device->name);
    shoal_summary_text(entry, "platform", device->platform_name);
    shoal_summary_text(entry, "type", device->is_gpu ? "gpu" : "cpu");
    shoal_summary_count(entry, "compute_units", device->compute_units);
    shoal_summary_count(entry, "memory_budget", binding->memory_budget);
    shoal_summary_count(entry, "sharers", (uint64_t)binding->sharers);
    for (size_t i = 0; i < list->count; i++) {
        if (i == list->chosen) continue;
        json_object *other = json_object_new_object();
        shoal_summary_count(other, "index", i);
        shoal_summary_text(other, "name", list->devices[i].name);
        shoal_summary_text(other, "reason", shoal_device_why_not(list, wish, i));
        json_object_array_add(passed_over, other);
    }
    json_object_object_add(entry, "passed_over", passed_over);
    return entry;
}

static void print_json(const shoal_call *call, const shoal_device_binding *bindings,
                       const shoal_device_wish *wish)
{
    json_object *summary = json_object_new_object(), *ranks = json_object_new_array();
    for (int rank = 0; rank < call->team->size; rank++)
        json_object_array_add(ranks, describe_rank(&bindings[rank], wish, rank));
    json_object_object_add(summary, "bindings", ranks);
    shoal_summary_text(summary, "device", bindings->list.devices[bindings->list.chosen].name);
    shoal_summary_finish(call, summary);
}

static void print_rank(const shoal_device_binding *binding, const shoal_device_wish *wish, int rank)
{
    const shoal_device_list *list = &binding->list;
    const shoal_device_traits *device = &list->devices[list->chosen];
    printf("rank %d on %s: device %zu, %s (%s, %s), compute units %u, memory budget %s\n", rank,
           binding->host, list->chosen, device->name, device->is_gpu ? "GPU" : "CPU", device->platform_name,
           device->compute_units, shoal_label_size((double)binding->memory_budget).text);
    if (binding->sharers > 1) printf("  shared by %d ranks\n", binding->sharers);
    if (binding->idle_cores > 0)
        printf("  mpirun's binding leaves %d of the host's cores idle\n", binding->idle_cores);
    for (size_t i = 0; i < list->count; i++)
        if (i != list->chosen)
            printf("  passed over %zu, %s: %s\n", i, list->devices[i].name,
                   shoal_device_why_not(list, wish, i));
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    const shoal_team *team = call->team;
    shoal_device_wish wish;
    shoal_device *device = NULL;
    void *gathered = NULL;
    shoal_status status = shoal_team_agree(team, shoal_command_wish(call, true, &wish, err), err);
    if (!status) status = shoal_device_open(team, &wish, &device, err);
    if (!status)
        status = shoal_team_gather(team, shoal_device_get_binding(device), sizeof(shoal_device_binding),
                                   &gathered, err);
    const shoal_device_binding *bindings = gathered;
    if (!status && team->rank == 0) {
        if (call->common.json)
            print_json(call, bindings, &wish);
        else
            for (int rank = 0; rank < team->size; rank++) print_rank(&bindings[rank], &wish, rank);
    }
    free(gathered);
    shoal_device_close(&device);
    return status;
}

const shoal_command shoal_devices_command = {
    .name = "devices",
    .usage = "[OPTION...]",
    .summary = "Show which device each rank gets, and why the others were passed over.",
    .example = "mpirun -n 4 shoal devices",
    .traits = SHOAL_USES_DEVICE,
    .run = run,
};
