#include "core/tasks.h"

#include "core/numbers.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

/* Each thread may hold a decoded picture, so their number bounds the memory. */
enum { MOST_THREADS = 32 };

struct shoal_tasks {
    shoal_task *task;
    void *context;
    pthread_t threads[MOST_THREADS];
    size_t thread_count;
    pthread_mutex_t lock; /* of all that follows */
    size_t next, end;     /* a failure moves the end to its own index */
    shoal_status status;
    shoal_error error;
};

static void *work(void *shared)
{
    shoal_tasks *tasks = shared;
    shoal_error error;
    pthread_mutex_lock(&tasks->lock);
    while (tasks->next < tasks->end) {
        const size_t index = tasks->next++;
        pthread_mutex_unlock(&tasks->lock);
        const shoal_status status = tasks->task(tasks->context, index, &error);
        pthread_mutex_lock(&tasks->lock);
        if (!status || index >= tasks->end) continue;
        tasks->end = index;
        tasks->status = status;
        tasks->error = error;
    }
    pthread_mutex_unlock(&tasks->lock);
    return NULL;
}

size_t shoal_tasks_count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0
               ? shoal_min((size_t)CPU_COUNT(&cores), MOST_THREADS)
               : 1;
}

static shoal_status start(shoal_task *task, void *context, size_t count, bool caller_works, shoal_tasks **out,
                          shoal_error *err)
{
    shoal_tasks *tasks = *out = malloc(sizeof *tasks);
    if (!tasks) return SHOAL_NO_MEMORY(err, "threads");
    *tasks = (shoal_tasks){.task = task, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER, .end = count};
    const size_t workers = shoal_min(shoal_tasks_count_cores(), count);
    while (tasks->thread_count + caller_works < workers &&
           pthread_create(&tasks->threads[tasks->thread_count], NULL, work, tasks) == 0)
        tasks->thread_count++;
    if (caller_works) work(tasks);
    return SHOAL_OK;
}

shoal_status shoal_tasks_start(shoal_task *task, void *context, size_t count, shoal_tasks **out,
                               shoal_error *err)
{
    return start(task, context, count, false, out, err);
}

shoal_status shoal_tasks_finish(shoal_tasks **tasks, shoal_error *err)
{
    shoal_tasks *own = *tasks;
    if (!own) return SHOAL_OK;
    if (own->thread_count == 0) work(own);
    for (size_t i = 0; i < own->thread_count; i++) pthread_join(own->threads[i], NULL);
    const shoal_status status = own->status;
    if (status) *err = own->error;
    free(own);
    *tasks = NULL;
    return status;
}

shoal_status shoal_tasks_run(shoal_task *task, void *context, size_t count, shoal_error *err)
{
    shoal_tasks *tasks;
    const shoal_status status = start(task, context, count, true, &tasks, err);
    return status ? status : shoal_tasks_finish(&tasks, err);
}
