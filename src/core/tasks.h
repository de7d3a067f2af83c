/* Independent pieces of host work, spread over the cores that this rank may use. All Local. */
#ifndef SHOAL_TASKS_H
#define SHOAL_TASKS_H

#include "core/error.h"

#include <stddef.h>

typedef struct shoal_tasks shoal_tasks;
/* Makes no MPI, HDF5 or OpenCL call. */
typedef shoal_status shoal_task(void *context, size_t index, shoal_error *err);

/* Returns at once. Indices are taken in order, and none is started after a failure. */
shoal_status shoal_tasks_start(shoal_task *task, void *context, size_t count, shoal_tasks **out,
                               shoal_error *err);
/* Waits, and reports the lowest index that failed. Accepts a NULL handle and leaves one behind. */
shoal_status shoal_tasks_finish(shoal_tasks **tasks, shoal_error *err);
/* Both of the above. */
shoal_status shoal_tasks_run(shoal_task *task, void *context, size_t count, shoal_error *err);

#endif
