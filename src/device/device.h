/* The OpenCL device that one rank owns. Work is queued in order; only reads and waits block. */
#ifndef SHOAL_DEVICE_H
#define SHOAL_DEVICE_H

#include "device/choice.h"
#include "mpi/team.h"

typedef struct shoal_device shoal_device;

/* Plain data, so that ranks can send it to each other. */
typedef struct {
    char host[64];
    shoal_device_list list;
    uint64_t memory_budget;
    int sharers;    /* ranks on this device, this one included */
    int idle_cores; /* on a CPU: cores that the user's binding keeps from every rank */
} shoal_device_binding;

typedef struct {
    double kernel_seconds; /* by the device's event timers, up to the last wait */
    double build_seconds;
    uint64_t peak_bytes;
} shoal_device_usage;

/* Collective. Borrows team, which must outlive *out. On failure *out is NULL on every rank. */
shoal_status shoal_device_open(const shoal_team *team, const shoal_device_wish *wish, shoal_device **out,
                               shoal_error *err);
/* Local. Accepts a NULL handle and leaves one behind. Free the buffers first. */
void shoal_device_close(shoal_device **device);
/* Local. Returns when everything queued is done. */
shoal_status shoal_device_wait(shoal_device *device, shoal_error *err);

const shoal_team *shoal_device_team(const shoal_device *device);
/* Local. From now on, what is Collective on this device is so over another team, which it borrows. */
void shoal_device_join(shoal_device *device, const shoal_team *team);
const shoal_device_binding *shoal_device_get_binding(const shoal_device *device);
const shoal_device_traits *shoal_device_get_traits(const shoal_device *device);
shoal_device_usage shoal_device_get_usage(const shoal_device *device);
/* A clock that stands still while kernels are compiled. */
double shoal_device_working_seconds(const shoal_device *device);

#endif
