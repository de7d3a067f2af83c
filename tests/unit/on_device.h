/* For tests whose state is the device that a run would take. */
#ifndef SHOAL_ON_DEVICE_H
#define SHOAL_ON_DEVICE_H

#include "device/device.h"
#include "unit.h"

#define OK(call) assert_int_equal(call, SHOAL_OK)

static shoal_team test_team;

static inline int open_device(void **device)
{
    shoal_error err;
    shoal_device *opened;
    shoal_team_start(&test_team);
    if (shoal_device_open(&test_team, &(shoal_device_wish){0}, &opened, &err))
        shoal_team_abort(&test_team, &err);
    *device = opened;
    return 0;
}

static inline int close_device(void **device)
{
    shoal_device_close(&(shoal_device *){*device});
    shoal_team_finish(&test_team);
    return 0;
}

#endif
