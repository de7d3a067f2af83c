#include "core/tasks.h"

#include "core/numbers.h"

#include <pthread.h>
#include <sched.h>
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

shoal_status shoal_tasks_start(shoal_task *task, void *context, size_t count, shoal_tasks **out,
                               shoal_error *err)
{
    shoal_tasks *tasks = *out = malloc(sizeof *tasks);
    if (!tasks) return SHOAL_NO_MEMORY(err, "threads");
    *tasks = (shoal_tasks){.task = task, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER, .end = count};
    cpu_set_t cores;
    const size_t core_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    const size_t wanted = shoal_min(shoal_min(core_count, MOST_THREADS), count);
    while (tasks->thread_count < wanted &&
           pthread_create(&tasks->threads[tasks->thread_count], NULL, work, tasks) == 0)
        tasks->thread_count++;
    return SHOAL_OK;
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
    const shoal_status status = shoal_tasks_start(task, context, count, &tasks, err);
    return status ? status : shoal_tasks_finish(&tasks, err);
}
