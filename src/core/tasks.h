/* Independent pieces of host work, spread over the cores that this rank may use. All Local. */
#ifndef SHOAL_TASKS_H
#define SHOAL_TASKS_H

#include "core/error.h"

#include <stddef.h>

typedef struct shoal_tasks shoal_tasks;
/* Makes no MPI or OpenCL call, and calls HDF5 only while no other thread does. */
typedef shoal_status shoal_task(void *context, size_t index, shoal_error *err);

/* How many tasks run at a time. */
size_t shoal_tasks_count_cores(void);
/* Returns at once. Indices are taken in order, and none is started after a failure. */
shoal_status shoal_tasks_start(shoal_task *task, void *context, size_t count, shoal_tasks **out,
                               shoal_error *err);
/* Waits, and reports the lowest index that failed. Accepts a NULL handle and leaves one behind. */
shoal_status shoal_tasks_finish(shoal_tasks **tasks, shoal_error *err);
/* Both of the above, with the calling thread as one of the workers. */
shoal_status shoal_tasks_run(shoal_task *task, void *context, size_t count, shoal_error *err);

#endif
